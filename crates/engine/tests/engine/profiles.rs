//! Sampled profiles, and spans.

use std::fs;

use serde_json::json;

use crate::support::*;

const SHAPE: [&str; 3] = ["path", "start", "duration"];

fn sketch(text: impl AsRef<[u8]>) -> String {
    columns(&frames(&open(text)), &SHAPE)
}

#[test]
fn samples_by_name_are_as_counted_from_the_files() {
    let Some(folder) = corpus("other") else { return };
    for (file, sample_type) in [
        ("node-http.cpuprofile.gz", Some("samples")),
        ("pprof-node-fib.pb.gz", Some("sample")),
        ("py-spy-pipeline.speedscope.json.gz", Some("samples")),
        ("py-spy-pipeline.folded.gz", None),
    ] {
        let (expected, path) = (&read_json(&folder.join("expected.json"))[file], folder.join(file));
        let frames = frames(
            &sample_type
                .map_or_else(|| open(fs::read(&path).unwrap()), |it| open_by(&path, it).unwrap()),
        );
        assert_eq!(
            frames.iter().map(|it| it["self"].as_i64().unwrap()).sum::<i64>(),
            expected["samples"],
            "{file}"
        );
        for row in expected["top"].as_array().unwrap() {
            let [_, total, own] = totals(&frames, row["name"].as_str().unwrap());
            assert_eq!(
                json!({"name": row["name"], "total_samples": total, "self_samples": own}),
                *row,
                "{file}"
            );
        }
    }
}

#[test]
fn pprof_has_a_choice_of_sample_type() {
    let path = fixtures().join("profiles/pprof-node-fib.pb.gz");
    let fib = |engine: &flamewalk_engine::Engine| {
        (engine.unit().is_time(), totals(&frames(engine), "fib")[1])
    };
    assert_eq!(fib(&open(fs::read(&path).unwrap())), (true, 24_000_000));
    assert_eq!(fib(&open_by(&path, "sample").unwrap()), (false, 12));
    assert!(open_by(&path, "heap").err().unwrap().contains("It has wall, sample"));
}

#[test]
fn folded_stacks() {
    assert_eq!(sketch("a;b 2\na;c d 1\n"), "a 0 3, a/b 0 2, a/c d 2 1");
    let engine = open("a;b 2\nno count here\na 1\na 1\n");
    assert_eq!(
        (&*columns(&frames(&engine), &["name", "self", "origin"]), &*warnings(&engine)),
        ("a 2 sampled, b 2 sampled", "1 unknown-line")
    );
}

#[test]
fn perf_script_leaves_a_gap_where_the_thread_slept() {
    let engine = fixture("profiles/two-events.perf.txt");
    assert_eq!(
        columns(&frames(&engine), &["path", "offset", "duration"]),
        "main 0 2000000, main/engine::scan 0 1000000, main/\\[libc.so.6] 1000000 1000000, main[1] 99000000 1000000"
    );
    assert_eq!(warnings(&engine), "1 other-sample-type");
    let faults = open_by(&fixtures().join("profiles/two-events.perf.txt"), "page-faults").unwrap();
    assert_eq!(columns(&frames(&faults), &["name", "start"]), "main 500002500000");
}

#[test]
fn v8_chunks_join_their_profile_in_any_order() {
    let frames = frames(&fixture("profiles/v8-chunks.json"));
    assert_eq!(
        columns(&frames, &["track", "path", "start", "duration"]),
        "1:2 task 100000 50000, 1:2/samples run 110000 30000, 1:2/samples run/(anonymous) 120000 10000"
    );
    assert_eq!(frames[1]["args"], json!({"file": "a.js", "line": 5}));
}

#[test]
fn a_v8_sample_whose_callers_are_lost_keeps_its_time() {
    let text = r#"{"nodes": [{"id": 1, "callFrame": {"functionName": "a"}}, {"id": 8, "parent": 7, "callFrame": {"functionName": "b"}}],
        "samples": [1, 8, 1], "timeDeltas": [0, 2, 3]}"#;
    assert_eq!(
        sketch(text),
        "a 0 2000, (lost callers) 2000 3000, (lost callers)/b 2000 3000, a[1] 5000 0"
    );
}

#[test]
fn the_old_v8_layout_has_each_sample_at_its_own_timestamp() {
    let text = r#"{"head": {"id": 1, "functionName": "a", "children": [{"id": 2, "functionName": "b"}]},
        "samples": [1, 2, 1], "timestamps": [10, 20, 21, 22]}"#;
    assert_eq!(sketch(text), "a 10000 11000, a/b 20000 1000");
}

