//! `flamewalk plan`, and `decisions` and `diff` on what optimizers print.

use serde_json::json;

use crate::{columns, corpus, json_lines, run};

const PLAN: &str = "../../web/static/examples/postgres-plan.txt";
const RULES: [&str; 2] =
    ["plans/datafusion-verbose.txt.gz", "plans/datafusion-verbose.after.txt.gz"];

#[test]
fn plan_has_the_documented_fields() {
    let rows = json_lines(&["plan", "--json", "--sort", "self", PLAN]);
    assert_eq!(
        columns(
            &rows[..1],
            &[
                "name", "path", "self", "total", "rows", "estimate", "loops", "removed", "buffers",
                "io", "findings"
            ]
        ),
        r#"Sort query/execution/Sort 136880000 173615000 126778 120434 1 null 2521 14822000 ["spilled 9.8 MB to disk"]"#
    );
    assert!(run(&["plan", PLAN], b"").1.contains("! 20× more rows than estimated: 676, not 34\n"));
    let (code, _, err) = run(&["plan", "compilers/gcc.log"], b"");
    assert!(code == 2 && err.contains("flamewalk outline"), "{err}");
}

#[test]
fn decisions_print_diffs_and_the_origin_of_each_line() {
    let dump = "compilers/print-changed.txt.gz";
    let diff = run(
        &["decisions", dump, "--diff", "--function", "twice", "--only", "InstCombinePass"],
        b"",
    )
    .1;
    assert!(diff.contains("-   %r = mul i32 %x, 2\n+   %r = shl i32 %x, 1\n"), "{diff}");
    let line =
        json!({"subject": "twice", "text": "  %r = shl i32 %x, 1", "rule": "InstCombinePass"});
    assert!(json_lines(&["decisions", dump, "--blame", "--json"]).contains(&line));
}

#[test]
fn the_decisions_of_one_file_are_in_line_order() {
    let args =
        ["decisions", "compilers/gcc.log", "--json", "--file", "loops.c", "--outcome", "declined"];
    assert_eq!(columns(&json_lines(&args), &["location"]), "loops.c:9:21, loops.c:10:14");
}

#[test]
fn the_gate_names_the_first_rule_that_differs() {
    let (code, out, _) = run(&["diff", RULES[0], RULES[1], "--fail-on", "lost", "--json"], b"");
    let report: serde_json::Value = serde_json::from_str(&out).unwrap();
    let expected = json!({
        "rule": "FilterPushdown(Post)", "subject": "physical plan", "changed": {"before": true, "after": false}, "inputs_differ": false,
    });
    assert_eq!((code, &report["divergence"]), (1, &expected));
    assert_eq!(run(&["diff", RULES[0], RULES[0], "--fail-on", "lost"], b"").0, 0);
}

#[test]
#[ignore = "needs the corpus"]
fn the_gate_works_on_what_rustc_prints() {
    let [before, after] =
        ["before", "after"].map(|it| corpus(&format!("llvm/text/rustc.{it}.txt")));
    assert_eq!(run(&["diff", &before, &after, "--fail-on", "lost"], b"").0, 1);
    assert_eq!(run(&["diff", &after, &after, "--fail-on", "lost"], b"").0, 0);
}

#[test]
fn a_loop_that_rustc_no_longer_vectorizes_is_lost() {
    let (code, out, _) = run(
        &[
            "diff",
            "compilers/rustc.before.log.gz",
            "compilers/rustc.after.log.gz",
            "--fail-on",
            "lost",
        ],
        b"",
    );
    assert!(
        code == 1 && out.contains("applied → declined: call instruction cannot be vectorized"),
        "{out}"
    );
}
