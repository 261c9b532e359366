//! An export opens as the frames that were selected.

use std::fs;

use fastrand::Rng;
use flamewalk_protocol::SelectTarget;
use flamewalk_tracegen::SHAPES;
use serde_json::{Value, json};

use crate::support::*;

fn exported(client: &Client, change: impl FnOnce(&mut Scope)) -> Client {
    let (mut query, mut text) = (Scope::default(), Vec::new());
    change(&mut query);
    client.export(ExportFormat::TraceEvent, &query, &mut text).unwrap();
    serde_json::from_slice::<serde_json::Value>(&text).expect("strict JSON");
    open(text)
}

fn assert_round_trips(bytes: &[u8], why: &str) {
    let original = open(bytes);
    let copy = exported(&original, |_| {});
    let sorted = |client: &Client| {
        let mut finished = frames(client);
        // These run to the end of the trace, which events that are not exported may have set.
        finished.retain(|frame| frame["unfinished"] == false);
        let fields = ["track", "origin", "path", "start", "duration", "self", "category", "args"];
        let mut rows: Vec<_> = finished.chunks(1).map(|frame| columns(frame, &fields)).collect();
        rows.sort();
        let summary = client.info().summary;
        let mut tracks: Vec<_> = client
            .layout()
            .tracks
            .into_iter()
            .map(|track| (track.id, track.name, track.marks))
            .collect();
        tracks.sort();
        (rows, tracks, summary.frames, summary.instants, summary.counter_samples, summary.flows)
    };
    assert!(sorted(&copy) == sorted(&original), "{why}");
}

#[test]
fn whole_traces_round_trip() {
    let fixtures = [
        "python-json-dump.json",
        "reported/async-local-ids.json",
        "reported/truncated-object.json",
        "reported/overlap-partial.json",
        "reported/begin-end-ties.json",
        "kineto/gpu-annotation.json",
        "profiles/v8-chunks.json",
        "profiles/py-spy-pipeline.folded.gz",
    ]
    .map(|file| fixtures().join(file));
    let corpus = corpus_if_present("trace-event")
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap());
    for path in corpus.map(|entry| entry.unwrap().path()).chain(fixtures) {
        if !path.ends_with("README.md") && !path.ends_with("expected.json") {
            assert_round_trips(&fs::read(&path).unwrap(), &path.to_string_lossy());
        }
    }
}

#[test]
fn a_piece_has_just_the_frames_that_were_asked_for() {
    let client = open(SHAPES[0].to_vec(20_000));
    let narrow = |query: &mut Scope| {
        (query.range, query.filters.min_duration) = (Some((2_000_000, 9_000_000)), 5000)
    };
    let (piece, expected) = (frames(&exported(&client, narrow)), frames_with(&client, narrow));
    assert!((500..10_000).contains(&piece.len()), "{}", piece.len());
    let fields = ["track", "name", "depth", "start", "duration", "args"];
    assert!(columns(&piece, &fields) == columns(&expected, &fields));
}

#[test]
fn steps_stay_steps_and_decisions_stay_decisions() {
    let original = open(fs::read(fixtures().join("vortex/stack-kernel.attempts.txt")).unwrap());
    let copy = exported(&original, |_| {});
    assert_eq!(copy.unit(), original.unit());
    let fields = ["path", "start", "duration", "kind", "outcome"];
    for executed_only in [false, true] {
        let [copy, original] = [&copy, &original]
            .map(|client| frames_with(client, |query| query.filters.executed_only = executed_only));
        assert_eq!(columns(&copy, &fields), columns(&original, &fields));
    }
}

#[test]
fn the_frozen_version_1_export_opens() {
    let client = open(fs::read(fixtures().join("exports/trace-event-v1.json")).unwrap());
    let frames = frames_with(&client, |query| query.filters.executed_only = true);
    assert!(!client.unit().is_time());
    assert_eq!(
        columns(&frames[2..], &["kind", "outcome", "start"]),
        "rule applied 2, rule applied 3"
    );
}

