//! `flamewalk critical-path`

use serde_json::{Value, json};

use crate::{columns, corpus, json_lines, read_json, run};

const FIELDS: [&str; 3] = ["name", "on_path", "inferred"];

fn path_of(trace: &Value) -> String {
    let (_, out, errors) = run(&["critical-path", "--json", "-"], trace.to_string().as_bytes());
    let frames = Vec::from_iter(out.lines().map(|it| serde_json::from_str(it).expect(&errors)));
    columns(&frames, &FIELDS)
}

#[test]
fn the_path_of_a_step_ends_with_the_last_work_that_it_launched() {
    let args = ["critical-path", "--json", "kineto/rank-0.json", "--step", "ProfilerStep#1"];
    assert_eq!(
        columns(&json_lines(&args), &["name", "on_path"]),
        "ProfilerStep#1 63000, aten::mm 17000, cudaLaunchKernel 3000, all_reduce 4000, cudaLaunchKernel 3000, cudaMemcpyAsync 2000, Memcpy HtoD 10000"
    );
}

#[test]
fn a_wait_for_a_stream_leads_to_its_work_and_is_inferred_if_it_has_no_record() {
    let call = |name, ts, dur, id| json!({"ph": "X", "cat": "cuda_runtime", "name": name, "tid": 1, "ts": ts, "dur": dur, "args": {"correlation": id}});
    let on_stream = |cat, name, ts, dur, id| json!({"ph": "X", "cat": cat, "name": name, "tid": 7, "ts": ts, "dur": dur, "args": {"correlation": id, "stream": 7}});
    let mut events = vec![
        call("launch", 0, 2, 1),
        call("cudaStreamSynchronize", 5, 50, 2),
        on_stream("kernel", "gemm", 3, 47, 1),
    ];
    let path = |is_inferred| {
        format!("launch 2000 false, gemm 47000 false, cudaStreamSynchronize 5000 {is_inferred}")
    };
    assert_eq!(path_of(&json!(events)), path(true));
    events.push(on_stream("cuda_sync", "Stream Sync", 5, 49, 2));
    assert_eq!(path_of(&json!(events)), path(false));
}

#[test]
fn a_span_waits_for_the_child_that_ends_last() {
    let span = |name, id: u8, parent: &str, start: i64, end: i64| {
        json!({"traceId": "0".repeat(31) + "1", "spanId": format!("{id:016}"), "parentSpanId": parent, "name": name,
               "startTimeUnixNano": start.to_string(), "endTimeUnixNano": end.to_string()})
    };
    let root = "0000000000000001";
    let spans = [
        span("request", 1, "", 100, 200),
        span("auth", 2, root, 105, 120),
        span("cache", 3, root, 121, 140),
        span("query", 4, root, 122, 190),
    ];
    assert_eq!(
        path_of(&json!({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})),
        "request 17 false, auth 15 false, query 68 false"
    );
}

#[test]
fn a_profile_without_times_and_an_unknown_step_are_refused() {
    let (code, _, errors) = run(&["critical-path", "-"], b"main;draw 12\n");
    assert!(code == 2 && errors.contains("needs the times at which frames ran"), "{errors}");
    let (code, _, errors) = run(&["critical-path", "kineto/rank-0.json", "--step", "x"], b"");
    assert!(code == 2 && errors.contains("no step or frame here is named \"x\""), "{errors}");
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn a_real_build_has_the_expected_path() {
    let expected = read_json(&corpus("build/expected.json"));
    let frames = json_lines(&["critical-path", "--json", &corpus("build/ninja_log")]);
    assert_eq!(
        Value::from_iter(frames.iter().map(|it| it["name"].clone())),
        expected["critical_path"]
    );
    assert_eq!(
        frames.iter().map(|it| it["on_path"].as_i64().unwrap()).sum::<i64>(),
        20_190_000_000
    );
}
