//! PyTorch's traces: only work counts as work, and every launch keeps its arrows.

use flamewalk_engine::{Engine, FrameQuery};
use flamewalk_protocol::{Answer, Digest, GraphKind, Portion, Question, Sort};
use serde_json::{Value, json};

use crate::support::*;

/// Each row as `name origin count total self`, in microseconds.
fn top(engine: &Engine) -> Vec<String> {
    let rows = engine.top(&FrameQuery::default(), Sort::default()).into_iter().map(|row| row.total);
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

fn digest(engine: &mut Engine) -> Digest {
    match study(engine, Portion::default(), Question::Digest) {
        Answer::Digest(digest) => digest,
        other => panic!("{other:?}"),
    }
}

fn graph_width(engine: &mut Engine, kind: GraphKind) -> i64 {
    match study(engine, Portion::default(), Question::Graph(kind)) {
        Answer::Graph(size) => size.width,
        other => panic!("{other:?}"),
    }
}

fn stream(frames: &[(&str, &str, i64, i64)]) -> Engine {
    let event =
        |&(cat, name, ts, dur)| json!({"ph": "X", "cat": cat, "name": name, "ts": ts, "dur": dur});
    open(Value::from_iter(frames.iter().map(event)).to_string())
}

#[test]
fn the_profilers_span_and_gpu_annotations_are_no_work() {
    let mut engine = fixture("kineto/gpu-annotation.json");
    assert_eq!(
        top(&engine),
        [
            "gemm sync 1 400 400",
            "forward sync 1 100 95",
            "cudaLaunchKernel sync 1 5 5",
            "PyTorch Profiler (0) sync 1 1000 -",
            "forward annotation 1 400 -",
        ]
    );
    let Digest { busy, longest, .. } = digest(&mut engine);
    assert_eq!((busy, &*longest[0].name), (500_000, "gemm"));
    for kind in [GraphKind::TopDown, GraphKind::BottomUp] {
        assert_eq!(graph_width(&mut engine, kind), 500_000);
    }
    let mut gemm = frames(&engine);
    gemm.retain(|it| it["name"] == "gemm");
    assert_eq!(gemm[0]["path"], "forward/gemm", "links name it so");
}

#[test]
fn a_wait_takes_no_time_from_the_kernels_that_it_overlaps() {
    let engine = stream(&[
        ("cuda_sync", "wait", 0, 15),
        ("kernel", "first", 10, 20),
        ("kernel", "second", 40, 20),
        ("cuda_sync", "wait", 45, 5),
    ]);
    assert_eq!(top(&engine), ["first sync 1 20 20", "second sync 1 20 20", "wait sync 2 20 -"]);
    let mut kernels = frames(&engine);
    kernels.retain(|it| it["category"] == "kernel");
    assert_eq!(columns(&kernels, &["track", "self"]), "0:0 20000, 0:0 20000");
}
