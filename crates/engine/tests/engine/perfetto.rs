//! Perfetto's protobuf traces.

use std::fs;
use std::io::Write;

use flamewalk_shapes::PERFETTO;
use flate2::write::ZlibEncoder;
use serde_json::json;

use crate::support::*;

fn features() -> Vec<u8> {
    fs::read(fixtures().join("perfetto/features.pftrace")).unwrap()
}

#[test]
fn clocks_interned_data_annotations_counters_and_flows() {
    let engine = open(features());
    let (frames, summary) = (frames(&engine), engine.opened().summary);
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
    assert_eq!(warnings(&engine), "1 undrawn, 1 lost-state");
    let mut exported = Vec::new();
    engine.export_trace_event(&Default::default(), &mut exported).unwrap();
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
    let bytes = PERFETTO.to_vec(8000);
    let whole = open(&bytes);
    assert_eq!((whole.opened().summary.frames.sync, &*warnings(&whole)), (8000, ""));
    assert!(warnings(&open(&bytes[..bytes.len() - 3])).contains("1 damaged"));
}

#[test]
fn real_traces_agree_with_perfetto() {
    let Some(folder) = corpus("other") else { return };
    for path in files_in(&folder, ".pftrace.gz") {
        let expected =
            &read_json(&folder.join("expected.json"))[path.file_name().unwrap().to_str().unwrap()];
        let engine = open(fs::read(&path).unwrap());
        let (frames, summary) = (frames(&engine), engine.opened().summary);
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
