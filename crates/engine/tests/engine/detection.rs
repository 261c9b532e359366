//! Each file is taken for what it is, however it is packed, or is named and refused.

use std::fs;

use flamewalk_engine::FORMATS;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

use crate::support::*;

fn zstd(bytes: &[u8]) -> Vec<u8> {
    compress_to_vec(bytes, CompressionLevel::Fastest)
}

#[test]
fn no_fixture_is_taken_for_another_format() {
    let mut seen = Vec::new();
    for (path, format) in samples_in(&fixtures()) {
        let found = format_of(&fs::read(&path).unwrap()).map(|it| it.id);
        assert_eq!(
            found,
            (!path.ends_with("unquoted-keys.json")).then_some(format),
            "{}",
            path.display()
        );
        seen.push(format);
    }
    assert!(FORMATS.iter().all(|format| seen.contains(&format.id)), "each format needs a fixture");
}

#[test]
fn every_format_reads_the_same_however_it_is_saved() {
    let mut samples = samples_in(&fixtures());
    samples.retain(|(path, _)| {
        !path.ends_with("unquoted-keys.json") && path.extension() != Some("zst".as_ref())
    });
    for format in FORMATS {
        let bytes = samples
            .iter()
            .filter(|it| it.1 == format.id)
            .map(|it| unpacked(&it.0))
            .min_by_key(Vec::len)
            .unwrap();
        let (head, tail) = bytes.split_at(bytes.len() / 2);
        assert!(
            everything(&*[zstd(head), zstd(tail)].concat()) == everything(&*bytes),
            "{}",
            format.id
        );
        if !["perfetto", "pprof", "trace-event"].contains(&format.id) {
            assert_saving_does_not_matter(str::from_utf8(&bytes).unwrap());
        }
    }
}

#[test]
fn zstd_as_its_own_program_writes_it() {
    let mut packed = fs::read(fixtures().join("profiles/begin-end-ties.json.zst")).unwrap();
    assert_eq!(
        everything(&*packed),
        everything(fixture_text("reported/begin-end-ties.json").as_bytes())
    );
    assert_chunks_do_not_matter(&packed, "zstd");
    *packed.last_mut().unwrap() ^= 1;
    assert!(refusal(&packed).contains("its checksum is wrong"), "{}", refusal(&packed));
}

#[test]
fn a_cut_zstd_stream_gives_what_it_has() {
    let packed = zstd(&flamewalk_tracegen::SHAPES[0].to_vec(20_000));
    let client = open(&packed[..packed.len() / 2]);
    assert!(
        client.info().summary.frames.sync > 3000 && warnings(&client).contains("1 cut-archive")
    );
}

#[test]
fn a_known_kind_that_is_not_read_is_named_with_the_way_out() {
    let cases: [(&[u8], &str, &str); 6] = [
        (b"PERFILE2h\0\0\0", "`perf.data`", "perf script"),
        (b"FLR\0\0\x02\0\x01", "Java Flight Recorder", "jfrconv"),
        (b"RMRK\x01\x08\0\0", "bitstream", "bitstream2yaml"),
        (
            b"Weight\tSelf Weight\t\tSymbol Name\n1.00 ms 100%\t0 s\t \tmain 1\n",
            "Instruments",
            "samply",
        ),
        (b"\xdc\xdfJSLB\x01\0", "Firefox profile", "profile.json.gz"),
        (b"\xfd7zXZ\0\0", "xz", "Unpack"),
    ];
    for (bytes, kind, advice) in cases {
        assert!(
            refusal(bytes).contains(kind) && refusal(bytes).contains(advice),
            "{}",
            refusal(bytes)
        );
    }
}

#[test]
fn a_key_of_another_format_counts_only_in_its_own_place() {
    let stray = r#""note": {"ph": "X", "traceEvents": [], "timeDeltas": [], "resourceSpans": [], "extra_info": {}},"#;
    for name in [
        "profiles/gecko.json",
        "profiles/samply.json",
        "profiles/py-spy-pipeline.speedscope.json.gz",
    ] {
        let text = String::from_utf8(unpacked(&fixtures().join(name))).unwrap();
        let padding = format!(r#""markers": "{}","#, "m".repeat(300_000));
        for members in [stray, &padding] {
            let changed = text.replacen('{', &format!("{{{members}"), 1);
            assert!(everything(changed.as_bytes()) == everything(text.as_bytes()), "{name}");
        }
    }
}

#[test]
fn a_prompt_above_json_changes_nothing_but_a_warning() {
    for name in ["reported/begin-end-ties.json", "profiles/gecko.json"] {
        let pasted = open(format!("[me@lab run]$ cat trace.json\n{}", fixture_text(name)));
        assert_eq!(frames(&pasted), frames(&fixture(name)), "{name}");
        assert!(warnings(&pasted).contains("1 unknown-line"), "{name}");
    }
}

#[test]
fn the_rest_of_a_cut_event_is_not_taken_for_a_prompt() {
    let tail = "\"ts\": 0, \"dur\": 9},\n{\"ph\": \"X\", \"ts\": 9, \"dur\": 1}\n]";
    assert!(refusal(tail).starts_with("line 1 starts with"), "{}", refusal(tail));
}

#[test]
fn text_that_is_no_trace_is_called_what_it_is() {
    for (text, kind) in [
        ("shape: (1, 2)\n┌───┬───┐\n│ a ┆ b │\n└───┴───┘\n", "Polars"),
        ("┌───┬───┐\n│ a │ b │\n└───┴───┘\n", "no format that flamewalk knows"),
    ] {
        assert!(refusal(text).contains(kind), "{}", refusal(text));
    }
}

#[test]
fn each_generated_file_is_read_as_its_format_with_no_warning() {
    for (shape, _) in flamewalk_tracegen::FORMATS {
        let summary = open(shape.to_vec(2000)).info().summary;
        assert_eq!((&*summary.format, summary.warnings), (shape.name, Vec::new()));
        assert!(summary.frames.total() > 100, "{}", shape.name);
    }
}
