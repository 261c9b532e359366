//! Several files on one timeline, and archives.

use std::fs;
use std::io::{Cursor, Read};

use flamewalk_engine::{Files, read};
use flamewalk_formats::Archive;
use flamewalk_protocol::Alignment;

use crate::support::*;

fn join(texts: &[&str]) -> Result<Client, String> {
    let mut files = Files::default();
    for (name, text) in ["a.json", "b.json"].into_iter().zip(texts) {
        files.add(name, read(text.as_bytes(), None).unwrap()).unwrap();
    }
    files.open().map(Client::new).map_err(|error| error.to_string())
}

const FIELDS: [&str; 5] = ["file", "track", "name", "start", "offset"];

#[test]
fn files_are_aligned_by_either_kind_of_clock_or_by_their_starts() {
    let pytorch = r#"{"baseTimeNanoseconds": 1790000000000000001, "traceEvents": [{"ph":"X","name":"step","ts":5,"dur":1}]}"#;
    let clang = r#"{"traceEvents": [{"ph":"X","name":"Parse","ts":2,"dur":1,"args":{"detail":"x"}}], "beginningOfTime": 1790000000000010}"#;
    let client = join(&[pytorch, clang]).unwrap();
    assert_eq!(client.layout().groups, ["a.json", "b.json"]);
    assert_eq!(
        columns(&frames(&client), &FIELDS),
        "a.json 0#0:0 step 5000 0, b.json 1#0:0 Parse 2000 6999"
    );
    assert_eq!(frames(&client)[1]["args"]["detail"], "x");

    let export = |client: &Client| {
        let mut export = Vec::new();
        client.export(ExportFormat::TraceEvent, &Scope::default(), &mut export).unwrap();
        String::from_utf8(export).unwrap()
    };
    let pieces = join(&[&export(&open(pytorch)), &export(&open(clang))]).unwrap();
    assert_eq!(columns(&frames(&pieces), &["offset"]), "0, 6999", "an export keeps its clock");
    assert_eq!(
        columns(&frames(&open(export(&client))), &["track", "offset"]),
        "0#0:0 0, 1#0:0 6999"
    );

    let aligned = frames_with(&client, |scope| scope.filters.alignment = Some(Alignment::Start));
    assert_eq!(
        columns(&frames(&client), &["offset"]),
        "0, 6999",
        "the shared database stays as it was"
    );
    assert_eq!(columns(&aligned, &["start", "offset"]), "5000 0, 2000 0");
}

#[test]
fn a_clock_is_read_however_it_is_spelled_or_else_warned_of() {
    let file = |clock: &str| {
        format!(
            r#"{{"baseTimeNanoseconds": {clock}, "traceEvents": [{{"ph":"X","ts":0,"dur":1}}]}}"#
        )
    };
    for (clock, offsets, warning) in [
        ("1790000000000000007.0", "0, 7", ""),
        (r#""1790000000000000007""#, "0, 7", ""),
        ("1.791e18", "0, 1000000000000000", ""),
        ("null", "0, 0", ""),
        ("NaN", "0, 0", "1 bad-clock"),
    ] {
        let client = join(&[&file("1790000000000000000"), &file(clock)]).unwrap();
        assert_eq!(
            (&*columns(&frames(&client), &["offset"]), &*warnings(&client)),
            (offsets, warning)
        );
        assert_chunks_do_not_matter(file(clock).as_bytes(), clock);
    }
}

#[test]
fn warnings_name_their_file_and_different_units_are_refused_by_name() {
    let (whole, cut) = (r#"[{"ph":"X","ts":5,"dur":1}]"#, r#"[{"ph":"B","name":"f","ts":5}]"#);
    assert_eq!(join(&[whole, cut]).unwrap().warnings()[0].first, "in b.json, at event 1, “f”");
    assert_eq!(warnings(&join(&[cut, cut]).unwrap()), "2 unfinished");
    let steps = fs::read_to_string(fixtures().join("vortex/recursive.executed.txt")).unwrap();
    let refusal = join(&[whole, &steps]).err().unwrap();
    assert!(refusal.contains("a.json counts time, but b.json counts steps"), "{refusal}");
}

#[test]
fn an_archive_lists_its_files_in_natural_order_and_no_damage_passes_for_content() {
    let zip = fs::read(fixtures().join("ranks/job.zip")).unwrap();
    let contents = |zip: &[u8]| -> Option<Vec<(String, Vec<u8>)>> {
        let archive = Archive::open(Cursor::new(zip), None).ok()?;
        let members = archive.members().iter().filter_map(|member| {
            let mut bytes = Vec::new();
            archive.read(member).ok()?.read_to_end(&mut bytes).ok()?;
            Some((member.name.clone(), bytes))
        });
        Some(members.collect())
    };
    let whole = contents(&zip).unwrap();
    assert!(whole.iter().map(|(name, _)| name).eq([
        "job/notes.txt",
        "job/rank2.json",
        "job/rank10.json.gz"
    ]));
    for at in 0..zip.len() {
        assert_eq!(contents(&zip[..at]), None);
        let mut damaged = zip.clone();
        damaged[at] ^= 0x55;
        for (name, bytes) in contents(&damaged).into_iter().flatten() {
            assert!(
                whole.iter().all(|(known, good)| *known != name || *good == bytes),
                "byte {at}"
            );
        }
    }
}
