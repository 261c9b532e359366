//! The binary, as a script sees it.

mod builds;
mod critical_path;
mod diff;
mod export;
mod gpu;
mod optimizers;
mod repeats;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

const TIES: &str = "reported/begin-end-ties.json";

fn spawn(args: &[&str], input: &[u8]) -> Child {
    let mut child = Command::new(env!("CARGO_BIN_EXE_flamewalk"))
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures"))
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child
}

/// The exit code, standard output and standard error.
fn run(args: &[&str], input: &[u8]) -> (i32, String, String) {
    let output = spawn(args, input).wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn json_lines(args: &[&str]) -> Vec<Value> {
    let (code, out, err) = run(args, b"");
    assert_eq!(code, 0, "{err}");
    out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A path in the shared corpus. A test that calls this must be marked `#[ignore]`.
fn corpus(path: &str) -> String {
    format!("{}/../../../shared/corpus/{path}", env!("CARGO_MANIFEST_DIR"))
}

fn read_json(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Some fields of each object, as `a 0 5, b 1 2`.
fn columns<'a>(objects: impl IntoIterator<Item = &'a Value>, fields: &[&str]) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |it: &Value| Vec::from_iter(fields.iter().map(|&field| text(&it[field]))).join(" ");
    Vec::from_iter(objects.into_iter().map(row)).join(", ")
}

#[test]
fn summary_has_the_documented_fields() {
    let expected = json!({
        "format": "vortex", "unit": "steps", "start": 0, "end": 10, "tracks": 1, "threads": 1,
        "frames": {"sync": 10, "async": 0, "sampled": 0}, "instants": 0, "counter_samples": 0, "flows": 0,
        "decisions": {"applied": 3, "declined": 4, "no_match": 0, "analysis": 0}, "warnings": [], "sample_types": [],
    });
    assert_eq!(
        json_lines(&["summary", "--json", "vortex/odd-rule-labels.attempts.txt"]),
        [expected]
    );
}

#[test]
fn frames_has_the_documented_fields_and_exact_times() {
    let args = [
        "frames",
        "--json",
        "--from",
        "3.15us",
        "--to",
        "3150",
        "--hide",
        "request",
        "reported/epoch-nanoseconds.json",
    ];
    let expected = json!({
        "file": null, "track": "1:1", "origin": "sync", "name": "answer", "path": "request/answer", "scope": "request[1].answer",
        "depth": 0, "start": 1_760_000_000_000_003_145_i64, "offset": 3144, "duration": 60, "self": 60, "kind": "other",
        "outcome": null, "reason": null, "line": null, "unfinished": false, "category": null, "args": null,
    });
    assert_eq!(json_lines(&args), [expected]);
}

#[test]
fn tables_are_for_people_and_warnings_go_to_standard_error() {
    let (code, out, err) =
        run(&["frames", "--min-duration", "100us", "reported/truncated-object.json"], b"");
    let expected = "\
Process 1 › Thread 1 [1:1]
           start     duration         self  name
            0 ns       300 µs       180 µs  serve  [unfinished]
          200 µs       100 µs       100 µs    reply  [unfinished]

Process 1 › Thread 2 [1:2]
           start     duration         self  name
           50 µs       250 µs       250 µs  flush
";
    assert_eq!((code, &*out), (0, expected));
    assert!(
        err.contains(
            "warning: reported/truncated-object.json: 2 frames never ended (first at event 1"
        ),
        "{err}"
    );
    assert!(run(&["summary", TIES], b"").1.contains("  length           26 µs\n"));
}

#[test]
fn top_has_the_documented_fields_and_clips_to_the_window() {
    let expected = json!({
        "name": "scan", "origin": "sync", "count": 2, "total": 14_000, "self": 3000, "median": 2000, "p95": 12_000, "max": 12_000,
        "unfinished": false, "group": {"name": "scan"}, "sums": {},
    });
    assert_eq!(
        json_lines(&[
            "top", "--json", "--from", "10us", "--to", "24us", "--sort", "count", "--limit", "1",
            TIES
        ]),
        [expected]
    );
    let expected =
        "       count        total         self       median          p95          max  name
           1       300 µs       180 µs       300 µs       300 µs       300 µs  serve  [unfinished]
";
    assert_eq!(
        run(&["top", "--sort", "max", "--limit", "1", "reported/truncated-object.json"], b"").1,
        expected
    );
}

#[test]
fn several_files_or_a_zip_of_them_share_one_timeline() {
    let offsets = |args: &[&str]| -> Vec<Value> {
        let frames = json_lines(&[&["frames", "--json", "--only", "step"], args].concat());
        frames.iter().map(|frame| frame["offset"].clone()).collect()
    };
    assert_eq!(offsets(&["ranks/rank2.json", "ranks/rank10.json"]), [0, 600_000]);
    assert_eq!(offsets(&["ranks/job.zip"]), [0, 600_000]);
    assert_eq!(offsets(&["ranks/job.zip", "--align", "start"]), [0, 0]);

    let (code, out, err) =
        run(&["summary", "-"], include_bytes!("../../../../tests/fixtures/ranks/job.zip"));
    assert!(code == 0 && out.contains("frames           4"), "{out}");
    assert!(err.contains("1 file was left out (job/notes.txt)"), "{err}");
}

#[test]
fn names_cannot_drive_the_terminal() {
    let trace = br#"[{"ph":"B","ts":0,"name":"\u001b[2J\n\u202eevil","args":{"outcome":"declined","reason":"\u009b"}}]"#;
    let (_, out, err) = run(&["frames", "-"], trace);
    assert!([out, err].iter().all(|text| text.contains(r"\u{1b}[2J\n\u{202e}evil")));
    for command in [
        "summary",
        "summary --json",
        "frames --json",
        "top",
        "top --json",
        "top --csv",
        "outline",
        "decisions",
        "decisions --json",
        "decisions --by rule",
        "decisions --by rule --json",
    ] {
        let (code, out, _) = run(&command.split(' ').chain(["-"]).collect::<Vec<_>>(), trace);
        assert!(code == 0 && !out.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{command}: {out}");
    }
    let frame: Value = serde_json::from_str(&run(&["frames", "--json", "-"], trace).1).unwrap();
    assert_eq!(frame["name"], "\u{1b}[2J\n\u{202e}evil");
}

#[test]
fn bad_input_and_usage_exit_2() {
    for (args, expected) in [
        (
            &["summary", "reported/unquoted-keys.json"][..],
            "error: reported/unquoted-keys.json: line 2",
        ),
        (&["summary", "-"], "error: standard input: the file is empty"),
        (&["summary", "--format", "csv", TIES], "trace-event, vize"),
        (
            &["frames", "--from", "1ms", "vortex/recursive.executed.txt"],
            "--from: this trace holds no times",
        ),
        (&["frames", "--from", "2", "--to", "1", TIES], "--from is later than --to"),
        (
            &["top", TIES, "vortex/recursive.executed.txt"],
            "but vortex/recursive.executed.txt counts steps",
        ),
        (&["export", TIES, "--as", "vortex"], "only a single Vortex trace can be written as one"),
        (&["absent.json", "--no-browser"], "cannot open absent.json"),
        (&["sumary", TIES], "sumary is neither a file nor a command"),
        (&["top", TIES, "--sample-type", "cpu"], "has no sample type \"cpu\""),
        (
            &["link", TIES, "--sample-type", "cpu", "--viewer", "https://example.org"],
            "has no sample type",
        ),
        (
            &["export", "absent.json", "--as", "parquet", "-o", "never.parquet"],
            "error: cannot open absent.json",
        ),
        (
            &["link", TIES, "--before", KERNEL[0], "--viewer", "https://example.org"],
            "cannot be compared",
        ),
        (&["share", TIES, "--server", "http://127.0.0.1:1", "--expires", "0s"], "a second or more"),
    ] {
        let (code, out, err) = run(args, b"");
        assert!((code, &*out) == (2, "") && err.contains(expected), "{args:?}: {code} {err}");
    }
    assert_eq!(run(&["summary", "--format", "vortex", "-"], b"").0, 0);
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let events: String =
        (0..20_000).map(|at| format!(r#"{{"ph":"X","ts":{at},"dur":1}},"#)).collect();
    for command in ["frames --json", "outline", "export --as speedscope", "export --as parquet"] {
        let args: Vec<_> = command.split(' ').chain(["-"]).collect();
        let mut child = spawn(&args, format!("[{events}]").as_bytes());
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]), "{command}");
    }
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

#[test]
fn open_serves_the_viewer_and_the_named_files_and_nothing_else() {
    let mut server = Server(spawn(&["open", TIES, "--no-browser"], b""));
    let url = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (address, rest) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    let (token, fragment) = rest.split_once('/').unwrap();
    assert!(address.starts_with("127.0.0.1:") && token.len() == 32, "{url}");
    assert_eq!(fragment, "#v=1&url=files%2F0%2Fbegin-end-ties.json");

    let get = |host: &str, path: &str| {
        let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), Vec::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_end(&mut response).unwrap();
        String::from_utf8_lossy(&response).into_owned()
    };
    let trace = format!("/{token}/files/0/begin-end-ties.json");
    for (host, path, expected) in [
        (address, format!("/{token}/"), "content-security-policy: default-src 'none'"),
        (address, format!("/{token}/flamewalk-worker_bg.wasm"), "content-type: application/wasm"),
        ("localhost:9", trace.clone(), r#"{"name":"query","ph":"B""#),
        ("rebound.example", trace, "HTTP/1.1 403"),
        (address, "/".to_owned(), "HTTP/1.1 404"),
        (address, "/guess/files/0/begin-end-ties.json".to_owned(), "HTTP/1.1 404"),
        (address, format!("/{token}/files/0/string-ids.json"), "HTTP/1.1 404"),
        (address, format!("/{token}/files/0/..%2Fpython-json-dump.json"), "HTTP/1.1 404"),
        (address, format!("/{token}/../python-json-dump.json"), "HTTP/1.1 404"),
    ] {
        assert!(get(host, &path).contains(expected), "{host} {path}");
    }
}

#[test]
fn outline_is_stable_text() {
    let trace = |dur| {
        format!(
            r#"[{{"ph":"X","name":"plan","ts":0,"dur":{dur},"tid":{dur},"args":{{"input":"a","output":"b"}}}},
            {{"ph":"X","name":"Fuse\u001b","ts":1,"dur":2,"tid":{dur},"args":{{"outcome":"declined","reason":"wide"}}}},
            {{"ph":"X","name":"job","ts":0,"dur":1,"tid":99}}]"#
        )
    };
    let expected = "# Thread\n  plan  a → b\n    Fuse\\u{1b}  [declined: wide]\n# Thread\n  job\n";
    for dur in [5, 7] {
        assert_eq!(run(&["outline", "-", "--no-times"], trace(dur).as_bytes()).1, expected);
    }
    assert!(run(&["outline", "-"], trace(5).as_bytes()).1.contains("plan  a → b  5 µs\n"));
    let (_, jay, _) = run(&["outline", "jay/pair-overflow.after.txt"], b"");
    assert!(
        jay.contains(
            "        in 1: {qty}  → 4 $ integer\n        | falls back to:\n        |   monad +/\n"
        ),
        "{jay}"
    );
}

#[test]
fn decisions_have_keys_and_can_be_counted_in_groups() {
    let applied = json_lines(&[
        "decisions",
        "--json",
        "--outcome",
        "applied",
        "vortex/stack-kernel.executed.txt",
    ]);
    let key = json!({
        "phase": "execute_parent", "source": "session[0]", "label": "execute_parent_fn",
        "array": "vortex.filter", "child": "vortex.runend",
    });
    assert_eq!((applied.len(), &applied[2]["key"]), (3, &key));
    let passes = json_lines(&["decisions", "--json", "--by", "pass", "llvm/edge.opt.yaml"]);
    let expected = json!({
        "name": "licm", "decisions": {"applied": 3, "declined": 5, "no_match": 0, "analysis": 0},
        "wasted": null, "reasons": [{"reason": "the loop may invalidate its value", "count": 5}],
    });
    assert_eq!(passes[0], expected);
    let (_, text, _) = run(&["decisions", "--outcome", "declined", "vize/page-before.folio"], b"");
    assert_eq!(
        text.lines().last(),
        Some(r#"declined  s2.hoist-static/static-props  tag="p"  [blocker="binding"]  @60:99"#)
    );
}

const KERNEL: [&str; 2] =
    ["vortex/diff-kernel.before.attempts.txt", "vortex/diff-kernel.after.attempts.txt"];

#[test]
fn version_completions_and_the_site() {
    assert_eq!(
        run(&["--version"], b"").1.trim(),
        format!("flamewalk {}", env!("CARGO_PKG_VERSION"))
    );
    assert!(run(&["completions", "bash"], b"").1.contains("--fail-if-slower"));
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run(&["site", folder.path().join("new").to_str().unwrap()], b"").0, 0);
    assert!(folder.path().join("new/static/boot.js").exists());
}

#[test]
fn flags_and_a_link_choose_the_same_frames() {
    let trace = br#"[{"ph":"M","name":"thread_name","tid":7,"args":{"name":"stream 7"}},
        {"ph":"X","name":"step","cat":"cpu","ts":0,"dur":100},
        {"ph":"X","name":"load","cat":"io","ts":10,"dur":20,"args":{"rows":4}},
        {"ph":"X","name":"load","cat":"io","ts":40,"dur":30,"args":{"rows":5}},
        {"ph":"X","name":"gemm","cat":"gpu","tid":7,"ts":50,"dur":40}]"#;
    let cases: [(&[&str], &str, &str); 5] = [
        (&["--track", "stream"], "tracks_named=stream", "gemm,sync,1,40000,"),
        (&["--category", "io"], "category=io", "load,sync,2,50000,"),
        (&["--search", "rows:5"], "search=rows:5", "load,sync,1,30000,"),
        (&["--search", "^g", "--regex"], "search=%5Eg&regex=1", "gemm,sync,1,40000,"),
        (
            &["--only", "load", "--from", "0", "--to", "15us"],
            "only=load&range=0-15000",
            "load,sync,1,5000,",
        ),
    ];
    for (flags, keys, row) in cases {
        let by_flags = run(&[&["top", "-", "--csv"], flags].concat(), trace);
        let rows: Vec<_> = by_flags.1.lines().skip(1).collect();
        assert!(rows.len() == 1 && rows[0].starts_with(row), "{flags:?}: {by_flags:?}");
        let link = format!("https://example.org/#v=1&url=a.json&{keys}");
        assert_eq!(run(&["top", "-", "--csv", "--link", &link], trace), by_flags);
    }
    let outline = run(&["outline", "-", "--no-times", "--search", "rows:5"], trace).1;
    assert_eq!(outline.split_whitespace().collect::<Vec<_>>(), ["#", "Thread", "step", "load"]);
    assert!(run(&["frames", "-", "--track", "none"], trace).2.contains("no track matches"));
    assert!(run(&["frames", "-", "--link", "https://example.org/"], trace).2.contains("has no #"));
}

#[test]
fn a_link_hides_its_tracks_whether_it_is_of_one_run_or_two() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let trace =
        r#"[{"ph":"X","name":"a","ts":0,"dur":9}, {"ph":"X","name":"b","tid":7,"ts":0,"dur":2}]"#;
    std::fs::write(&file, trace).unwrap();
    let path = file.path().to_str().unwrap();
    for link in ["#url=x&hidden_tracks=0:0", "#before_url=x&url=x&hidden_tracks=after%230:0"] {
        let report: Value =
            serde_json::from_str(&run(&["diff", path, path, "--json", "--link", link], b"").1)
                .unwrap();
        assert_eq!(report["time"], json!({"before": 2000, "after": 2000}), "{link}");
        assert!(
            run(&["top", path, "--csv", "--link", link], b"")
                .1
                .ends_with("\nb,sync,1,2000,2000,2000,2000,2000,false\n"),
            "{link}"
        );
    }
}
