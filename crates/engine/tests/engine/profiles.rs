//! Sampled profiles, and spans.

use std::collections::BTreeMap;
use std::fs;

use flamewalk_engine::{Files, ReadOptions};
use serde_json::{Value, json};

use crate::support::*;

pub(crate) const SHAPE: [&str; 3] = ["path", "start", "duration"];

pub(crate) fn sketch(text: impl AsRef<[u8]>) -> String {
    columns(&frames(&open(text)), &SHAPE)
}

pub(crate) fn open_weighed(text: impl AsRef<[u8]>, sample_type: &str) -> Client {
    let read_options =
        ReadOptions { sample_type: Some(sample_type.to_owned()), ..ReadOptions::default() };
    let mut files = Files::default();
    files.add("", flamewalk_engine::read_with(text.as_ref(), read_options).unwrap()).unwrap();
    Client::new(files.open().unwrap())
}

/// The unit, and each name that has any self time, as `ns: a 5, b 2`.
pub(crate) fn self_totals(client: &Client) -> String {
    let (frames, mut sums) = (frames(client), BTreeMap::<_, i64>::new());
    for frame in frames.iter().filter(|frame| frame["self"] != 0) {
        *sums.entry(frame["name"].as_str().unwrap()).or_default() +=
            frame["self"].as_i64().unwrap();
    }
    let rows = Vec::from_iter(sums.iter().map(|(name, sum)| format!("{name} {sum}")));
    format!("{}: {}", client.unit().symbol(), rows.join(", "))
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn inputs_modelled_on_public_reports_give_their_stated_answers() {
    let folder = corpus("misread");
    let kinds = ["perf-", "firefox-weight", "gecko-", "v8-", "pprof-", "speedscope-", "folded-"];
    let expected = read_json(&folder.join("expected.json"));
    let cases = expected.as_object().unwrap().iter();
    for (file, case) in cases.filter(|(file, _)| kinds.iter().any(|it| file.starts_with(it))) {
        let bytes = fs::read(folder.join(file)).unwrap();
        if let Some(word) = case["refused_naming"].as_str() {
            assert!(refusal(&bytes).contains(word), "{file}");
        }
        let Some(rows) = case["top"].as_object() else { continue };
        let client = open(bytes);
        let frames = frames(&client);
        for (name, row) in rows {
            for (key, found) in ["count", "total", "self"].into_iter().zip(totals(&frames, name)) {
                assert!(
                    row.get(key).is_none_or(|it| it == found),
                    "{file}: {key} of {name} is {found}"
                );
            }
        }
        let is_listed = |frame: &Value| rows.contains_key(frame["name"].as_str().unwrap());
        assert!(case["others_allowed"] == true || frames.iter().all(is_listed), "{file}");
        assert_eq!(warnings(&client), "", "{file}");
    }
}

/// The frames as a plain count of the file's samples sees them: anonymous functions have one name,
/// and garbage collection has no callers.
fn as_in_the_file(mut frames: Vec<Value>) -> Vec<Value> {
    let mut callers: Vec<usize> = Vec::new();
    for at in 0..frames.len() {
        callers.truncate(frames[at]["depth"].as_u64().unwrap() as usize);
        let name = frames[at]["name"].as_str().unwrap();
        if name == "(garbage collector)" {
            let duration = frames[at]["duration"].as_i64().unwrap();
            for &caller in &callers {
                frames[caller]["duration"] =
                    json!(frames[caller]["duration"].as_i64().unwrap() - duration);
            }
        } else if name.starts_with("(anonymous ") {
            frames[at]["name"] = json!("(anonymous)");
        }
        callers.push(at);
    }
    frames
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn samples_by_name_are_as_counted_from_the_files() {
    let folder = corpus("other");
    for (file, sample_type) in [
        ("node-http.cpuprofile.gz", Some("samples")),
        ("pprof-node-fib.pb.gz", Some("sample")),
        ("py-spy-pipeline.speedscope.json.gz", Some("samples")),
        ("py-spy-pipeline.folded.gz", None),
    ] {
        let (expected, path) = (&read_json(&folder.join("expected.json"))[file], folder.join(file));
        let frames = frames(
            &sample_type
                .map_or_else(|| open(fs::read(&path).unwrap()), |it| open_by(&path, it).unwrap()),
        );
        let frames = as_in_the_file(frames);
        assert_eq!(
            frames.iter().map(|it| it["self"].as_i64().unwrap()).sum::<i64>(),
            expected["samples"],
            "{file}"
        );
        for row in expected["top"].as_array().unwrap() {
            let [_, total, own] = totals(&frames, row["name"].as_str().unwrap());
            assert_eq!(
                json!({"name": row["name"], "total_samples": total, "self_samples": own}),
                *row,
                "{file}"
            );
        }
    }
}

#[test]
fn pprof_has_a_choice_of_sample_type() {
    let path = fixtures().join("profiles/pprof-node-fib.pb.gz");
    let fib = |client: &Client| (client.unit().is_time(), totals(&frames(client), "fib")[1]);
    assert_eq!(fib(&open(fs::read(&path).unwrap())), (true, 24_000_000));
    assert_eq!(fib(&open_by(&path, "sample").unwrap()), (false, 12));
    assert!(open_by(&path, "heap").err().unwrap().contains("It has wall, sample"));
}

/// A pprof profile of the types `a` and `b`, with one sample at the address 1.
fn pprof(values: [u8; 2]) -> Vec<u8> {
    let types = b"\x0a\x02\x08\x01\x0a\x02\x08\x02";
    let sample = [0x12, 6, 0x08, 1, 0x10, values[0], 0x10, values[1]];
    [types, &sample[..], b"\x22\x04\x08\x01\x18\x01", b"\x32\x00\x32\x01a\x32\x01b"].concat()
}

#[test]
fn pprof_opens_with_its_last_type_that_has_any_values() {
    assert_eq!(self_totals(&open(pprof([3, 5]))), "samples: 0x1 5");
    assert_eq!(self_totals(&open(pprof([3, 0]))), "samples: 0x1 3");
}

#[test]
fn pprof_files_that_cannot_be_read_are_named() {
    assert!(refusal(pprof([3, 5]).repeat(2)).contains("concatenated"));
    for legacy in [
        &b"heap profile: 1: 64 [1: 64] @ heap/1048576\n1: 64 [1: 64] @ 0x401010\n"[..],
        b"goroutine profile: total 1\n1 @ 0x401010\n",
        b"--- mutex:\ncycles/second=1000\n",
        [0_u64, 3, 0, 10_000, 0].map(u64::to_le_bytes).as_flattened(),
    ] {
        assert!(refusal(legacy).contains("pprof -proto"), "{}", refusal(legacy));
    }
}

#[test]
fn speedscope_numbers_may_be_quoted() {
    let text = r#"{"shared": {"frames": [{"name": "a"}]}, "profiles": [{"unit": "nanoseconds", "startValue": "0",
        "endValue": "9", "events": [{"type": "O", "frame": 0, "at": "2"}]}]}"#;
    assert_eq!(sketch(text), "a 2 7");
    assert!(refusal(text.replace('9', "x")).contains(r#""x" is not a number"#));
}

#[test]
fn stack_frames_and_samples_beside_the_events() {
    let text = r#"{"traceEvents": [], "samples": [{"sf": 2, "ts": "1", "pid": 1, "tid": 1}, {"sf": 9, "ts": 2, "pid": 1, "tid": 1},
        {"sf": "1", "ts": 3, "pid": 1, "tid": 1}, {"sf": 1, "ts": 4, "pid": 1, "tid": 1}],
        "stackFrames": {"1": {"name": "a"}, "2": {"name": "b", "parent": 1}}}"#;
    assert_eq!(
        (&*sketch(text), &*warnings(&open(text))),
        ("a 1000 4500, a/b 1000 2000", "1 bad-sample")
    );
}

