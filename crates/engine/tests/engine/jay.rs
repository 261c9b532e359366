//! libjay's explain text.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn under(frames: &[Value], path: &str) -> Vec<Value> {
    frames.iter().filter(|it| it["path"].as_str().unwrap().starts_with(path)).cloned().collect()
}

fn statuses(frames: &[Value]) -> String {
    let status = |it: &Value| Some(format!("{} {}", it["line"], it["args"]["status"].as_str()?));
    frames.iter().filter_map(status).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_kernel_has_its_inputs_as_children_and_its_fallback_adds_no_width() {
    let frames = under(&frames(&fixture("jay/pair-overflow.after.txt")), "program/sentence 4");
    let kernel = "fused kernel (2 ops: + *; +/ absorbed; block 8192)";
    assert_eq!(
        columns(&frames, &["depth", "name", "duration"]),
        format!("1 sentence 4 5, 2 assign n 4, 3 {kernel} 3, 4 const 1 1, 4 {{qty}} 1")
    );
    assert_eq!(
        columns(&frames[2..3], &["outcome", "reason"]),
        "declined an integer step left 64-bit range"
    );
    assert_eq!(
        frames[2]["key"],
        json!({"sentence": "n =. +/ {qty} * {qty} + 1", "kernel": kernel})
    );
    assert!(frames[2]["args"]["falls back to"].as_str().unwrap().starts_with("monad +/\n  reduce"));
    assert_eq!(
        frames[4]["args"],
        json!({"role": "in 1", "result": "4 $ integer", "shape": [4], "type": "integer", "elements": 4})
    );
}

#[test]
fn a_failed_run_says_where_it_stopped_and_drops_the_false_result() {
    let client = fixture("jay/run-error.txt");
    let frames = frames(&client);
    assert_eq!(
        statuses(&frames),
        "38 failed, 39 failed, 40 failed, 61 not reached, 63 not reached, 65 not reached, 67 not reached, 69 not reached"
    );
    let failed = under(&frames, "program/sentence 3");
    assert_eq!(failed[2]["args"]["result"], Value::Null);
    assert_eq!(failed.last().unwrap()["name"], "the run stopped here");
    assert_eq!(warnings(&client), "1 stopped");
}

#[test]
fn only_the_quoted_line_tells_that_a_kernel_at_the_root_failed() {
    let kernel = "  fused kernel (1 op: +; block 8192)  → scalar integer  [kernel declined: x]";
    let text = |quoted| {
        format!(
            "source:\n\nsentence 1  |  a + b\n{kernel}\n\nsentence 2  |  c + d\n{kernel}\n\nsentence 3  |  e\n  name e\n\n\
            the run stopped here:\nlength error: no\n  {quoted}\n  ^"
        )
    };
    assert_eq!(statuses(&frames(&open(text("c + d")))), "6 failed, 7 failed, 10 not reached");
    assert_eq!(statuses(&frames(&open(text("e")))), "9 failed, 10 failed");
}

#[test]
fn a_branch_not_taken_is_not_reached_but_structure_only_has_no_verdicts() {
    let branch = under(&frames(&fixture("jay/apl-top-level-loop.txt")), "program/sentence 3");
    assert_eq!(branch[0]["args"]["text"], ":If s<0\n1+{x}×{x}\n:Else\n2+{x}×{x}\n:EndIf");
    let arms: Vec<_> =
        branch.iter().filter(|it| it["depth"] == 3).map(|it| it["args"].clone()).collect();
    assert_eq!(columns(&arms, &["role", "status"]), "test 1 null, body 1 not reached, else null");
    assert_eq!(statuses(&frames(&fixture("jay/structure-only.txt"))), "1 structure only");
}

#[test]
fn text_that_looks_like_syntax_stays_text() {
    let awkward = frames(&fixture("jay/awkward-text.txt"));
    let constants: Vec<_> = awkward.iter().filter(|it| it["depth"] == 3).take(4).cloned().collect();
    assert_eq!(columns(&constants, &["name"]), "const 8 $ character, const   [x], const, const y:");
    assert_eq!(under(&awkward, "program/sentence 7")[0]["args"]["text"], "7 | {x}  |  {x} + 1");

    let definition = under(&frames(&fixture("jay/multiline-header.txt")), "program/sentence 2");
    assert_eq!(definition[0]["args"]["text"], "inc =. {{\n  t =. y + 1\n\n  t * 2\n}}");
    assert_eq!(columns(&definition, &["name"]), "sentence 2, verb definition inc = {{ ... }}");

    let decoy = "source:\n\nsentence 1  |  f\n\nsentence 9  |  no\n  const 1\n\nsentence 2  |  g\n  const 2";
    assert_eq!(
        columns(&frames(&open(decoy)), &["name"]),
        "program, sentence 1, const 1, sentence 2, const 2"
    );
}

#[test]
fn a_device_is_a_second_decision() {
    let text = |tag| {
        format!(
            "source:\n\nsentence 1  |  a\n  fused kernel (1 op: +)  → 2 3 $ float, column-major  [{tag}]"
        )
    };
    let decided = |tag| columns(&decisions(&open(text(tag))), &["outcome", "reason"]);
    assert_eq!(decided("kernel ran; device: gpu"), "applied null, applied null");
    assert_eq!(
        decided("kernel ran; device: cpu (too small; 6 items)"),
        "applied null, declined too small; 6 items"
    );
}

#[test]
fn lost_or_unsupported_lines_are_counted() {
    assert_eq!(columns(&frames(&open("source:")), &["name"]), "program");
    let text = "$ run\nsource:\n\nsentence 1  |  a\n  name a\nnoise\n\nsentence 3  |  c\n  name c\n\nsentence 4  |  d";
    assert_eq!(warnings(&open(text)), "2 unknown-line, 2 cut-short");
    assert_saving_does_not_matter(&fixture_text("jay/multiline-header.txt"));
}

#[test]
#[ignore = "needs ../shared/corpus"]
fn corpus_kernels_agree_with_their_tags() {
    let corpus = corpus("jay");
    for path in ["0.2.1", "0.4.99"].iter().flat_map(|it| files_in(&corpus.join(it), ".txt")) {
        let text = fs::read_to_string(&path).unwrap();
        let (client, count) = (open(&text), |words| text.matches(words).count() as u64);
        let made = client.info().summary.decisions;
        assert_eq!(
            (made.applied, made.declined),
            (count("[kernel ran]") + count("the fusion pass rewrote"), count("[kernel declined: ")),
            "{path:?}"
        );
        assert_eq!(
            warnings(&client),
            if count("the run stopped") > 0 { "1 stopped" } else { "" },
            "{path:?}"
        );
        let results = frames(&client).iter().filter(|it| it["args"]["result"].is_string()).count();
        let stated = text
            .lines()
            .filter(|it| it.starts_with("  ") && it.contains("  → ") && !it.ends_with('\''));
        assert_eq!(results as u64 + count("the run stopped"), stated.count() as u64, "{path:?}");
    }
}
