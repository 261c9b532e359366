//! Real files against their expected answers: the fixtures always, and the corpus when it is there.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::Path;

use flamewalk_engine::Format;
use flamewalk_protocol::{Origin, Sort};
use flate2::read::MultiGzDecoder;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn reported_fixtures() {
    check_frames(&fixtures().join("reported"));
}

#[test]
fn vortex_fixtures() {
    check_trees(&fixtures().join("vortex"));
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn reported_corpus() {
    check_frames(&corpus("reported"));
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn trace_event_corpus() {
    check_totals(&corpus("trace-event"));
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn public_corpus() {
    check_totals(&corpus("public"));
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn vortex_corpus() {
    ["vortex/0.84", "vortex/0.90"].into_iter().map(corpus).for_each(|folder| check_trees(&folder));
}

fn cases(folder: &Path, answers: &str) -> impl Iterator<Item = (String, Value)> + use<> {
    let Value::Object(cases) = read_json(&folder.join(answers)) else {
        panic!("{answers} is no object")
    };
    assert!(!cases.is_empty());
    cases.into_iter()
}

fn check_frames(folder: &Path) {
    for (file, expected) in cases(folder, "expected.json") {
        let bytes = fs::read(folder.join(&file)).unwrap();
        assert_chunks_do_not_matter(&bytes, &file);
        if let Some(words) = expected["error"].as_str() {
            assert!(refusal(&bytes).contains(words), "{file}");
            continue;
        }
        let client = open(&bytes);
        assert_eq!(!client.warnings().is_empty(), expected["warns"], "{file}");
        let mut found = frames(&client);
        check_top(&client, &found, &file);
        for frame in expected["frames"].as_array().unwrap() {
            let matches = |found: &Value| {
                (&found["name"], &found["start"], &found["duration"])
                    == (&frame["name"], &frame["start_ns"], &frame["dur_ns"])
                    && frame.get("depth").is_none_or(|depth| *depth == found["depth"])
            };
            found.remove(
                found.iter().position(matches).unwrap_or_else(|| panic!("{file} lacks {frame}")),
            );
        }
        assert_eq!(found, [] as [Value; 0], "{file}");
    }
}

fn check_totals(folder: &Path) {
    for (file, expected) in cases(folder, "expected.json") {
        let bytes = fs::read(folder.join(&file)).unwrap();
        assert_chunks_do_not_matter(&bytes, &file);
        let (summary, frames) = everything(&*bytes).unwrap();
        let counts = [
            &summary["frames"]["sync"],
            &summary["frames"]["async"],
            &summary["instants"],
            &summary["counter_samples"],
        ];
        assert_eq!(
            counts,
            ["sync_frames", "async_spans", "instants", "counter_samples"].map(|key| &expected[key]),
            "{file}"
        );

        check_top(&open(&bytes), &frames, &file);
        for top in expected["top"].as_array().unwrap() {
            let named = || {
                frames
                    .iter()
                    .filter(|frame| frame["origin"] == "sync" && frame["name"] == top["name"])
            };
            let sum = |field: &str| named().filter_map(|frame| frame[field].as_i64()).sum::<i64>();
            let mut found =
                json!({"name": top["name"], "count": named().count(), "total_ns": sum("duration")});
            // The answers give every frame self time, but the profiler's own span is no work.
            if top["name"] == "PyTorch Profiler (0)" {
                assert!(named().all(|frame| frame["self"].is_null()), "{file}");
                found["self_ns"] = top["self_ns"].clone();
            } else if top.get("self_ns").is_some() {
                found["self_ns"] = sum("self").into();
            }
            assert_eq!(found, *top, "{file}");
        }
    }
}

/// The frames agree with the expected answers, and this holds every name's totals to the frames.
fn check_top(client: &Client, frames: &[Value], file: &str) {
    let (mut expected, mut stack) = (HashMap::new(), Vec::new());
    for frame in frames {
        let name = frame["name"].as_str().unwrap();
        let (count, total, self_time) =
            expected.entry((name.to_owned(), frame["origin"] == "sync")).or_insert((0, 0, None));
        stack.truncate(frame["depth"].as_u64().unwrap() as usize);
        *count += 1;
        *total += if stack.contains(&name) { 0 } else { frame["duration"].as_i64().unwrap() };
        *self_time = frame["self"].as_i64().into_iter().chain(*self_time).reduce(|a, b| a + b);
        stack.push(name);
    }
    let found = client.top(&Scope::default(), Sort::default()).into_iter().map(|row| row.total);
    let found = found.map(|it| {
        ((it.function.name, it.function.origin == Origin::Sync), (it.count, it.total, it.self_time))
    });
    assert!(found.collect::<HashMap<_, _>>() == expected, "{file}");
}

fn vortex_text(folder: &Path, file: &str) -> String {
    fs::read_to_string(folder.join(file)).unwrap_or_else(|_| {
        let (compressed, mut text) =
            (fs::read(folder.join(format!("{file}.gz"))).unwrap(), String::new());
        MultiGzDecoder::new(&*compressed).read_to_string(&mut text).unwrap();
        text
    })
}

fn open_vortex(text: &str) -> Client {
    Client::read(text.as_bytes(), Format::find("vortex").filter(|_| text.is_empty())).unwrap()
}

fn as_vortex(client: &Client, executed_only: bool) -> String {
    let (mut query, mut text) = (Scope::default(), Vec::new());
    query.filters.executed_only = executed_only;
    client.export(ExportFormat::Vortex, &query, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn check_trees(folder: &Path) {
    for (file, expected) in cases(folder, "trees.expected.json") {
        let text = vortex_text(folder, &file);
        assert_chunks_do_not_matter(text.as_bytes(), &file);
        let client = open_vortex(&text);
        assert!(as_vortex(&client, false) == text, "{file} is not written as it was read");
        let decisions = serde_json::to_value(client.info().summary.decisions).unwrap();
        for outcome in ["applied", "declined", "no_match"] {
            assert_eq!(decisions[outcome], expected[outcome], "{file}: {outcome}");
        }

        let found = frames(&client);
        let (mut ancestors, mut parents) = (Vec::new(), HashMap::new());
        for frame in &found {
            ancestors.truncate(frame["depth"].as_u64().unwrap() as usize);
            parents.insert(frame["line"].as_u64().unwrap(), ancestors.last().copied().unwrap_or(0));
            ancestors.push(frame["line"].as_u64().unwrap());
        }
        for ((number, line), parent) in
            (1..).zip(text.lines()).zip(expected["parents"].as_array().unwrap())
        {
            match parents.get(&number) {
                Some(found) => assert_eq!(*found, *parent, "{file}:{number}"),
                None => assert!(is_fact(line), "{file}:{number} became no frame"),
            }
        }
        let unfinished = found
            .iter()
            .filter(|frame| frame["unfinished"] == true)
            .map(|frame| frame["line"].clone());
        assert_eq!(unfinished.collect::<Value>(), expected["open_at_end"], "{file}");
        assert!(client.warnings().iter().all(|warning| warning.kind == "unfinished"), "{file}");

        if let Some(name) = file.strip_suffix(".attempts.txt") {
            let executed = vortex_text(folder, &format!("{name}.executed.txt"));
            assert!(
                as_vortex(&client, true) == executed,
                "{file} is not written as {name}.executed.txt"
            );
            let printed = frames(&open_vortex(&executed));
            let derived = frames_with(&client, |query| query.filters.executed_only = true);
            let fields = ["name", "depth", "start", "duration", "outcome"];
            assert!(
                columns(&derived, &fields) == columns(&printed, &fields),
                "{file} at executed-only"
            );
        }
    }
}

fn is_fact(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    let closes = ["done", "return", "Done", "pop_frame", "done_check", "execute", "optimize_ctx"]
        .contains(&words[0]);
    let restates = line.contains(" applied input=") || words[1].starts_with("vortex.");
    closes || restates || words[1] == "none"
}
