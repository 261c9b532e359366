//! However a file is cut into slices for a parser pool, the trace is the one that a lone reader makes.

use std::cell::Cell;
use std::collections::VecDeque;
use std::fs;

use fastrand::Rng;
use flamewalk_engine::{Database, Format, Loader, ParsedChunk, ParserPool, Step};
use flamewalk_protocol::{FrameHandle, Reply, SelectTarget};
use flamewalk_tracegen::SHAPES;
use serde_json::{Value, json};

use crate::support::*;

/// Does its work at once, through the bytes that pass between workers. With no capacity it is idle.
struct TestCrew<'a> {
    capacity: usize,
    slice_bytes: usize,
    done: VecDeque<(Vec<u8>, Option<ParsedChunk>)>,
    pieces: &'a Cell<u32>,
}

impl ParserPool for TestCrew<'_> {
    fn capacity(&self) -> usize {
        self.capacity
    }

    fn slice_bytes(&self) -> usize {
        self.slice_bytes
    }

    fn submit(&mut self, format: &'static Format, slice: Vec<u8>) {
        let chunk: Option<ParsedChunk> =
            postcard::from_bytes(&postcard::to_stdvec(&format.scan(&slice)).unwrap()).unwrap();
        self.pieces.update(|count| count + u32::from(chunk.is_some()));
        self.done.push_back((slice, chunk));
    }

    fn collect(&mut self, must_wait: bool) -> Option<(Vec<u8>, Option<ParsedChunk>)> {
        self.done.pop_front_if(|_| must_wait)
    }
}

fn loader<'a>(
    bytes: &'a [u8],
    capacity: usize,
    slice_bytes: usize,
    pieces: &'a Cell<u32>,
) -> Loader<'a> {
    Loader::new(
        bytes,
        flamewalk_engine::ReadOptions { format: format_of(bytes), ..Default::default() },
        TestCrew { capacity, slice_bytes, done: VecDeque::new(), pieces },
    )
    .unwrap()
}

/// Counts, warnings with their places, tracks, frames, instants and counters. Or the error.
fn read(mut loader: Loader) -> Result<Value, String> {
    while loader.step().map_err(|error| error.to_string())? != Step::Ended {}
    let (client, mut export) = (
        loader
            .finish()
            .map(Database::of_file)
            .map(Client::new)
            .map_err(|error| error.to_string())?,
        Vec::new(),
    );
    client.export(ExportFormat::TraceEvent, &Default::default(), &mut export).unwrap();
    Ok(json!([client.info(), client.layout(), String::from_utf8(export).unwrap()]))
}

/// Returns how many pieces the parser pool found.
fn assert_slices_do_not_matter(bytes: &[u8], slice_sizes: &[usize], why: &str) -> u32 {
    let pieces = Cell::new(0);
    let alone = read(loader(bytes, 0, 1 << 20, &pieces));
    for &size in slice_sizes {
        assert!(read(loader(bytes, 3, size, &pieces)) == alone, "in slices of {size}: {why}");
    }
    pieces.get()
}

fn random_event(rng: &mut Rng) -> String {
    let decoy = json!({"ph": "X", "name": "decoy", "ts": 1, "dur": 99, "pid": 1, "tid": 1});
    let mut event = json!({
        "name": rng.choice(["a", "b", "é🔥", "thread_name", "process_name", "process_labels", "thread_sort_index"]),
        "ph": rng.choice(*b"XXXBBEEbeinSFCstfMP?").map(char::from),
        "ts": rng.u32(..60), "dur": rng.i32(-1..20), "id": rng.u8(..3), "pid": rng.u8(..2), "tid": rng.u8(..2),
    });
    event["args"] = match rng.u8(..6) {
        0 => json!({"source": format!("[{decoy},{decoy},{decoy}]")}),
        1 => json!({"events": [decoy, decoy, decoy]}),
        2 => json!({"outcome": "applied", "value": "NOT_FINITE"}),
        _ => json!({"name": rng.u8(..), "labels": rng.u8(..), "sort_index": rng.u8(..3)}),
    };
    let text = if rng.u8(..4) == 0 { format!("{event:#}") } else { event.to_string() };
    match rng.u8(..40) {
        0 => text[..text.floor_char_boundary(rng.usize(..text.len()))].to_owned(),
        // A tracer that does not escape what it quotes.
        1 => text.replace("\\\"", "\""),
        _ => text.replace("\"NOT_FINITE\"", "NaN"),
    }
}

#[test]
fn random_traces_with_decoys_and_damage() {
    let mut pieces = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let separator = rng.choice([",", ",\n", " ,\r\n  "]).unwrap();
        let mut list = |most| {
            (0..rng.usize(1..most)).map(|_| random_event(rng)).collect::<Vec<_>>().join(separator)
        };
        let text = match seed % 3 {
            0 => format!("[{}", list(60)),
            _ => format!(
                r#"{{"before": [{}], "traceEvents": [{}], "after": [{}]}}"#,
                list(5),
                list(60),
                list(8)
            ),
        };
        pieces += assert_slices_do_not_matter(
            text.as_bytes(),
            &[rng.usize(100..400), rng.usize(400..2000)],
            &text,
        );
    }
    assert!(pieces > 3000, "only {pieces} pieces");
}

#[test]
fn every_shape_plain_and_gzipped() {
    for shape in SHAPES {
        let text = shape.to_vec(2000);
        let pieces = assert_slices_do_not_matter(&text, &[1009, 30_011], shape.name);
        assert_eq!(pieces > 50, shape.name != "vortex", "{}", shape.name);
        assert_slices_do_not_matter(&gzip(&text), &[4099], shape.name);
        assert_eq!(warnings(&open(&text)), "", "{}", shape.name);
    }
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn real_traces() {
    for entry in fs::read_dir(corpus("trace-event")).unwrap() {
        let path = entry.unwrap().path();
        assert_slices_do_not_matter(&fs::read(&path).unwrap(), &[20_011], &path.to_string_lossy());
    }
}

#[test]
fn real_threads() {
    let text = SHAPES[0].to_vec(60_000);
    let (mut threaded, client) = (Vec::new(), open(&text));
    client.export(ExportFormat::TraceEvent, &Default::default(), &mut threaded).unwrap();
    assert!(
        read(loader(&text, 0, 1 << 20, &Cell::new(0))).unwrap()[2]
            == String::from_utf8(threaded).unwrap()
    );
}

#[test]
fn a_preview_leaves_the_load_as_it_was_and_hands_on_its_selection() {
    let (text, pieces) = (SHAPES[0].to_vec(8000), Cell::new(0));
    let mut loader = loader(&text, 2, 50_000, &pieces);
    while loader.bytes_read() < 400_000 {
        loader.step().unwrap();
    }
    let mut preview = Client::new(Database::of_file(loader.preview().unwrap()).into_preview());
    assert!(
        preview.info().is_preview && (1000..4000).contains(&preview.info().summary.frames.sync)
    );
    let early =
        select(&mut preview, SelectTarget::Handle(FrameHandle { track: 0, row: 1, index: 3 }))
            .unwrap();

    while loader.step().unwrap() != Step::Ended {}
    let mut whole = Client::new(Database::of_file(loader.finish().unwrap()));
    assert_eq!(frames(&whole), frames(&open(&text)));
    let Reply::Opened(_, result) = whole.session.opened_reply(preview.session.into_snapshot().0)
    else {
        panic!()
    };
    let late = result.selected.unwrap();
    assert_eq!(
        (late.hover_info.function, late.hover_info.duration, late.args),
        (early.hover_info.function, early.hover_info.duration, early.args)
    );
}