#[test]
fn speedscope_events_and_their_faults() {
    let file = |events: &str| {
        let event = |it: &str| json!({"type": &it[..1], "frame": it[1..2].parse::<u8>().unwrap(), "at": it[3..].parse::<f64>().unwrap()});
        let profile = json!({"type": "evented", "unit": "milliseconds", "endValue": 9, "events": Vec::from_iter(events.split(' ').map(event))});
        json!({"shared": {"frames": [{"name": "a"}, {"name": "b"}]}, "profiles": [profile]})
            .to_string()
    };
    assert_eq!(sketch(file("O0@1 O1@1.5 C1@2 C0@3")), "a 1000000 2000000, a/b 1500000 500000");
    assert_eq!(warnings(&open(file("O0@1"))), "1 unfinished");
    assert_eq!(warnings(&open(file("O0@1 O1@2 C0@3 C1@4"))), "2 out-of-order");
    assert!(refusal(file("O5@1")).contains("event 1 of Profile 1: it has no such frame"));
    assert!(refusal(r#"{"shared": {"frames": []}, "profiles": []}"#).contains("no profiles"));
}

#[test]
fn otlp_spans_keep_their_times_though_they_overlap() {
    let frames = frames(&fixture("profiles/otlp-checkout.json.gz"));
    assert_eq!((frames.len(), totals(&frames, "POST /checkout")[1]), (56, 558_019_791));
    assert_eq!(totals(&frames, "SELECT stock")[..2], [24, 464_149_977]);
    assert!(
        frames
            .iter()
            .all(|it| it["self"].as_i64().unwrap() >= 0 && it["args"]["trace_id"].is_string())
    );
}

#[test]
fn otlp_spans_with_the_same_times_nest_in_any_order() {
    let span = |id: u32| json!({"name": format!("s{id}"), "spanId": id.to_string(), "parentSpanId": (id - 1).to_string(), "startTimeUnixNano": 5, "endTimeUnixNano": 7});
    let request = json!({"resourceSpans": [{"scopeSpans": [{"spans": ([3, 2, 1].map(span))}]}]});
    assert_eq!(sketch(request.to_string()), "s1 5 2, s1/s2 5 2, s1/s2/s3 5 2");
}

#[test]
fn files_that_were_joined_keep_the_samples_of_each() {
    let file = |tid: u32| {
        let samples = [1, 2].map(|ts| json!({"sf": 1, "ts": ts, "pid": 1, "tid": tid}));
        json!({"traceEvents": [], "samples": samples, "stackFrames": {"1": {"name": format!("f{tid}")}}})
    };
    assert_eq!(sketch(format!("{}\n{}", file(1), file(2))), "f1 1000 2000, f2 1000 2000");
}
