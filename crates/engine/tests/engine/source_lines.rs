//! What a trace says of each line of a source file.

use flamewalk_protocol::{JobRequest, JobResult, Position, SourceNotes};
use serde_json::json;

use crate::support::*;

fn notes(mut client: Client, file: &str) -> SourceNotes {
    match run_job(&mut client, Scope::default(), JobRequest::Source(file.to_owned())) {
        JobResult::Source(notes) => notes,
        other => panic!("{other:?}"),
    }
}

#[test]
fn remarks_are_of_one_file_and_in_line_order() {
    let positions =
        notes(fixture("compilers/gcc.log"), "loops.c").remarks.into_iter().map(|it| it.position);
    assert_eq!(Vec::from_iter(positions), [4, 5, 5, 5, 6, 9, 10, 10, 14, 14].map(Position::Line));
}

#[test]
fn a_v8_profile_shares_a_functions_time_among_its_lines() {
    let frame = |name: &str| json!({"functionName": name, "url": "file:///a.js", "lineNumber": 0, "columnNumber": 0, "scriptId": "1"});
    let ticks = json!([{"line": 2, "ticks": 3}, {"line": 5, "ticks": 1}]);
    let nodes = json!([
        {"id": 1, "callFrame": {"functionName": "(root)", "url": ""}, "children": [2]},
        {"id": 2, "callFrame": frame("f"), "hitCount": 4, "positionTicks": ticks},
    ]);
    let profile = json!({"nodes": nodes, "startTime": 0, "endTime": 400, "samples": [2, 2, 2, 2], "timeDeltas": [0, 100, 100, 100]});
    assert_eq!(
        notes(open(profile.to_string()), "file:///a.js").times,
        [(2, 300_000), (5, 100_000)]
    );
}

#[test]
fn the_lines_of_a_pprof_profile_add_up_to_the_self_time_of_their_file() {
    let (client, file) = (fixture("profiles/pprof-node-fib.pb.gz"), "/src/ex/js/pp.cjs");
    let own = frames(&client).into_iter().filter(|it| it["args"]["file"] == file);
    let own: i64 = own.map(|it| it["self"].as_i64().unwrap()).sum();
    let times = notes(client, file).times;
    assert!(
        own > 0 && own.abs_diff(times.iter().map(|it| it.1).sum()) <= times.len() as u64,
        "{own} {times:?}"
    );
}

#[test]
fn names_that_hold_a_line_give_it_their_self_time() {
    let folded = "main (app.py:3);load (app.py:12) 5\nmain (app.py:3) 2\nmain (app.py:4);read (io.py:12) 9\n";
    assert_eq!(notes(open(folded), "app.py").times, [(3, 2), (12, 5)]);
}

#[test]
fn the_lines_of_a_v8_profile_add_up_to_the_self_time_of_their_file() {
    let (client, file) =
        (fixture("profiles/node-http.cpuprofile.gz"), "file:///src/ex/app/server.js");
    let own = frames(&client).into_iter().filter(|it| it["args"]["file"] == file);
    let own: i64 = own.map(|it| it["self"].as_i64().unwrap()).sum();
    let lines: i64 = notes(client, file).times.iter().map(|it| it.1).sum();
    assert!(own > 0 && own.abs_diff(lines) < own as u64 / 200, "{own} {lines}");
}
