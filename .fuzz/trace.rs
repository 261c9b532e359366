//! Any bytes are refused, or give a trace that can be listed, drawn, exported and compared.
//!
//! `FLAMEWALK_FORMAT` names one reader to give them all to.

#![no_main]

use std::io::sink;
use std::sync::LazyLock;

use flamewalk_engine::{Engine, FORMATS, Format, FrameQuery};
use flamewalk_protocol::{ChartId, Direction, Goal, Query, Rows, SceneRequest, Sort};

static FORMAT: LazyLock<Option<&Format>> = LazyLock::new(|| {
    let id = std::env::var("FLAMEWALK_FORMAT").ok()?;
    Some(FORMATS.iter().find(|format| format.id == id).expect("a format's id"))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut engine) = Engine::read(bytes, *FORMAT) else { return };
    let (query, summary) = (FrameQuery::default(), engine.opened().summary);
    engine
        .list_frames(&query, |mut frame| {
            drop(frame.record());
            Ok::<_, ()>(())
        })
        .unwrap();
    engine.top(&query, Sort::default());
    engine.export_trace_event(&query, sink()).unwrap();
    engine.export_speedscope(&query, sink()).unwrap();
    engine.export_folded(&query, sink()).unwrap();
    let _ = engine.export_vortex(&query, sink());

    let rows = (0..8).map(|track| Rows { track, range: 0..8 }).collect();
    let end = summary.end - summary.start;
    engine.answer(Query::Scene(SceneRequest { end, pixels: 100, rows, ..Default::default() }));
    for direction in [Direction::FirstChild, Direction::FirstChild, Direction::Next] {
        engine.answer(Query::Select(ChartId::Timeline, Goal::Neighbour { direction, start: None }));
    }

    let Ok(half) = Engine::read(&bytes[..bytes.len() / 2], *FORMAT) else { return };
    if let Ok(pair) = Engine::beside([half, engine].map(|run| (String::new(), run))) {
        pair.compare(&query, false, Some(10)).to_markdown(10);
    }
});