#[test]
fn each_export_holds_every_total() {
    for file in [
        "python-json-dump.json",
        "profiles/node-http.cpuprofile.gz",
        "profiles/otlp-checkout.json.gz",
        "plans/postgres-15-cte.json.gz",
        "vortex/recursive.attempts.txt",
    ] {
        let (original, mut evented, mut folded) = (fixture(file), Vec::new(), Vec::new());
        original.export(ExportFormat::Speedscope, &Scope::default(), &mut evented).unwrap();
        original.export(ExportFormat::Folded, &Scope::default(), &mut folded).unwrap();
        let sorted = |client: &Client| {
            let mut rows: Vec<_> = frames(client)
                .chunks(1)
                .map(|it| columns(it, &["name", "depth", "duration", "self"]))
                .collect();
            rows.sort();
            rows
        };
        assert_eq!(sorted(&open(evented)), sorted(&original), "{file}");
        assert_eq!(sorted(&exported(&original, |_| {})), sorted(&original), "{file}");
        let (before, after) = (frames(&original), frames(&open(folded)));
        for name in before
            .iter()
            .map(|it| it["name"].as_str().unwrap())
            .collect::<std::collections::HashSet<_>>()
        {
            assert_eq!(totals(&after, name)[1..], totals(&before, name)[1..], "{name} in {file}");
        }
    }
}

#[test]
fn a_file_from_a_newer_version_says_so() {
    let file = |version| {
        format!(
            r#"[{{"ph":"M","name":"flamewalk","args":{{"version":{version}}}}},{{"ph":"X","ts":0,"dur":1}}]"#
        )
    };
    assert_eq!([1, 2].map(|version| warnings(&open(file(version)))), ["", "1 newer-version"]);
}

#[test]
fn empty_frames_keep_their_place() {
    for seed in 0..2000 {
        let (mut rng, mut events, mut time, mut depth) = (Rng::with_seed(seed), Vec::new(), 0, 0);
        while events.len() < 16 || depth > 0 {
            let begins = depth == 0 || events.len() < 16 && rng.bool();
            (time, depth) =
                (time + i64::from(rng.u8(..3) == 0), depth + if begins { 1 } else { -1 });
            events.push(match begins {
                true => json!({"ph": "B", "ts": time, "name": rng.choice(["a", "b"])}),
                false => json!({"ph": "E", "ts": time}),
            });
        }
        assert_round_trips(Value::from(events).to_string().as_bytes(), &format!("seed {seed}"));
    }
}

/// Each frame's track, path and arrows.
fn flows_by_frame(mut client: Client) -> Vec<String> {
    let all_frames = frames(&client);
    let about = |frame: &Value| {
        let [track, path] = ["track", "path"].map(|key| frame[key].as_str().unwrap().to_owned());
        let details =
            select(&mut client, SelectTarget::Frame { track: track.clone(), path: path.clone() })
                .unwrap();
        let ends = details.flows.iter().map(|it| (it.is_cause, &it.name, it.here, it.there));
        format!("{track} {path} {:?}", Vec::from_iter(ends))
    };
    let mut rows: Vec<String> = all_frames.iter().map(about).collect();
    rows.sort();
    rows
}

#[test]
fn async_tracks_and_flows_come_back_as_they_were() {
    for file in
        ["kineto/graph-launch.json", "perfetto/features.pftrace", "profiles/otlp-checkout.json.gz"]
    {
        let original = fixture(file);
        let copy = exported(&original, |_| {});
        let tracks =
            |client: &Client| Vec::from_iter(client.layout().tracks.into_iter().map(|it| it.name));
        assert_eq!(tracks(&copy), tracks(&original), "{file}");
        assert!(
            original.info().summary.flows > 0
                && warnings(&copy).trim_end_matches("1 unfinished").is_empty(),
            "{file}"
        );
        assert_eq!(flows_by_frame(copy), flows_by_frame(original), "{file}");
    }
}

#[test]
fn a_part_keeps_the_flows_within_it() {
    let part = exported(&fixture("kineto/graph-launch.json"), |query| {
        query.filters.transforms = hiding("relu")
    });
    assert_eq!((part.info().summary.flows, warnings(&part)), (2, String::new()));
}

#[test]
fn a_whole_trace_keeps_its_metadata_and_a_part_only_what_analysis_needs() {
    let client = open(
        r#"{"distributedInfo": {"rank": 3}, "traceEvents": [{"ph":"X","ts":0,"dur":1}], "host_name": "lab"}"#,
    );
    let members = |from| {
        let (mut query, mut text) = (Scope::default(), Vec::new());
        query.range = Option::map(from, |from| (from, i64::MAX));
        client.export(ExportFormat::TraceEvent, &query, &mut text).unwrap();
        let export: Value = serde_json::from_slice(&text).unwrap();
        (export["distributedInfo"]["rank"].as_i64(), export["host_name"].clone())
    };
    assert_eq!([None, Some(0)].map(members), [(Some(3), json!("lab")), (Some(3), Value::Null)]);
}
