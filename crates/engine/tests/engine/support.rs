use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use flamewalk_engine::queries::list_frames;
use flamewalk_engine::{Files, Format};
use flamewalk_protocol::{ChartId, Details, JobResult, Query, Reply, Search, SelectTarget};
pub(crate) use flamewalk_protocol::{ExportFormat, Scope};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;

pub(crate) use crate::client::*;

pub(crate) fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures")
}

/// A folder of the shared corpus, which is not part of the repository. A test that calls this must
/// be marked `#[ignore]`, and `cargo xtask test` runs it when the corpus is there.
pub(crate) fn corpus(folder: &str) -> PathBuf {
    corpus_if_present(folder).unwrap_or_else(|| panic!("there is no ../shared/corpus/{folder}"))
}

/// For a test that checks fixtures in any case, and more files if it can.
pub(crate) fn corpus_if_present(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus").join(folder);
    path.exists().then_some(path)
}

pub(crate) fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

pub(crate) fn open(bytes: impl AsRef<[u8]>) -> Client {
    Client::read(bytes.as_ref(), None).unwrap()
}

pub(crate) fn refusal(bytes: impl AsRef<[u8]>) -> String {
    Client::read(bytes.as_ref(), None).err().expect("an error").to_string()
}

pub(crate) fn select(client: &mut Client, target: SelectTarget) -> Option<Box<Details>> {
    match client.answer(Query::Select(ChartId::Timeline, target)) {
        Reply::Selected(_, selected) => selected,
        other => panic!("{other:?}"),
    }
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Gives its bytes a few at a time.
pub(crate) struct Trickle<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) chunk: usize,
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.chunk.min(buffer.len());
        self.bytes.read(&mut buffer[..count])
    }
}

pub(crate) fn frames_with(client: &Client, change: impl FnOnce(&mut Scope)) -> Vec<Value> {
    let (mut query, mut frames) = (Scope::default(), Vec::new());
    change(&mut query);
    let listed = list_frames(&client.scoped(&query), |mut frame| {
        serde_json::to_value(frame.record()).map(|it| frames.push(it))
    });
    listed.unwrap();
    frames
}

pub(crate) fn frames(client: &Client) -> Vec<Value> {
    frames_with(client, |_| {})
}

/// A trace of complete events, each given as its name, start and length in µs, and arguments.
pub(crate) fn events(frames: &[(&str, i64, i64, Value)]) -> Client {
    let event = |(name, ts, dur, args): &(&str, i64, i64, Value)| {
        let (name, category) = name.split_once('@').unwrap_or((name, ""));
        serde_json::json!({"ph": "X", "name": name, "cat": category, "ts": ts, "dur": dur, "pid": 1, "tid": 1, "args": args})
    };
    open(format!("{:#}", Value::from_iter(frames.iter().map(event))))
}

/// Some fields of each frame, as `a 0 5, b 1 2`.
pub(crate) fn columns(frames: &[Value], fields: &[&str]) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |frame: &Value| {
        fields.iter().map(|&field| text(&frame[field])).collect::<Vec<_>>().join(" ")
    };
    frames.iter().map(row).collect::<Vec<_>>().join(", ")
}

/// As `2 unfinished, 1 cut-short`.
pub(crate) fn warnings(client: &Client) -> String {
    let warnings =
        client.warnings().into_iter().map(|warning| format!("{} {}", warning.count, warning.kind));
    warnings.collect::<Vec<_>>().join(", ")
}

/// All that a user can get out of a file, to compare two ways of reading it.
pub(crate) fn everything(source: impl Read) -> Result<(Value, Vec<Value>), String> {
    everything_as(source, None)
}

/// Detection would gather a small file into one chunk, so tests of chunks name the format.
pub(crate) fn format_of(bytes: &[u8]) -> Option<&'static Format> {
    flamewalk_engine::read(bytes, None).ok().map(|(_, format)| format)
}

pub(crate) fn in_chunks(bytes: &[u8], chunk: usize) -> Result<(Value, Vec<Value>), String> {
    everything_as(Trickle { bytes, chunk }, format_of(bytes))
}

pub(crate) fn everything_as(
    source: impl Read,
    format: Option<&'static Format>,
) -> Result<(Value, Vec<Value>), String> {
    let client = Client::read(source, format).map_err(|error| error.to_string())?;
    Ok((serde_json::to_value(client.info().summary).unwrap(), frames(&client)))
}

pub(crate) fn assert_chunks_do_not_matter(bytes: &[u8], why: &str) {
    let whole = everything(bytes);
    let chunks: &[usize] = if bytes.len() < 4000 { &[1, 3, 17, 101] } else { &[997] };
    for &chunk in chunks {
        assert!(in_chunks(bytes, chunk) == whole, "{why}, in chunks of {chunk}");
    }
}

pub(crate) fn count_matches(client: &mut Client, text: &str) -> u64 {
    let search = Search { text: text.to_owned(), ..Search::default() };
    match client.search(search) {
        JobResult::Search(Some(found)) => found.count,
        other => panic!("{other:?}"),
    }
}

pub(crate) fn fixture(name: &str) -> Client {
    open(fs::read(fixtures().join(name)).unwrap())
}

pub(crate) fn fixture_text(name: &str) -> String {
    fs::read_to_string(fixtures().join(name)).unwrap()
}

pub(crate) fn unpacked_text(name: &str) -> String {
    String::from_utf8(unpacked(&fixtures().join(name))).unwrap()
}

