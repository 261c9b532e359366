//! Files as users really save them.

use std::fs;

use crate::support::*;

fn samples() -> [String; 2] {
    ["reported/begin-end-ties.json", "vortex/odd-field-names.executed.txt"]
        .map(|file| fs::read_to_string(fixtures().join(file)).unwrap())
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_trace() {
    for text in samples() {
        let (head, tail) = text.as_bytes().split_at(text.len() / 2);
        let indented: String = text.lines().map(|line| format!("\t    {line}  \n")).collect();
        for (how, bytes) in [
            ("CRLF", text.replace('\n', "\r\n").into_bytes()),
            ("BOM", format!("\u{feff}{text}").into_bytes()),
            ("UTF-16 LE", utf16(&text, u16::to_le_bytes)),
            ("UTF-16 BE", utf16(&text, u16::to_be_bytes)),
            ("indented", indented.into_bytes()),
            ("gzip", gzip(text.as_bytes())),
            ("two gzip members", [gzip(head), gzip(tail)].concat()),
            ("gzipped UTF-16", gzip(&utf16(&text, u16::to_le_bytes))),
        ] {
            assert_eq!(everything(&*bytes), everything(text.as_bytes()), "{how}");
            assert_chunks_do_not_matter(&bytes, how);
        }
    }
}

#[test]
fn a_cut_archive_gives_what_it_has() {
    let events: String =
        (0..5000).map(|at| format!(r#"{{"ph":"X","name":"f","ts":{at},"dur":1}},"#)).collect();
    let archive = gzip(format!("[{events}]").as_bytes());
    let client = open(&archive[..archive.len() / 2]);
    assert!((1500..3500).contains(&client.info().summary.frames.sync));
    assert!(warnings(&client).contains("1 cut-archive"));
}

#[test]
fn padding_after_an_archive_is_only_a_warning() {
    for padding in [vec![0; 512], vec![b'\n'], vec![0x1f; 512]] {
        let client = open([gzip(samples()[0].as_bytes()), padding].concat());
        assert_eq!((frames(&client).len(), &*warnings(&client)), (5, "1 trailing-bytes"));
    }
}

#[test]
fn refusals_name_the_cause_and_the_place() {
    let mut corrupt = gzip(samples()[0].as_bytes());

    let bomb = [gzip(b"[{}"), gzip(&vec![b' '; 1 << 20]).repeat(300)].concat();
    let checksum = corrupt.len() - 8;
    corrupt[checksum] ^= 1;
    let cases: [(&[u8], &str); 13] = [
        (b"\x7fELF\x02\x01\0\0", "the file is binary"),
        (br#"[{"ph": "M"}, {"ph": "X"}]"#, "byte 14: this event has no usable time"),
        (&bomb, "expands by more than the limit of 200 times"),
        (b"", "the file is empty"),
        (b" \r\n\n", "the file is empty"),
        (b"\n\nname,ts\n1,2", r#"line 3 starts with "name,ts", which is no format"#),
        (&corrupt, "the compressed data is damaged"),
        (
            b"{\n  traceEvents: []}",
            r#"line 2, byte 4: expected a key in double quotes, found "traceEvents: []}""#,
        ),
        (b"[\n{'ph': 'X'}]", "line 2, byte 3: expected a key in double quotes"),
        (br#"{"traceEvents": []}"#, "line 1: the JSON that starts here holds no trace events"),
        (br#"[{"ph": "X", "na"#, "line 1, byte 16: the file ends before its first whole event"),
        (br#"[{"Plan": 1}]"#, "line 1, byte 1: this event is of an unknown phase"),
        (br#"[{"ph": "B", "ts": 1760000000000000000}]"#, "`ts` must be in microseconds"),
    ];
    for (bytes, expected) in cases {
        assert!(refusal(bytes).contains(expected), "{}", refusal(bytes));
    }
}
