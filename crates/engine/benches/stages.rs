//! The stages of opening and showing a trace, on one thread. Run with `cargo xtask bench native`.

use divan::counter::{BytesCount, ItemsCount};
use divan::{Bencher, black_box};
use flamewalk_engine::{Engine, Loader, Step, Threads};
use flamewalk_protocol::{
    ChartId, GraphKind, Portion, Query, Question, Rows, SceneRequest, Search, Sort, Study,
};
use flamewalk_shapes::{SHAPES, Shape};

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
    bencher.bench_local_values(|loader| Engine::from_loader(loader).unwrap());
}

/// Fifty rows of the whole trace across 1,500 pixels: the most that a scene ever holds.
#[divan::bench(args = shapes(), sample_count = 20)]
fn scene(bencher: Bencher, shape: &str) {
    let mut engine = Engine::read(&*text(shape), None).unwrap();
    let (layout, mut rows_left) = (engine.layout(), 50);
    let rows = (0..).zip(&layout.tracks).map_while(|(track, about)| {
        let count = about.rows.min(rows_left);
        rows_left -= count;
        (count > 0).then_some(Rows { track, range: 0..count })
    });
    let request = SceneRequest {
        start: 0,
        end: layout.duration,
        pixels: 1500,
        lag: None,
        chart: ChartId::Timeline,
        rows: rows.collect(),
    };
    bencher.bench_local(|| black_box(engine.answer(Query::Scene(request.clone()))));
}

/// Each from nothing: no earlier study has left it anything.
#[divan::bench(args = ["top-down", "bottom-up", "table", "name search", "argument search"], sample_count = 3)]
fn study(bencher: Bencher, name: &str) {
    let search = |text: &str| Question::Search(Search { text: text.into(), ..Search::default() });
    let question = match name {
        "top-down" => Question::Graph(GraphKind::TopDown),
        "bottom-up" => Question::Graph(GraphKind::BottomUp),
        "table" => Question::Table(Sort::default()),
        "name search" => search("probe"),
        _ => search("rows:42"),
    };
    let text = text(SHAPES[0].name);
    bencher.with_inputs(|| Engine::read(&*text, None).unwrap()).bench_local_refs(|engine| {
        engine.begin(Study { ticket: 0, portion: Portion::default(), question: question.clone() });
        std::iter::repeat_with(|| engine.work()).flatten().next()
    });
}