#[test]
fn stack_frames_and_samples_beside_the_events() {
    let text = r#"{"traceEvents": [], "samples": [{"sf": 2, "ts": "1", "pid": 1, "tid": 1}, {"sf": 9, "ts": 2, "pid": 1, "tid": 1},
        {"sf": "1", "ts": 3, "pid": 1, "tid": 1}, {"sf": 1, "ts": 4, "pid": 1, "tid": 1}],
        "stackFrames": {"1": {"name": "a"}, "2": {"name": "b", "parent": 1}}}"#;
    assert_eq!(
        (&*sketch(text), &*warnings(&open(text))),
        ("a 1000 3000, a/b 1000 2000", "1 bad-sample")
    );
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
    let engine = fixture("profiles/samply.json");
    assert_eq!(
        columns(&frames(&engine), &["path", "offset", "duration"]),
        "main 0 4000000, main/plan 0 2000000, main/scan 2000000 2000000, main/scan/decode 2000000 1000000, \
         main[1] 49000000 1000000, spill 2000000 1500000"
    );
    assert_eq!(engine.opened().summary.counter_samples, 2);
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

#[test]
fn speedscope_events_and_their_faults() {
    let file = |events: &str| {
        let event = |it: &str| json!({"type": &it[..1], "frame": it[1..2].parse::<u8>().unwrap(), "at": it[3..].parse::<f64>().unwrap()});
        let profile = json!({"type": "evented", "unit": "milliseconds", "endValue": 9, "events": Vec::from_iter(events.split(' ').map(event))});
        json!({"shared": {"frames": [{"name": "a"}, {"name": "b"}]}, "profiles": [profile]})
            .to_string()
    };
    assert_eq!(sketch(file("O0@1 O1@1.5 C1@2 C0@3")), "a 1000000 2000000, a/b 1500000 500000");
    assert_eq!(warnings(&open(file("O0@1"))), "1 unfinished");
    assert_eq!(warnings(&open(file("O0@1 O1@2 C0@3 C1@4"))), "2 out-of-order");
    assert!(refusal(file("O5@1")).contains("event 1 of Profile 1: it has no such frame"));
    assert!(refusal(r#"{"shared": {"frames": []}, "profiles": []}"#).contains("no profiles"));
}

#[test]
fn otlp_spans_keep_their_times_though_they_overlap() {
    let frames = frames(&fixture("profiles/otlp-checkout.json.gz"));
    assert_eq!((frames.len(), totals(&frames, "POST /checkout")[1]), (56, 558_019_791));
    assert_eq!(totals(&frames, "SELECT stock")[..2], [24, 464_149_977]);
    assert!(
        frames
            .iter()
            .all(|it| it["self"].as_i64().unwrap() >= 0 && it["args"]["trace_id"].is_string())
    );
}

#[test]
fn otlp_spans_with_the_same_times_nest_in_any_order() {
    let span = |id: u32| json!({"name": format!("s{id}"), "spanId": id.to_string(), "parentSpanId": (id - 1).to_string(), "startTimeUnixNano": 5, "endTimeUnixNano": 7});
    let request = json!({"resourceSpans": [{"scopeSpans": [{"spans": ([3, 2, 1].map(span))}]}]});
    assert_eq!(sketch(request.to_string()), "s1 5 2, s1/s2 5 2, s1/s2/s3 5 2");
}

#[test]
fn folded_counts_that_may_be_misread_are_warned_of() {
    assert_eq!(warnings(&open("a;b 0.25\na;c 0.2\n")), "2 too-light");
    assert_eq!(warnings(&open("a;b 10 20\na;c 3 4\n")), "1 two-counts");
    assert_eq!(warnings(&open("a;step 1 20\na 4\n")), "");
}

#[test]
fn files_that_were_joined_keep_the_samples_of_each() {
    let file = |tid: u32| {
        let samples = [1, 2].map(|ts| json!({"sf": 1, "ts": ts, "pid": 1, "tid": tid}));
        json!({"traceEvents": [], "samples": samples, "stackFrames": {"1": {"name": format!("f{tid}")}}})
    };
    assert_eq!(sketch(format!("{}\n{}", file(1), file(2))), "f1 1000 1000, f2 1000 1000");
}
