//! The text before and after a rule: its diff, the origin of each line, and where two runs part.

use flamewalk_protocol::{Code, Details, JobRequest, JobResult, LineKind, SelectTarget, TextView};
use serde_json::json;

use crate::support::*;

fn next_change(client: &mut Client) -> Box<Details> {
    select(client, SelectTarget::Rewrite { forwards: true, scope: Default::default() }).unwrap()
}

fn text(client: &mut Client, of: Option<&Details>, view: TextView) -> Vec<String> {
    let request = JobRequest::Rewrite(of.map(|it| it.hover_info.handle), view);
    let JobResult::Rewrite(Code { lines, .. }) = run_job(client, Scope::default(), request) else {
        panic!()
    };
    let mark = |kind: LineKind| ["# ", "", "+", "-", "@"][kind as usize];
    let origin = |link: Option<flamewalk_protocol::FrameLink>| {
        link.map(|it| format!(" <{}>", it.name)).unwrap_or_default()
    };
    lines
        .into_iter()
        .map(|it| format!("{}{}{}", mark(it.kind), it.text.trim(), origin(it.origin)))
        .collect()
}

/// Each step is a rule and the text after it.
fn run(steps: &[(&'static str, &'static str)]) -> Client {
    let mut before = "scan\nsort";
    let mut frame = |(at, &(name, after)): (i64, &(&'static str, &'static str))| {
        let outcome = if before == after { "no-match" } else { "applied" };
        let args = json!({"kind": "rule", "outcome": outcome, "before": std::mem::replace(&mut before, after), "after": after});
        (name, 10 * at, 5, args)
    };
    events(&Vec::from_iter((0..).zip(steps).map(&mut frame)))
}

const STEPS: [(&str, &str); 4] = [
    ("add_filter", "scan\nfilter\nsort"),
    ("idle", "scan\nfilter\nsort"),
    ("top_k", "scan\nfilter\ntop"),
    ("add_limit", "scan\nfilter\ntop\nlimit"),
];

#[test]
fn stepping_visits_the_rules_that_changed_something() {
    let mut client = run(&STEPS);
    assert_eq!(next_change(&mut client).hover_info.function.name, "add_filter");
    let top_k = next_change(&mut client);
    assert_eq!(
        text(&mut client, Some(&top_k), TextView::Diff),
        ["scan", "filter", "-sort", "+top"]
    );
    assert_eq!(text(&mut client, Some(&top_k), TextView::Before), ["scan", "filter", "sort"]);
    assert_eq!(
        text(&mut client, Some(&top_k), TextView::After),
        ["scan", "filter <add_filter>", "top <top_k>"]
    );
    assert_eq!(
        text(&mut client, None, TextView::After),
        ["scan", "filter <add_filter>", "top <top_k>", "limit <add_limit>"]
    );
}

#[test]
fn a_comparison_names_the_first_rule_whose_result_differs() {
    let divergence = |steps: &[(&'static str, &'static str)]| {
        let mut pair =
            Client::beside([run(&STEPS), run(steps)].map(|it| (String::new(), it))).unwrap();
        let JobResult::DiffSummary(summary) =
            run_job(&mut pair, Scope::default(), JobRequest::Compare)
        else {
            panic!()
        };
        summary.divergence.map(|it| (it.rule, it.frames.map(|frame| frame.is_some())))
    };
    assert_eq!(divergence(&STEPS), None);
    let [first, idle, ..] = STEPS;
    let other_result =
        [first, idle, ("top_k", "scan\nfilter\nheap"), ("add_limit", "scan\nfilter\nheap\nlimit")];
    assert_eq!(divergence(&other_result), Some(("top_k".to_owned(), [true, true])));
    let no_match = [first, idle, ("top_k", first.1), ("add_limit", "scan\nfilter\nsort\nlimit")];
    assert_eq!(divergence(&no_match), Some(("top_k".to_owned(), [true, false])));
}

#[test]
fn datafusion_has_a_decision_for_each_row_of_a_rule() {
    let (name, mut client) =
        ("plans/datafusion-verbose.txt.gz", fixture("plans/datafusion-verbose.txt.gz"));
    let rows = Vec::from_iter(
        unpacked_text(name).lines().filter(|it| it.contains("_plan after ")).map(str::to_owned),
    );
    let outcomes = rows
        .iter()
        .map(|it| if it.contains("SAME TEXT AS ABOVE") { "no-match" } else { "applied" });
    assert_eq!(columns(&decisions(&client), &["outcome"]), Vec::from_iter(outcomes).join(", "));
    let last = text(&mut client, None, TextView::After);
    assert!(
        last.contains(&"Inner Join: c.id = o.customer <extract_equijoin_predicate>".to_owned()),
        "{last:?}"
    );
}

#[test]
fn both_kinds_of_ir_dump_give_the_same_changes() {
    for name in ["print-changed", "print-after-all"] {
        let mut client = fixture(&format!("compilers/{name}.txt.gz"));
        let change = std::iter::repeat_with(|| next_change(&mut client))
            .take(5)
            .find(|it| it.hover_info.function.name == "InstCombinePass")
            .unwrap();
        let mut diff = text(&mut client, Some(&change), TextView::Diff);
        diff.retain(|it| it.starts_with(['+', '-', '#']));
        assert!(!text(&mut client, None, TextView::After).concat().contains("lcssa"), "{name}");
        assert_eq!(diff, ["# twice", "-%r = mul i32 %x, 2", "+%r = shl i32 %x, 1"], "{name}");
        assert!(
            text(&mut client, None, TextView::After)
                .contains(&"%t = xor i32 %s, %r.i <InlinerPass>".to_owned()),
            "{name}"
        );
    }
}

#[test]
fn an_export_keeps_the_texts() {
    let (mut client, mut exported) = (fixture("plans/datafusion-verbose.txt.gz"), Vec::new());
    client.export(ExportFormat::TraceEvent, &Scope::default(), &mut exported).unwrap();
    let [own, again] = [&mut client, &mut open(exported)].map(|client| {
        let change = next_change(client);
        Vec::from_iter(
            text(client, Some(&change), TextView::Diff)
                .into_iter()
                .filter(|it| it.starts_with(['+', '-'])),
        )
    });
    assert!(!own.is_empty());
    assert_eq!(own, again);
}

#[test]
fn a_vortex_rule_has_its_array_before_and_after() {
    let mut client = fixture("vortex/odd-rule-labels.attempts.txt");
    // The first rule gave an array that prints as its input does.
    let [_, change] = [(); 2].map(|()| next_change(&mut client));
    assert_eq!(
        text(&mut client, Some(&change), TextView::Diff),
        ["-vortex.filter(i32, len=8)", "+vortex.primitive(i32, len=8)"]
    );
}

#[test]
#[ignore = "needs the corpus"]
fn the_rules_that_changed_the_plan_are_those_that_datafusion_printed() {
    let folder = corpus("datafusion");
    let expected = &read_json(&folder.join("expected.json"))["explain-verbose.txt.gz"];
    let mut all = decisions(&open(unpacked(&folder.join("explain-verbose.txt.gz"))));
    assert_eq!(all.len(), expected["rule_rows"]);
    all.retain(|it| it["outcome"] == "applied");
    let rules = expected["rules_that_changed_the_plan"].as_array().unwrap().iter();
    let rules =
        Vec::from_iter(rules.map(|it| it.as_str().unwrap().split_once(" after ").unwrap().1));
    assert_eq!(columns(&all, &["name"]), rules.join(", "));
}
