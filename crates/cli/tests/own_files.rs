//! What `open` and `export` do with the user's own files.

mod servers;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use parquet::file::reader::SerializedFileReader;
use parquet::record::Field;
use serde_json::{Value, json};

use self::servers::*;

#[test]
fn open_keeps_each_version_of_a_file_that_it_has_served() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my run.json");
    fs::write(&path, "first").unwrap();
    let mut command = flamewalk(&["open", "--no-browser", path.to_str().unwrap()]);
    let mut viewer = Process(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let url = BufReader::new(viewer.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = |name: &str| format!("{}files/0/{name}", url.split('#').next().unwrap());
    let get = |name: &str| {
        let response = client().get(address(name)).send().unwrap();
        let location = response.headers()["content-location"].to_str().unwrap().to_owned();
        (response.text().unwrap(), location)
    };
    let (first, time) = (get("my%20run.json"), path.metadata().unwrap().modified().unwrap());
    assert_eq!(first.0, "first");

    fs::write(&path, "later").unwrap();
    File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    let later = get("my%20run.json");
    assert_eq!(later.0, "later");
    fs::remove_file(&path).unwrap();
    assert_eq!([get(&first.1), get(&later.1)], [first, later]);
    assert_eq!(status(client().get(address("my%20run.json?version=9"))), 410);
}

#[cfg(unix)]
#[test]
fn an_export_never_replaces_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    ["a.json", "b.json"].into_iter().for_each(|name| fs::write(at(name), TRACE).unwrap());
    std::os::unix::fs::symlink("a.json", at("soft")).unwrap();
    fs::hard_link(at("a.json"), at("hard")).unwrap();
    for (args, redirects_output) in [
        ("a.json --as folded -o a.json", false),
        ("b.json a.json --as parquet -o ./a.json", false),
        ("a.json --as trace-event -o soft", false),
        ("soft --as trace-event -o a.json", false),
        ("a.json --as speedscope -o hard", false),
        ("b.json --before a.json --as html -o a.json", false),
        ("- --as folded -o a.json", false),
        ("a.json --as folded", true),
    ] {
        let mut command = flamewalk(&["export"]);
        command.args(args.split(' ')).current_dir(&folder).stdin(File::open(at("a.json")).unwrap());
        if redirects_output {
            command.stdout(File::options().append(true).open(at("a.json")).unwrap());
        }
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{args}");
        assert!(texts(output).1.contains("is also an input"), "{args}");
        assert_eq!(fs::read_to_string(at("a.json")).unwrap(), TRACE, "{args}");
    }
    let mut other = flamewalk(&["export", "a.json", "--as", "folded", "-o", "b.json"]);
    assert!(other.current_dir(&folder).status().unwrap().success());
}

#[cfg(unix)]
#[test]
fn an_interrupted_export_leaves_the_old_file_and_no_draft() {
    use std::os::unix::process::ExitStatusExt;

    for signal in [2, 15] {
        let folder = tempfile::tempdir().unwrap();
        let output = folder.path().join("frames.parquet");
        fs::write(&output, "old").unwrap();
        let mut command =
            flamewalk(&["export", "-", "--as", "parquet", "-o", output.to_str().unwrap()]);
        let mut export = Process(command.stdin(Stdio::piped()).spawn().unwrap());
        // It waits for the rest of its input for as long as this is open.
        let mut input = export.0.stdin.take().unwrap();
        input.write_all(b"[").unwrap();
        let files = || fs::read_dir(&folder).unwrap().count();
        wait_until(|| files() == 2);
        Command::new("kill")
            .args([format!("-{signal}"), export.0.id().to_string()])
            .status()
            .unwrap();
        assert_eq!(export.0.wait().unwrap().signal(), Some(signal));
        assert_eq!((files(), fs::read_to_string(&output).unwrap()), (1, "old".to_owned()));
    }
}

fn parquet_rows(args: &[&str]) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("frames.parquet");
    let mut export = flamewalk(&["export", "--as", "parquet", "-o", path.to_str().unwrap()]);
    let output = export.args(args).output().unwrap();
    assert!(output.status.success(), "{:?}", texts(output));
    let value = |field: &Field| match field {
        Field::Str(text) => json!(text),
        Field::Long(number) => json!(number),
        Field::Bool(flag) => json!(flag),
        _ => Value::Null,
    };
    let rows = SerializedFileReader::try_from(&*path).unwrap().into_iter().map(Result::unwrap);
    rows.map(|row| row.get_column_iter().map(|(name, it)| (name.clone(), value(it))).collect())
        .collect()
}

#[test]
fn parquet_has_what_frames_prints() {
    const COLUMNS: [&str; 10] = [
        "name", "path", "start", "offset", "duration", "self", "category", "times", "pass",
        "location",
    ];
    let folder = tempfile::tempdir().unwrap();
    let [early, late, apart] = [0, 6, 500].map(|start| {
        let path = folder.path().join(format!("{start}.json"));
        let frame = |ts| json!({"ph": "X", "name": "work", "cat": "io", "ts": ts, "dur": 4});
        fs::write(&path, json!([frame(start + 10), frame(start + 15)]).to_string()).unwrap();
        path.to_str().unwrap().to_owned()
    });
    for args in [
        &[&*late, &early][..],
        &[&late, &early, "--from", "10us"],
        &[&late, &early, "--align", "start"],
        &[&late, &apart, &early],
        &[&apart, &early, "--align", "clock"],
        &["ranks/job.zip", &late],
        &["ranks/job.zip", "ranks/rank2.json"],
        &["llvm/repeated-remarks.opt.yaml", "llvm/edge.opt.yaml"],
        &["llvm/before.opt.yaml.gz", "llvm/before.time-trace.json.gz"],
        &["vortex/recursive.attempts.txt", "vortex/stack-kernel.attempts.txt", "--executed-only"],
    ] {
        let (printed, _) = texts(flamewalk(&["frames", "--json"]).args(args).output().unwrap());
        let frames: Vec<Value> =
            printed.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
        let rows = parquet_rows(args);
        assert!(!frames.is_empty() && rows.len() == frames.len(), "{args:?}");
        for (row, frame) in rows.iter().zip(&frames) {
            assert_eq!(COLUMNS.map(|it| &row[it]), COLUMNS.map(|it| &frame[it]), "{args:?}");
        }
    }
    let offsets = parquet_rows(&[&late, &early]).into_iter().map(|row| row["offset"].clone());
    assert_eq!(offsets.collect::<Vec<_>>(), [6000, 11_000, 0, 5000]);
}

#[test]
fn parquet_counts_repeated_decisions() {
    let rows = parquet_rows(&["llvm/repeated-remarks.opt.yaml"]);
    let decisions = rows.iter().filter(|row| row["outcome"] == "declined");
    let found: Vec<_> =
        decisions.map(|row| json!([row["times"], row["pass"], row["location"]])).collect();
    assert_eq!(found, [json!([4, "inline", "a.c:3:5"])]);
}