/// The text as a terminal of this width shows it.
pub(crate) fn wrapped(text: &str, width: usize) -> String {
    let rows = |line: &str| {
        Vec::from_iter(line.chars())
            .chunks(width)
            .map(|row| String::from_iter(row) + "\n")
            .collect::<String>()
    };
    text.lines().map(rows).collect()
}

pub(crate) fn open_together(paths: &[PathBuf]) -> Result<Client, String> {
    let mut files = Files::default();
    for path in paths {
        let read = flamewalk_engine::read(fs::File::open(path).unwrap(), None).unwrap();
        files.add(path.file_name().unwrap().to_str().unwrap(), read).unwrap();
    }
    files.open().map(Client::new).map_err(|error| error.to_string())
}

/// Those whose names end so, in order.
pub(crate) fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.to_str().unwrap().ends_with(ending)).collect();
    paths.sort();
    assert!(!paths.is_empty(), "no *{ending} in {}", folder.display());
    paths
}

pub(crate) fn decisions(client: &Client) -> Vec<Value> {
    frames(client).into_iter().filter(|frame| !frame["outcome"].is_null()).collect()
}

/// The ways in which a text is saved or pasted, none of which may change what it says.
pub(crate) fn assert_saving_does_not_matter(text: &str) {
    let utf16 =
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let indented: String = text.lines().map(|line| format!("    {line}\n")).collect();
    let forms = [
        ("CRLF", text.replace('\n', "\r\n").into_bytes()),
        ("a byte order mark", format!("\u{feff}{text}").into_bytes()),
        ("UTF-16", utf16),
        ("an indent", indented.into_bytes()),
        ("no last newline", text.trim_end().into()),
        ("gzip", gzip(text.as_bytes())),
    ];
    let clean = everything(text.as_bytes());
    assert!(clean.is_ok());
    for (form, bytes) in forms {
        assert!(everything(&*bytes) == clean, "with {form}");
    }
    assert_chunks_do_not_matter(text.as_bytes(), "as it is");
}

/// A gzipped file's content, or any other as it is.
pub(crate) fn unpacked(path: &Path) -> Vec<u8> {
    let (bytes, mut content) = (fs::read(path).unwrap(), Vec::new());
    flate2::read::MultiGzDecoder::new(&*bytes)
        .read_to_end(&mut content)
        .map_or(bytes.clone(), |_| content)
}

/// Every trace among the fixtures, with its format. Fixtures are named so that their path tells it.
pub(crate) fn samples_in(folder: &Path) -> Vec<(PathBuf, &'static str)> {
    const NO_TRACES: [&str; 9] = [
        "README",
        "LICENSE",
        "expected",
        "parse-cases",
        "textproto",
        "/links",
        "/shares",
        ".zip",
        ".md",
    ];
    const SIGNS: &[(&str, &str)] = &[
        ("time-trace", "trace-event"),
        ("chrome_timeline", "megengine"),
        (".pftrace", "perfetto"),
        (".cpuprofile", "cpuprofile"),
        ("speedscope", "speedscope"),
        (".folded", "folded"),
        ("stackcollapse", "folded"),
        ("otlp", "otlp"),
        ("jaeger", "jaeger"),
        ("pprof", "pprof"),
        ("perf.txt", "perf-script"),
        ("firefox", "firefox"),
        ("gecko", "firefox"),
        ("samply", "firefox"),
        ("postgres", "postgres"),
        ("duckdb", "duckdb"),
        ("datafusion", "datafusion"),
        ("opt-record", "gcc"),
        ("/compilers/print-", "llvm-ir"),
        ("/compilers/", "remarks"),
        ("/llvm/", "llvm"),
        ("/vize/", "vize"),
        ("/jay/", "jay"),
        ("ninja_log", "ninja"),
        ("/vortex/", "vortex"),
        ("", "trace-event"),
    ];
    let sample = |path: PathBuf| {
        let text = path.to_str().unwrap().rsplit("../").next().unwrap().to_owned();
        match SIGNS.iter().find(|(sign, _)| text.contains(sign)) {
            _ if NO_TRACES.iter().any(|sign| text.contains(sign)) || text.ends_with(".c") => {
                Vec::new()
            }
            _ if path.is_dir() => samples_in(&path),
            sign => vec![(path, sign.unwrap().1)],
        }
    };
    files_in(folder, "").into_iter().flat_map(sample).collect()
}

/// The count, total and self time of a name, whatever its origin.
pub(crate) fn totals(frames: &[Value], name: &str) -> [i64; 3] {
    let (mut sums, mut outer) = ([0; 3], (&Value::Null, String::new()));
    for frame in frames.iter().filter(|frame| frame["name"] == name) {
        let path = frame["path"].as_str().unwrap();
        if *outer.0 != frame["track"] || !path.starts_with(&outer.1) {
            outer = (&frame["track"], format!("{path}/"));
            sums[1] += frame["duration"].as_i64().unwrap();
        }
        sums[0] += 1;
        sums[2] += frame["self"].as_i64().unwrap_or(0);
    }
    sums
}

pub(crate) fn open_by(path: &Path, sample_type: &str) -> Result<Client, String> {
    let (read_options, mut files) = (
        flamewalk_engine::ReadOptions {
            sample_type: Some(sample_type.to_owned()),
            ..Default::default()
        },
        Files::default(),
    );
    files
        .add(
            "",
            flamewalk_engine::read_with(fs::File::open(path).unwrap(), read_options)
                .map_err(|it| it.to_string())?,
        )
        .unwrap();
    Ok(Client::new(files.open().unwrap()))
}
