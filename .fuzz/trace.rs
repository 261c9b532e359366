//! Any bytes are refused, or give a trace that can be listed, drawn, exported and compared.
//!
//! `FLAMEWALK_FORMAT` names one reader to give them all to.

#![no_main]

use std::io::sink;
use std::sync::LazyLock;

use flamewalk_engine::{
    Database, Format, ScopedTrace, Session, block_on, diff, export, queries, read,
};
use flamewalk_protocol::{
    ChartId, Direction, ExportFormat, Query, Request, Rows, SceneRequest, Scope, SelectTarget,
    TableQuery,
};

static FORMAT: LazyLock<Option<&Format>> = LazyLock::new(|| {
    let id = std::env::var("FLAMEWALK_FORMAT").ok()?;
    Some(Format::find(&id).expect("a format's id"))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(database) = read(bytes, *FORMAT).map(Database::of_file) else { return };
    let (scoped, info) = (whole(database.clone()), database.info());
    queries::list_frames(&scoped, |mut frame| {
        drop(frame.record());
        Ok::<_, ()>(())
    })
    .unwrap();
    block_on(queries::table(&scoped, &TableQuery::default())).unwrap().rows().count();
    for format in ExportFormat::ALL.into_iter().filter(|it| it.suits(&info.summary, info.files)) {
        export::write(&scoped, format, &mut sink(), flamewalk_parquet::writer).unwrap();
    }

    let mut session = Session::new(database.clone());
    let mut ask = |query| session.handle(Request::Query(query));
    let rows = (0..8).map(|track| Rows { track, range: 0..8 }).collect();
    let end = info.summary.end - info.summary.start;
    ask(Query::Scene(SceneRequest { end, pixels: 100, rows, ..Default::default() }));
    for direction in [Direction::FirstChild, Direction::FirstChild, Direction::Next] {
        ask(Query::Select(ChartId::Timeline, SelectTarget::Neighbour { direction, start: None }));
    }

    let Ok(half) = read(&bytes[..bytes.len() / 2], *FORMAT).map(Database::of_file) else { return };
    if let Ok(pair) = Database::beside([half, database].map(|run| (String::new(), run))) {
        diff::compare(&whole(pair), false, Some(10)).to_markdown(10);
    }
});

fn whole(database: Database) -> ScopedTrace {
    ScopedTrace::new(database, &Scope::default()).unwrap()
}
