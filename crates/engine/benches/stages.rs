//! The stages of opening and showing a trace, on one thread. Run with `cargo xtask bench native`.

use divan::counter::{BytesCount, ItemsCount};
use divan::{Bencher, black_box};
use flamewalk_engine::{Database, Loader, Session, Step, Threads, read};
use flamewalk_protocol::{
    ChartId, GraphKind, Job, JobRequest, Query, Reply, Request, RowFolds, Rows, SceneRequest,
    Scope, Search, TableQuery,
};
use flamewalk_tracegen::{SHAPES, Shape};

const EVENTS: u64 = 1_000_000;

fn main() {
    divan::main();
}

fn shapes() -> impl Iterator<Item = &'static str> {
    SHAPES.iter().map(|shape| shape.name)
}

fn text(name: &str) -> Vec<u8> {
    Shape::by_name(name).unwrap().to_vec(EVENTS)
}

fn scanned(text: &[u8]) -> Loader<'_> {
    let mut loader = Loader::new(text, Default::default(), Threads::new(0)).unwrap();
    while loader.step().unwrap() != Step::Ended {}
    loader
}

fn session(text: &[u8]) -> Session {
    Session::new(Database::of_file(read(text, None).unwrap()))
}

/// Text to unsorted records and compressed notes.
#[divan::bench(args = shapes(), sample_count = 3)]
fn scan(bencher: Bencher, shape: &str) {
    let text = text(shape);
    bencher.counter(BytesCount::of_slice(&text)).bench_local(|| scanned(&text));
}

/// Sorting, pairing, nesting and indexing.
#[divan::bench(args = shapes(), sample_count = 3)]
fn build(bencher: Bencher, shape: &str) {
    let text = text(shape);
    let bencher = bencher.counter(ItemsCount::new(EVENTS)).with_inputs(|| scanned(&text));
    bencher.bench_local_values(|loader| Database::of_file(loader.finish().unwrap()));
}

/// Fifty rows of the whole trace across 1,500 pixels: the most that a scene ever holds.
#[divan::bench(args = shapes(), sample_count = 20)]
fn scene(bencher: Bencher, shape: &str) {
    let mut session = session(&text(shape));
    let Reply::Opened(_, result) = session.opened_reply(Default::default()) else { unreachable!() };
    let (layout, mut rows_left) = (result.layout, 50);
    let rows = (0..).zip(&layout.tracks).map_while(|(track, about)| {
        let count = about.rows.min(rows_left);
        rows_left -= count;
        (count > 0).then_some(Rows { track, range: 0..count })
    });
    let request = SceneRequest {
        start: 0,
        end: layout.duration,
        pixels: 1500,
        before_offset: None,
        chart: ChartId::Timeline,
        rows: rows.collect(),
    };
    bencher
        .bench_local(|| black_box(session.handle(Request::Query(Query::Scene(request.clone())))));
}

/// Each from nothing: no earlier job has left it anything.
#[divan::bench(args = ["top-down", "bottom-up", "table", "name search", "argument search"], sample_count = 3)]
fn job(bencher: Bencher, name: &str) {
    let (request, search) = match name {
        "top-down" => (JobRequest::Graph(GraphKind::TopDown), ""),
        "bottom-up" => (JobRequest::Graph(GraphKind::BottomUp), ""),
        "table" => (JobRequest::Table(TableQuery::default(), RowFolds::default()), ""),
        "name search" => (JobRequest::Search, "probe"),
        _ => (JobRequest::Search, "rows:42"),
    };
    let scope =
        Scope { search: Search { text: search.into(), ..Search::default() }, ..Scope::default() };
    let (text, job) = (text(SHAPES[0].name), Job { id: 0, scope, request });
    bencher.with_inputs(|| session(&text)).bench_local_refs(|session| {
        session.handle(Request::Job(job.clone().into()));
        std::iter::repeat_with(|| session.poll()).flatten().next()
    });
}
