//! Perfetto's protobuf traces.

use std::fs;
use std::io::Write;

use flamewalk_protocol::SelectTarget;
use flamewalk_tracegen::Shape;
use flate2::write::ZlibEncoder;
use serde_json::json;

use crate::support::*;

fn features() -> Vec<u8> {
    fs::read(fixtures().join("perfetto/features.pftrace")).unwrap()
}

#[test]
fn clocks_interned_data_annotations_counters_and_flows() {
    let client = open(features());
    let (frames, summary) = (frames(&client), client.info().summary);
    assert_eq!(
        columns(&frames, &["track", "name", "start", "duration", "kind", "outcome", "reason"]),
        "10:11 plan 1001000 8000 optimize null null, 10:11 fold 1003000 0 other declined not constant, \
         10/async:io read 1020000 5000 other null null"
    );
    assert_eq!(
        frames[0]["args"],
        json!({"rows": -3, "node": "scan \"t\"", "shape": {"dims": [2, 0.5]}})
    );
    assert_eq!((summary.instants, summary.counter_samples, summary.flows), (1, 2, 1));
    assert_eq!(warnings(&client), "1 undrawn, 1 lost-state");
    let mut exported = Vec::new();
    client.export(ExportFormat::TraceEvent, &Default::default(), &mut exported).unwrap();
    assert!(
        String::from_utf8(exported).unwrap().contains(":5120"),
        "an incremental counter, in its unit"
    );
    assert_chunks_do_not_matter(&features(), "features");
}

#[test]
fn compressed_packets_read_as_the_plain_ones() {
    let delimited = |key: &[u8], content: &[u8]| {
        [key, &[content.len() as u8 | 0x80, (content.len() >> 7) as u8], content].concat()
    };
    let mut deflater = ZlibEncoder::new(Vec::new(), Default::default());
    deflater.write_all(&features()).unwrap();
    let packed = open(delimited(&[0x0a], &delimited(&[0x92, 0x03], &deflater.finish().unwrap())));
    assert_eq!(frames(&packed), frames(&open(features())));
}

#[test]
fn a_long_trace_has_every_slice_and_a_cut_one_says_so() {
    let bytes = Shape::by_name("perfetto").unwrap().to_vec(8000);
    let whole = open(&bytes);
    assert_eq!((whole.info().summary.frames.sync, &*warnings(&whole)), (8000, ""));
    assert!(warnings(&open(&bytes[..bytes.len() - 3])).contains("1 damaged"));
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn real_traces_agree_with_perfetto() {
    let folder = corpus("other");
    for path in files_in(&folder, ".pftrace.gz") {
        let expected =
            &read_json(&folder.join("expected.json"))[path.file_name().unwrap().to_str().unwrap()];
        let client = open(fs::read(&path).unwrap());
        let (frames, summary) = (frames(&client), client.info().summary);
        assert_eq!(summary.frames.sync + summary.frames.r#async, expected["slice_begins"]);
        assert_eq!(
            summary.frames.sync + summary.frames.r#async + summary.instants,
            expected["perfetto_slices"]
        );
        assert_eq!(
            frames.iter().filter(|it| it["unfinished"] == true).count(),
            expected["perfetto_unfinished"]
        );
        for row in expected["top"].as_array().unwrap() {
            let own = || frames.iter().filter(|it| it["name"] == row["name"]);
            let total: i64 = own().map(|it| it["duration"].as_i64().unwrap()).sum();
            assert_eq!(
                json!({"name": row["name"], "count": own().count(), "total_ns": total}),
                *row
            );
        }
    }
}

#[test]
fn a_length_beyond_the_limit_ends_the_trace_there() {
    let damaged = [&features(), &b"\x0a\xff\xff\xff\xff\x07"[..]].concat();
    let endless =
        std::io::Read::chain(&*damaged, std::io::Read::take(std::io::repeat(1), 257 << 20));
    assert_eq!(everything(endless).unwrap().1, frames(&open(features())));
}

/// Of a trace whose `.textproto` source is beside it.
fn sketch(name: &str) -> String {
    let client = fixture(&format!("perfetto/{name}.pftrace"));
    columns(&frames(&client), &["track", "path", "start", "duration"])
}

fn arrows(name: &str) -> String {
    let (mut client, mut arrows) = (fixture(&format!("perfetto/{name}.pftrace")), Vec::new());
    for frame in frames(&client) {
        let [track, path] = ["track", "path"].map(|key| frame[key].as_str().unwrap().to_owned());
        let flows =
            select(&mut client, SelectTarget::Frame { track, path: path.clone() }).unwrap().flows;
        arrows.extend(
            flows.iter().filter(|it| !it.is_cause).map(|it| format!("{path} > {}", it.name)),
        );
    }
    assert_eq!(warnings(&client), "");
    arrows.join(", ")
}

#[test]
fn a_timestamp_is_converted_by_the_last_snapshot_before_it() {
    assert_eq!(sketch("two-snapshots"), "1:1 outer 1000 500, 1:1 outer/inner 1100 100");
    assert_eq!(sketch("clock-chain"), "1:1 early 4950 1040, 1:1 late 9000 500");
    assert_eq!(sketch("primary-clock"), "1:1 a 1100 200");
}

#[test]
fn a_descriptor_may_come_after_its_events() {
    assert_eq!(sketch("late-descriptor"), "1:1 a 100 100, 1:1 b 300 100");
    assert_eq!(fixture("perfetto/late-descriptor.pftrace").info().summary.counter_samples, 0);
    assert_eq!(
        sketch("late-ancestors"),
        "7:8 old 5000 2000, 7/async:io read 1000 1000, 7/async:net send 3000 1000"
    );
}

#[test]
fn legacy_and_typed_flows_join_and_a_terminated_id_starts_anew() {
    assert_eq!(arrows("legacy-flow"), "post > run");
    assert_eq!(
        arrows("flows"),
        "post > relay, relay > run1, relay > run2, ask1 > answer1, ask2 > answer2"
    );
}

#[test]
fn an_interned_string_cannot_expand_without_limit() {
    let field = |number: u8, bytes: &[u8]| {
        let (mut out, mut length) = (vec![number << 3 | 2], bytes.len());
        while length >= 0x80 {
            out.push(length as u8 | 0x80);
            length >>= 7;
        }
        [&out[..], &[length as u8], bytes].concat()
    };
    let name = [&[0x08, 1][..], &field(2, &vec![b'x'; 1 << 20])].concat();
    let interned = field(1, &[&[0x50, 1][..], &field(12, &field(2, &name))].concat());
    // At time 5 on sequence 1, an instant with the name whose id is 1.
    let instant = field(1, &[&[0x40, 5, 0x50, 1][..], &field(11, &[0x48, 3, 0x50, 1])].concat());
    let read = |count| {
        let bytes = [interned.clone(), instant.repeat(count)].concat();
        flamewalk_engine::read(&*bytes, flamewalk_engine::Format::find("perfetto")).map(drop)
    };
    assert!(read(10).is_ok());
    assert!(matches!(read(300), Err(flamewalk_engine::ReadError::ExpandsTooMuch)));
}
