//! V8's sampled profiles, alone and inside a trace.

use serde_json::{Value, json};

use crate::profiles::{self_totals, sketch};
use crate::support::*;

/// Node 1 is the root, and these are its children from 2 on.
fn nodes(functions: &[Value]) -> Vec<Value> {
    let child = |(id, function)| json!({"id": id, "parent": 1, "callFrame": function});
    let root = json!({"id": 1, "callFrame": {"functionName": "(root)"}});
    [root].into_iter().chain((2..).zip(functions).map(child)).collect()
}

fn named(names: &[&str]) -> Vec<Value> {
    nodes(&Vec::from_iter(names.iter().map(|name| json!({"functionName": name}))))
}

#[test]
fn garbage_collection_sits_on_the_stack_before_it_in_time() {
    let profile = json!({"nodes": named(&["a", "b", "(garbage collector)"]), "startTime": 0, "endTime": 6,
        "samples": [4, 2, 3, 4, 4, 2], "timeDeltas": [0, 1, 3, -2, 1, 2]});
    assert_eq!(
        sketch(profile.to_string()),
        "(garbage collector) 0 1000, a 1000 3000, a/(garbage collector) 2000 2000, b 4000 1000, a[1] 5000 1000"
    );
}

#[test]
fn the_last_sample_lasts_to_the_end_or_for_the_average_interval() {
    for (end, expected) in [(json!(11), 3000), (json!(8), 0), (json!(0), 7000), (Value::Null, 7000)]
    {
        let profile = json!({"nodes": named(&["a", "b"]), "startTime": 0, "endTime": end,
            "samples": [2, 3], "timeDeltas": [1, 7]});
        assert_eq!(sketch(profile.to_string()), format!("a 1000 7000, b 8000 {expected}"), "{end}");
    }
}

#[test]
fn samples_with_no_times_are_percentiles_evenly() {
    let profile =
        json!({"nodes": named(&["a", "b"]), "startTime": 0, "endTime": 9, "samples": [2, 2, 3]});
    assert_eq!(sketch(profile.to_string()), "a 0 6000, b 6000 3000");
}

#[test]
fn anonymous_functions_are_told_apart_by_the_least_that_does_it() {
    let functions = [
        ("file:///app/a.js", 0, 0),
        ("file:///app/a.js", 4, 0),
        ("file:///app/x/index.js", 0, 0),
        ("file:///app/y/index.js", 0, 0),
        ("min.js", 0, 9),
        ("min.js", 0, 99),
        ("", -1, -1),
    ]
    .map(|(url, line, column)| json!({"url": url, "functionName": "", "lineNumber": line, "columnNumber": column}));
    let profile = json!({"nodes": nodes(&functions), "samples": [2, 3, 4, 5, 6, 7, 8], "timeDeltas": ([1; 7])});
    assert_eq!(
        columns(&frames(&open(profile.to_string())), &["name"]),
        "(anonymous a.js:1), (anonymous a.js:5), (anonymous x/index.js:1), (anonymous y/index.js:1), \
         (anonymous min.js:1:10), (anonymous min.js:1:100), (anonymous)"
    );
}

#[test]
fn the_profiles_of_two_threads_stay_apart() {
    let profile = |name| json!({"nodes": named(&[name]), "samples": [2], "timeDeltas": [0], "startTime": 0, "endTime": 5});
    let whole = |(tid, name)| {
        vec![
            json!({"name": "CpuProfile", "ph": "I", "pid": 1, "tid": tid, "ts": 9, "args": {"data": {"cpuProfile": profile(name)}}}),
        ]
    };
    let in_chunks = |(tid, name)| {
        let event = |kind, ts, data| json!({"name": kind, "ph": "P", "id": "0x1", "pid": 1, "tid": tid, "ts": ts, "args": {"data": data}});
        vec![
            event("Profile", 0, json!({"startTime": 0})),
            event(
                "ProfileChunk",
                9,
                json!({"cpuProfile": {"nodes": named(&[name]), "samples": [2]}, "timeDeltas": [0]}),
            ),
            event("ProfileChunk", 10, json!({"endTime": 5})),
        ]
    };
    let threads = [(1, "a"), (2, "b")];
    for events in [threads.map(whole), threads.map(in_chunks)] {
        let client = open(json!(events.concat()).to_string());
        assert_eq!(columns(&frames(&client), &["track", "name"]), "1:1/samples a, 1:2/samples b");
        assert_eq!(self_totals(&client), "ns: a 5000, b 5000");
    }
}

#[test]
fn heap_profiles_are_named() {
    let head = r#""head": {"callFrame": {"functionName": "(root)"}, "selfSize": 0, "id": 1, "children": []}"#;
    for text in [
        format!("{{{head}}}"),
        format!(r#"{{{head}, "samples": [{{"size": 8, "nodeId": 1, "ordinal": 1}}]}}"#),
        r#"{"snapshot": {"meta": {"node_fields": ["type"]}}, "nodes": [0]}"#.to_owned(),
    ] {
        assert!(refusal(&text).contains("a V8 heap"), "{}", refusal(&text));
    }
}

#[test]
fn v8_chunks_join_their_profile_in_any_order() {
    let frames = frames(&fixture("profiles/v8-chunks.json"));
    assert_eq!(
        columns(&frames, &["track", "path", "start", "duration"]),
        "1:2 task 100000 50000, 1:2/samples run 110000 40000, 1:2/samples run/(anonymous) 120000 10000"
    );
    assert_eq!(frames[1]["args"], json!({"file": "a.js", "line": 5}));
}

#[test]
fn a_v8_sample_whose_callers_are_lost_keeps_its_time() {
    let text = r#"{"nodes": [{"id": 1, "callFrame": {"functionName": "a"}}, {"id": 8, "parent": 7, "callFrame": {"functionName": "b"}}],
        "samples": [1, 8, 1], "timeDeltas": [0, 2, 3]}"#;
    assert_eq!(
        sketch(text),
        "a 0 2000, (lost callers) 2000 3000, (lost callers)/b 2000 3000, a[1] 5000 2500"
    );
}

#[test]
fn the_old_v8_layout_has_each_sample_at_its_own_timestamp() {
    let text = r#"{"head": {"id": 1, "functionName": "a", "children": [{"id": 2, "functionName": "b"}]},
        "samples": [1, 2, 1], "timestamps": [10, 20, 21, 22]}"#;
    assert_eq!(sketch(text), "a 10000 12000, a/b 20000 1000");
}
