//! Ninja's log, alone and with the time traces of its compiles.

use flamewalk_engine::Files;
use serde_json::json;

use crate::support::*;

/// When the last build of each test started, in milliseconds since 1970.
const NOW: i64 = 1_800_000_000_123;

/// Each step is its start, its end, its outputs, and how long ago its build started.
fn log(version: u32, steps: &[(i64, i64, &str, i64)]) -> String {
    let mut text = format!("# ninja log v{version}\n");
    for (hash, &(start, end, outputs, age)) in steps.iter().enumerate() {
        let file_time = (NOW - age + if version == 5 { end } else { start }) * 1_000_000;
        text.extend(
            outputs
                .split(',')
                .map(|output| format!("{start}\t{end}\t{file_time}\t{output}\t{hash:x}\n")),
        );
    }
    text
}

#[test]
fn steps_are_packed_into_lanes_and_one_with_several_outputs_is_one_frame() {
    let text = log(
        7,
        &[
            (0, 10, "a b.h,a.c", 0),
            (10, 10, "stamp", 0),
            (10, 30, "c.o", 0),
            (2, 40, "d.o", 0),
            (40, 45, "app", 0),
        ],
    );
    let frames = frames(&open(&text));
    assert_eq!(
        columns(&frames, &["track", "name", "depth", "duration"]),
        "lane:1 a b.h 0 10000000, lane:1 stamp 0 0, lane:1 c.o 0 20000000, lane:1 app 0 5000000, lane:2 d.o 0 38000000"
    );
    assert_eq!(frames[0]["args"], json!({"outputs": ["a b.h", "a.c"]}));
    assert_saving_does_not_matter(&text);
    assert_eq!(everything(text.replace('\t', "    ").as_bytes()), everything(text.as_bytes()));
}

#[test]
fn only_the_last_build_is_read() {
    const OLD: i64 = 600_000;
    for (why, steps, expected) in [
        (
            "times start again",
            &[(0, 500, "a", OLD), (500, 900, "app", OLD), (0, 400, "a", 0), (400, 800, "app", 0)][..],
            "a, app",
        ),
        ("the same output, slower", &[(0, 500, "a", 900), (0, 700, "a", 0)], "a"),
        (
            "other outputs, slower",
            &[
                (0, 300, "a", OLD),
                (300, 400, "lib", OLD),
                (2, 5000, "b", 0),
                (5000, 5100, "app", 0),
            ],
            "b, app",
        ),
        (
            "a first step keeps an old file",
            &[(0, 300, "stamp", OLD), (301, 900, "a", 0)],
            "stamp, a",
        ),
        (
            "a later step copies an old file",
            &[(0, 300, "a", 0), (300, 310, "copy", OLD), (310, 900, "b", 0)],
            "a, copy, b",
        ),
        (
            "compacted",
            &[
                (600, 700, "app", 0),
                (0, 900, "x", OLD),
                (300, 600, "b", 0),
                (900, 950, "y", OLD),
                (0, 300, "a", 0),
            ],
            "a, b, app",
        ),
        (
            "compacted in the order in which the outputs were first built",
            &[
                (0, 100, "w", OLD),
                (0, 200, "a", 0),
                (100, 300, "x", OLD),
                (300, 400, "y", OLD),
                (400, 500, "z", OLD),
                (200, 250, "app", 0),
            ],
            "a, app",
        ),
    ] {
        for version in 5..=7 {
            assert_eq!(
                columns(&frames(&open(log(version, steps))), &["name"]),
                expected,
                "{why}, v{version}"
            );
        }
    }
}

#[test]
fn what_is_no_log_of_a_build_is_named() {
    assert!(
        refusal("# ninja log v4\n1\t2\t3\ta\tcc a.c\n").contains("version \"4\" of Ninja's log")
    );
    assert!(refusal("# ninja log v7\n").contains("lists no step"));
    assert_eq!(warnings(&open(log(6, &[(0, 5, "a", 0)]) + "5\t9\t18")), "1 unknown-line");
}

/// A time trace that starts this many milliseconds into the build, and includes one header.
fn compile(start: i64, millis: i64) -> String {
    let header = |phase, ts| json!({"ph": phase, "name": "Source", "cat": "Source", "id": 0, "ts": ts, "pid": 7, "tid": 7, "args": {"detail": "a.h"}});
    let all = json!({"ph": "X", "name": "ExecuteCompiler", "ts": 0, "dur": millis * 1000, "pid": 7, "tid": 7});
    json!({"traceEvents": [header("b", 100), header("e", 900), all], "beginningOfTime": (NOW + start) * 1000}).to_string()
}

#[test]
fn each_compile_goes_inside_its_own_step_at_its_own_time() {
    let steps = [
        (0, 100, "x/a.cpp.o", 0),
        (0, 200, "y/a.cpp.o", 0),
        (200, 205, "cached.o", 0),
        (205, 300, "z/b.o", 0),
    ];
    let mut files = Files::default();
    for (name, text) in [
        ("out/y/a.cpp.json.gz", compile(30, 150)),
        ("out/.ninja_log", log(6, &steps)),
        ("out/x/a.cpp.json", compile(-5000, 90)),
        ("out/cached.json", compile(-9000, 80)),
        ("b.json", compile(210, 50)),
    ] {
        files.add(name, flamewalk_engine::read(text.as_bytes(), None).unwrap()).unwrap();
    }
    let client = Client::new(files.open().unwrap());
    let headers = frames_with(&client, |it| it.search.text = "Source".to_owned());
    assert_eq!(
        columns(&headers, &["file", "path", "offset"]),
        r"out/x/a.cpp.json x\/a.cpp.o/ExecuteCompiler/Source 100000, b.json z\/b.o/ExecuteCompiler/Source 210100000, out/y/a.cpp.json.gz y\/a.cpp.o/ExecuteCompiler/Source 30100000"
    );
    assert!(
        client.warnings()[0].message.contains(
            "out/cached.json). It could not be read as a trace: it is longer than its step"
        )
    );
}
