//! The Firefox Profiler's JSON, raw and processed.

use serde_json::{Value, json};

use crate::profiles::{SHAPE, open_weighed, self_totals, sketch};
use crate::support::*;

/// Stack 0 is `a` and stack 1 is `b`. Each sample is a stack and a time.
fn raw_thread(samples: Value) -> Value {
    json!({"name": "t", "stringTable": ["a", "b", "Load", "index.html"],
        "frameTable": {"schema": {"location": 0}, "data": [[0], [1]]},
        "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": [[null, 0], [null, 1]]},
        "samples": {"schema": {"stack": 0, "time": 1}, "data": samples}})
}

fn raw(threads: &[Value]) -> String {
    json!({"meta": {"interval": 1}, "threads": threads}).to_string()
}

/// With the same two stacks.
fn processed_thread(samples: Value) -> Value {
    json!({"name": "t", "pid": "1", "tid": 1, "stringArray": ["a", "b", "Load", "index.html"],
        "stackTable": {"prefix": [null, null], "frame": [0, 1]}, "frameTable": {"func": [0, 1]},
        "funcTable": {"name": [0, 1]}, "samples": samples})
}

fn processed(threads: &[Value]) -> String {
    json!({"meta": {"interval": 1, "preprocessedProfileVersion": 48}, "threads": threads})
        .to_string()
}

#[test]
fn a_gap_in_a_raw_profile_belongs_to_no_function_and_the_last_sample_counts() {
    let file = |samples| raw(&[raw_thread(samples)]);
    assert_eq!(
        sketch(file(json!([[0, 0], [0, 1], [1, 9], [1, 10], [1, 12]]))),
        "a 0 2000000, b 9000000 4000000"
    );
    assert_eq!(
        sketch(file(json!([[0, 0], [0, 100], [1, 200]]))),
        "a 0 1000000, a[1] 100000000 1000000, b 200000000 1000000"
    );
    let slow_sampler = json!([[0, 0], [1, 7], [null, 10]]);
    assert_eq!(sketch(file(slow_sampler)), "a 0 7000000, b 7000000 3000000");
}

#[test]
fn threads_with_no_ids_or_the_same_stay_apart() {
    let threads = [0, 1, 1].map(|stack| raw_thread(json!([[stack, 0], [stack, 1]])));
    assert_eq!(self_totals(&open(raw(&threads))), "ns: a 2000000, b 4000000");
    let threads = [0, 1].map(|stack| processed_thread(json!({"stack": [stack], "time": [0]})));
    assert_eq!(
        columns(&frames(&open(processed(&threads))), &["track", "path"]),
        "1:1/samples a, 1:1 2/samples b"
    );
}

#[test]
fn every_weight_type() {
    for (weight_type, expected, counted) in [
        ("samples", "ns: a 7000000, b 3000000", "samples: a 7, b 3"),
        ("tracing-ms", "ns: a 7000000, b 3000000", "samples: a 1, b 1"),
        ("bytes", "bytes: a 7, b 3", "samples: a 1, b 1"),
    ] {
        for second in [0, 1, 7, 100] {
            let samples = json!({"weightType": weight_type, "weight": [7, 3], "stack": [0, 1], "time": [0, second]});
            let text = processed(&[processed_thread(samples)]);
            assert_eq!(self_totals(&open(&text)), expected, "{weight_type}, {second}");
            assert_eq!(self_totals(&open_weighed(&text, "samples")), counted);
        }
    }
}

#[test]
fn a_sample_that_stands_for_a_sleep_ends_at_its_time() {
    let samples = json!({"weight": [1, 1, 49, 1], "stack": [0, 1, 1, 0], "time": [0, 1, 50, 51]});
    assert_eq!(
        sketch(processed(&[processed_thread(samples)])),
        "a 0 1000000, b 1000000 50000000, a[1] 51000000 1000000"
    );
}

#[test]
fn allocations_are_another_sample_type() {
    let mut thread = processed_thread(json!({"stack": [0], "time": [0]}));
    thread["nativeAllocations"] =
        json!({"stack": [0, 1, 1], "time": [0, 1, 2], "weight": [8, 64, -8]});
    let text = processed(&[thread]);
    assert_eq!(warnings(&open(&text)), "1 other-sample-type");
    assert_eq!(self_totals(&open_weighed(&text, "native-allocations")), "bytes: a 8, b 64");
}

#[test]
fn a_marker_field_can_be_an_index_into_the_strings() {
    let data = json!({"type": "Text", "name": 3, "size": 3});
    let fields =
        json!([{"key": "name", "format": "unique-string"}, {"key": "size", "format": "bytes"}]);
    let (mut old, mut new) = (raw_thread(json!([])), processed_thread(json!({})));
    old["markers"] = json!({"schema": {"name": 0, "startTime": 1, "endTime": 2, "phase": 3, "data": 4},
        "data": [[2, 0, 1, 1, data]]});
    new["markers"] =
        json!({"name": [2], "startTime": [0], "endTime": [1], "phase": [1], "data": [data]});
    for (text, key) in [(raw(&[old]), "data"), (processed(&[new]), "fields")] {
        let mut file: Value = serde_json::from_str(&text).unwrap();
        file["meta"]["markerSchema"] = json!([{"name": "Text", key: fields}]);
        let args = &frames(&open(file.to_string()))[0]["args"];
        assert_eq!(*args, json!({"type": "Text", "name": "index.html", "size": 3}));
    }
}

#[test]
fn firefox_raw_counts_each_process_from_its_own_start() {
    let frames = frames(&fixture("profiles/gecko.json"));
    assert_eq!(
        columns(&frames, &SHAPE),
        "(root) 11000000 3000000, (root)/draw 11000000 2000000, GC 11500000 1000000"
    );
    assert_eq!(frames[1]["args"], json!({"file": "https://example.org/a.js", "line": 12}));
}

#[test]
fn firefox_processed_as_samply_writes_it() {
    let client = fixture("profiles/samply.json");
    assert_eq!(
        columns(&frames(&client), &["path", "offset", "duration"]),
        "main 0 4000000, main/plan 0 2000000, main/scan 2000000 2000000, main/scan/decode 2000000 1000000, \
         main[1] 47000000 3000000, spill 2000000 1500000"
    );
    assert_eq!(client.info().summary.counter_samples, 2);
    let weighed = open_by(&fixtures().join("profiles/samply.json"), "samples").unwrap();
    assert_eq!(totals(&frames(&weighed), "main"), [1, 7, 3]);
}

#[test]
fn firefox_processed_with_shared_tables_and_flags() {
    let text = r#"{"meta": {"interval": 1, "preprocessedProfileVersion": 75},
        "shared": {"stringArray": ["main", "scan", "scan.rs"], "sources": {"filename": [2]},
          "stackTable": {"frame": [0, 1], "prefixOffset": [0, 1]}, "frameTable": {"func": [0, 1]},
          "funcTable": {"name": [0, 1], "flags": [0, 24], "source": [0, 0], "lineNumber": [0, 7], "resource": [0, 0]}},
        "threads": [{"name": "t", "pid": "1", "tid": "1", "samples": {"stack": [1, 0], "timeDeltas": [1, 1]}}]}"#;
    assert_eq!(
        columns(&frames(&open(text)), &["path", "duration", "args"]),
        r#"main 2000000 null, main/scan 1000000 {"file":"scan.rs","line":7}"#
    );
    assert!(
        refusal(text.replace("prefixOffset", "up")).contains("does not give each one's caller")
    );
}
