//! PyTorch's traces: only work counts as work, and every launch keeps its arrows.

use flamewalk_protocol::{GraphKind, JobRequest, JobResult, RangeSummary, SelectTarget, Sort};
use serde_json::{Value, json};

use crate::support::*;

/// Each row as `name origin count total self`, in microseconds.
fn top(client: &Client) -> Vec<String> {
    let rows = client.top(&Scope::default(), Sort::default()).into_iter().map(|row| row.total);
    rows.map(|it| {
        let own = it.self_time.map_or("-".to_owned(), |ticks| (ticks / 1000).to_string());
        format!(
            "{} {} {} {} {own}",
            it.function.name,
            it.function.origin.word(),
            it.count,
            it.total / 1000
        )
    })
    .collect()
}

fn range_summary(client: &mut Client) -> RangeSummary {
    match run_job(client, Scope::default(), JobRequest::RangeSummary) {
        JobResult::RangeSummary(range_summary) => range_summary,
        other => panic!("{other:?}"),
    }
}

fn graph_width(client: &mut Client, kind: GraphKind) -> i64 {
    match run_job(client, Scope::default(), JobRequest::Graph(kind)) {
        JobResult::Graph(size) => size.width,
        other => panic!("{other:?}"),
    }
}

fn stream(frames: &[(&str, &str, i64, i64)]) -> Client {
    let event =
        |&(cat, name, ts, dur)| json!({"ph": "X", "cat": cat, "name": name, "ts": ts, "dur": dur});
    open(Value::from_iter(frames.iter().map(event)).to_string())
}

#[test]
fn the_profilers_span_and_gpu_annotations_are_no_work() {
    let mut client = fixture("kineto/gpu-annotation.json");
    assert_eq!(
        top(&client),
        [
            "gemm sync 1 400 400",
            "forward sync 1 100 95",
            "cudaLaunchKernel sync 1 5 5",
            "PyTorch Profiler (0) sync 1 1000 -",
            "forward annotation 1 400 -",
        ]
    );
    let RangeSummary { busy, longest, .. } = range_summary(&mut client);
    assert_eq!((busy, &*longest[0].name), (500_000, "gemm"));
    for kind in [GraphKind::TopDown, GraphKind::BottomUp] {
        assert_eq!(graph_width(&mut client, kind), 500_000);
    }
    let mut gemm = frames(&client);
    gemm.retain(|it| it["name"] == "gemm");
    assert_eq!(gemm[0]["path"], "forward/gemm", "links name it so");
}

#[test]
fn a_wait_takes_no_time_from_the_kernels_that_it_overlaps() {
    let client = stream(&[
        ("cuda_sync", "wait", 0, 15),
        ("kernel", "first", 10, 20),
        ("kernel", "second", 40, 20),
        ("cuda_sync", "wait", 45, 5),
    ]);
    assert_eq!(top(&client), ["first sync 1 20 20", "second sync 1 20 20", "wait sync 2 20 -"]);
    let mut kernels = frames(&client);
    kernels.retain(|it| it["category"] == "kernel");
    assert_eq!(columns(&kernels, &["track", "self"]), "0:0 20000, 0:0 20000");
}

#[test]
fn a_graph_launch_has_an_arrow_to_each_kernel() {
    let mut client = fixture("kineto/graph-launch.json");
    assert_eq!(effects(&mut client, "100:100", "cudaGraphLaunch"), ["gemm", "relu", "softmax"]);
    assert_eq!(warnings(&client), "");
}

#[test]
fn a_call_that_launches_nothing_and_a_skewed_clock_are_no_anomalies() {
    let trace = |category: &str| {
        let flow = |ph, id, tid, ts| json!({"ph": ph, "cat": category, "id": id, "tid": tid, "ts": ts, "bp": "e"});
        let frame =
            |name, tid, ts| json!({"ph": "X", "name": name, "tid": tid, "ts": ts, "dur": 5});
        let events = [
            frame("launch", 1, 10),
            flow("s", 1, 1, 10),
            frame("kernel", 2, 9),
            flow("f", 1, 2, 9),
            frame("query", 1, 20),
            flow("f", 2, 1, 20),
        ];
        open(json!(events).to_string())
    };
    assert_eq!(effects(&mut trace("ac2g"), "0:1", "launch"), ["kernel"]);
    assert_eq!(["ac2g", "ipc"].map(|it| warnings(&trace(it))), ["", "3 dangling-flow"]);
}

#[test]
fn bind_id_attaches_to_async_events() {
    let mut client = open(
        r#"[{"ph":"X","name":"post","ts":0,"dur":10,"bind_id":7,"flow_out":true},
            {"ph":"b","cat":"a","name":"job","id":1,"ts":20,"bind_id":7,"flow_in":true},
            {"ph":"n","cat":"a","name":"note","id":1,"ts":20,"bind_id":7,"flow_in":true},
            {"ph":"e","cat":"a","name":"job","id":1,"ts":30}]"#,
    );
    assert_eq!(effects(&mut client, "0:0", "post"), ["job", "note"]);
}

fn effects(client: &mut Client, track: &str, path: &str) -> Vec<String> {
    let details =
        select(client, SelectTarget::Frame { track: track.into(), path: path.into() }).unwrap();
    details.flows.into_iter().filter(|end| !end.is_cause).map(|end| end.name).collect()
}

#[test]
fn the_overview_shows_how_busy_the_shown_tracks_are() {
    let kernels = (0..10_240)
        .map(|at| json!({"ph": "X", "cat": "kernel", "tid": 7, "ts": at * 10, "dur": 3}));
    let whole = |cat, tid| json!({"ph": "X", "cat": cat, "tid": tid, "ts": 0, "dur": 102_400});
    let others = [whole("gpu_user_annotation", 7), whole("cpu_op", 9)];
    let mut client = open(Value::from_iter(kernels.chain(others)).to_string());
    let stream_only = Scope { tracks: hiding_track(&client, 1), ..Scope::default() };
    let JobResult::Overview(columns) = run_job(&mut client, stream_only, JobRequest::Overview)
    else {
        panic!()
    };
    assert!(columns.iter().all(|column| (column.level - 0.3).abs() < 0.001), "{columns:?}");
}
