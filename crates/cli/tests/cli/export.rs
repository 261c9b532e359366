//! `flamewalk export`, and where its output goes.

use super::*;

#[test]
fn an_export_says_what_its_format_cannot_hold() {
    let trace = br#"[{"ph":"X","ts":0,"dur":5},{"ph":"i","ts":1},{"ph":"b","ts":1,"id":1},{"ph":"e","ts":2,"id":1}]"#;
    let warned = |target| run(&["export", "-", "--as", target], trace).2;
    assert_eq!(
        ["trace-event", "speedscope", "folded"].map(warned),
        [
            "",
            "warning: 1 instant is not exported\n",
            "warning: 1 instant is not exported\nwarning: 1 async span is not exported\n"
        ]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_private_file_stays_private_and_a_full_disk_is_an_error() {
    use std::os::unix::fs::PermissionsExt;
    let private = tempfile::NamedTempFile::new().unwrap();
    for target in ["trace-event", "speedscope", "folded", "parquet"] {
        let export = |to| run(&["export", TIES, "--as", target, "-o", to], b"");
        assert_eq!(export(private.path().to_str().unwrap()).0, 0);
        assert_eq!(private.path().metadata().unwrap().permissions().mode() & 0o777, 0o600);
        let (code, _, err) = export("/dev/full");
        assert!(code == 2 && err.contains("cannot write /dev/full: No space left"), "{err}");
    }
}

#[test]
fn export_cuts_a_piece_and_a_failure_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let piece = folder.path().join("piece.json");
    let piece = piece.to_str().unwrap();
    let export = |file| {
        run(
            &[
                "export",
                file,
                "--as",
                "trace-event",
                "--from",
                "13us",
                "--min-duration",
                "10us",
                "-o",
                piece,
            ],
            b"",
        )
        .0
    };
    assert_eq!((export(TIES), export("reported/unquoted-keys.json")), (0, 2));
    let frames = json_lines(&["frames", "--json", piece]);
    assert_eq!(frames.iter().map(|frame| &frame["start"]).collect::<Vec<_>>(), [5000, 17_000]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn parquet_has_a_row_for_each_frame_of_each_file() {
    use parquet::file::reader::SerializedFileReader;
    use parquet::record::RowAccessor;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("frames.parquet");
    assert_eq!(
        run(&["export", TIES, KERNEL[0], "--as", "parquet", "-o", path.to_str().unwrap()], b"").0,
        0
    );
    let rows: Vec<_> =
        SerializedFileReader::try_from(&*path).unwrap().into_iter().map(Result::unwrap).collect();
    let frames = [TIES, KERNEL[0]]
        .map(|file| json_lines(&["frames", "--json", file]).into_iter().map(move |it| (file, it)));
    let frames: Vec<_> = frames.into_iter().flatten().collect();
    assert_eq!(rows.len(), frames.len());
    for (row, (file, frame)) in rows.iter().zip(frames) {
        let text = |at| json!(row.get_string(at).ok());
        assert_eq!(
            json!([
                text(0),
                text(5),
                row.get_long(8).unwrap(),
                row.get_long(10).unwrap(),
                text(14)
            ]),
            json!([file, frame["path"], frame["start"], frame["duration"], frame["outcome"]])
        );
    }
}
