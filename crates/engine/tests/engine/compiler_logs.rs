//! Remarks as clang, rustc and GCC print them, and GCC's optimization record.

use std::fs;

use flamewalk_protocol::{Grouping, Transform};

use crate::support::*;

const CLANG: &str = "\
[1/2] Building CXX object k.o
src/k.cpp:19:3: remark: loop not vectorized: call instruction cannot be vectorized [-Rpass-analysis=loop-vectorize]
   19 |   for (int i = 0; i < n; i++) out[i] = f(i);
      |   ^
src/k.cpp:19:3: remark: loop not vectorized [-Rpass-missed=loop-vectorize]
src/k.cpp:7:9: warning: unused variable 'x' [-Wunused-variable]
src/k.cpp:190:3: remark: vectorized loop (vectorization width: 4, interleaved count: 2) [-Rpass=loop-vectorize]
In file included from src/k.cpp:1:
/usr/include/c++/12/bits/stl_algo.h:19:7: remark: '_Z1gv' inlined into '_ZN2ns3sumEi' with (cost=5, threshold=250) at callsite sum:2:7; [-Rpass=inline]
[2/2] Linking CXX executable k
";

fn with(client: &Client, transform: Transform) -> String {
    let mut kept = frames_with(client, |scope| scope.filters.transforms.push(transform));
    kept.retain(|it| it["outcome"].is_string() && it["outcome"] != "analysis");
    columns(&kept, &["location"])
}

#[test]
fn clang_remarks_are_found_among_the_other_lines_of_a_build() {
    assert_eq!(
        columns(&decisions(&open(CLANG)), &["outcome", "pass", "location", "reason"]),
        "declined loop-vectorize src/k.cpp:19:3 call instruction cannot be vectorized, \
        analysis loop-vectorize src/k.cpp:19:3 null, \
        applied loop-vectorize src/k.cpp:190:3 null, \
        applied inline /usr/include/c++/12/bits/stl_algo.h:19:7 null"
    );
    let coloured = CLANG.replace("remark: ", "\x1b[0m\x1b[0;1;34mremark: \x1b[0m\x1b[1m");
    assert_eq!(frames(&open(coloured)), frames(&open(CLANG)));
    let late = "[0/2] Re-checking globbed directories\n".repeat(20_000) + CLANG;
    assert_eq!(decisions(&open(late)).len(), 4);
    assert_saving_does_not_matter(CLANG);
}

#[test]
fn decisions_are_filtered_by_pass_file_function_and_library() {
    let (client, only) =
        (open(CLANG), |grouping, name: &str| Transform::OnlyDecisions(grouping, name.to_owned()));
    let (own, library) =
        ("src/k.cpp:19:3, src/k.cpp:190:3", "/usr/include/c++/12/bits/stl_algo.h:19:7");
    assert_eq!(with(&client, only(Grouping::File, "k.cpp")), own);
    assert_eq!(with(&client, Transform::HideLibraries), own);
    assert_eq!(with(&client, only(Grouping::Pass, "inline")), library);
    assert_eq!(with(&client, only(Grouping::Function, "sum")), library);
}

#[test]
fn a_file_and_a_line_find_only_the_remarks_there() {
    assert_eq!(count_matches(&mut open(CLANG), "k.cpp:19"), 2);
    assert_eq!(count_matches(&mut open(CLANG.replace("src/", "")), "k.cpp:19"), 2);
}

#[test]
fn gcc_says_the_same_in_its_log_and_in_its_record() {
    let read = |name: &str| {
        let all = decisions(&fixture(name));
        let own = all
            .iter()
            .filter(|it| it["location"].as_str().is_some_and(|it| it.starts_with("loops.c")));
        let mut lines = Vec::from_iter(own.map(|it| {
            columns(std::slice::from_ref(it), &["location", "outcome", "name", "reason"])
        }));
        lines.sort();
        lines
    };
    let mut logged = read("compilers/gcc.log");
    // The log gives the function's place to a remark that has none in the record.
    logged.retain(|it| !it.starts_with("loops.c:4:6"));
    assert!(
        logged.contains(&"loops.c:10:14 declined not inlinable function not inlinable".to_owned())
    );
    assert_eq!(read("compilers/loops.c.opt-record.json.gz"), logged);
}

#[test]
#[ignore = "needs the corpus"]
fn clang_and_rustc_logs_have_the_loops_that_their_records_have() {
    let folder = corpus("llvm/text");
    let lines = |name: &str, outcome: &str| {
        let mut all = decisions(&open(fs::read(folder.join(name)).unwrap()));
        all.retain(|it| it["pass"] == "loop-vectorize" && it["outcome"] == outcome);
        let lines = all
            .iter()
            .map(|it| it["location"].as_str().unwrap().split(':').nth(1).unwrap().parse().unwrap());
        Vec::<u64>::from_iter(lines)
    };
    let expected = &read_json(&folder.join("expected.json"))["k.opt.yaml.gz, k.rpass.txt"];
    for (outcome, key) in [("declined", "not_vectorized_lines"), ("applied", "vectorized_lines")] {
        let own = std::collections::BTreeSet::from_iter(lines("k.rpass.txt", outcome));
        assert_eq!(serde_json::json!(own), expected[key]);
    }
    assert_eq!(
        ["rustc.before.txt", "rustc.after.txt"].map(|it| lines(it, "applied").len()),
        [2, 1]
    );
}
