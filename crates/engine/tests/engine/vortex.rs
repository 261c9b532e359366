//! What the lines of a Vortex trace become.

use std::fs;

use flamewalk_engine::Format;
use serde_json::json;

use crate::support::*;

fn fixture(name: &str) -> String {
    fs::read_to_string(fixtures().join(format!("vortex/{name}.txt"))).unwrap()
}

#[test]
fn frames_are_a_step_wide_plus_their_children() {
    let frames = frames(&open(fixture("stack-kernel.executed")));
    let expected = "execute_until execute 0 11, iter execute 1 8, ExecuteSlot execute 2 7, iter execute 3 2, \
        slice over runend kernel 4 1, iter execute 5 4, optimize optimize 6 2, TrivialFilterRule rule 7 1, \
        filter over runend kernel 8 1, iter execute 9 1, iter execute 10 1";
    assert_eq!(columns(&frames, &["name", "kind", "start", "duration"]), expected);
    assert!(frames.iter().all(|frame| frame["self"] == 1));
}

#[test]
fn closing_and_bookkeeping_lines_become_facts() {
    let frames = frames(&open(fixture("stack-kernel.attempts")));
    let args = |path: &str| &frames.iter().find(|frame| frame["path"] == path).unwrap()["args"];
    let (runend, primitive) = ("vortex.runend(i32, len=25)", "vortex.primitive(i32, len=25)");
    let whole = json!({"target": "AnyCanonical", "root": "vortex.filter(i32, len=25)", "output": primitive});
    assert_eq!(*args("execute_until"), whole);
    let facts = [
        "done_check target=false canonical=false".to_owned(),
        format!("child_execute_parent none current={runend}"),
        format!("execute encoding={runend}"),
    ];
    let iter = json!({"number": 3, "current": runend, "builder_active": false, "facts": facts, "output": primitive});
    assert_eq!(*args("execute_until/iter[1]"), iter);
}

#[test]
fn odd_labels_and_field_names_are_split_in_the_right_places() {
    for resolution in ["attempts", "executed"] {
        let mut frames = frames(&open(fixture(&format!("odd-rule-labels.{resolution}"))));
        frames.retain(|frame| frame["outcome"] == "applied");
        let expected = r#"MinLen { min_len: 4, note: "a -> b: {c}" }, Gate { min_len: 4, note: "p -> q slot=9 output=z" }, filter over primitive"#;
        assert_eq!(columns(&frames, &["name"]), expected);
    }
    let root = r#"vortex.filter({unit price (usd=i32, a -> b=i32, x, len=3) child=y=utf8, }{ output==i32, größe \"日本\"\n=i32?}, len=6)"#;
    assert_eq!(frames(&open(fixture("odd-field-names.executed")))[0]["args"]["root"], root);
}

#[test]
fn pasted_tests_and_snapshots_read_like_the_trace() {
    let text = fixture("recursive.executed");
    let indented: String = text.lines().map(|line| format!("        {line}\n")).collect();
    let fields = ["path", "start", "duration", "args"];
    for (pasted, first_line) in [
        (format!("\n\n{indented}\n"), 3),
        (indented.replace('\n', "\r").replace(' ', "\u{a0}"), 1),
        (
            format!(
                "    insta::assert_snapshot!(traced.trace.to_string(), @r#\"\n{indented}    \"#);\n"
            ),
            2,
        ),
        (
            format!(
                "---\nsource: src/tests.rs\nexpression: traced.trace.to_string()\n---\n{text}\n"
            ),
            5,
        ),
    ] {
        let client = open(&pasted);
        assert_eq!(columns(&frames(&client), &fields), columns(&frames(&open(&text)), &fields));
        assert_eq!((&frames(&client)[0]["line"], &*warnings(&client)), (&json!(first_line), ""));
    }
}

#[test]
fn other_lines_are_reported() {
    let client =
        open(format!("running 1 test\n{}\n  spill bytes=3", fixture("recursive.executed")));
    assert_eq!(
        (&*warnings(&client), &*client.warnings()[0].first),
        ("2 unknown-line", "first at line 1")
    );

    let forced = Client::read(&b"\n[1, 2]"[..], Format::find("vortex"));
    assert!(
        forced
            .err()
            .unwrap()
            .to_string()
            .starts_with(r#"line 2: "[1, 2]" is no line of a Vortex trace"#)
    );
}

#[test]
fn an_empty_text_is_a_run_that_changed_nothing_only_if_asked() {
    let summary = Client::read(&b""[..], Format::find("vortex")).unwrap().info().summary;
    assert_eq!((summary.frames.sync, summary.end, summary.warnings.len()), (0, 0, 0));
}
