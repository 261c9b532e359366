//! What a gate rests on: no loss is missed, none is invented, and time is wall time.

use flamewalk_engine::diff::Report;

use crate::support::*;

fn compare(before: Client, after: Client) -> Report {
    let both = Client::beside([("before".into(), before), ("after".into(), after)]).unwrap();
    both.compare(&Scope::default(), false, Some(0))
}

/// Each change, as `regressed lost, added`.
fn changes(before: Client, after: Client) -> String {
    let words = compare(before, after).decisions.into_iter().map(|entry| {
        format!("{}{}", entry.it.change.word(), if entry.it.is_lost { " lost" } else { "" })
    });
    Vec::from_iter(words).join(", ")
}

/// Remarks of the loop vectorizer at one place, each given by its tag and name.
fn remarks(remarks: &[(&str, &str)]) -> Client {
    let document = |(tag, name): &(&str, &str)| {
        format!(
            "--- !{tag}\nPass: loop-vectorize\nName: {name}\n\
             DebugLoc: {{ File: a.c, Line: 3, Column: 1 }}\nFunction: f\n...\n"
        )
    };
    open(remarks.iter().map(document).collect::<String>())
}

const VECTORIZED: (&str, &str) = ("Passed", "Vectorized");
const MISSED: (&str, &str) = ("Missed", "MissedDetails");

#[test]
fn one_of_two_loops_at_the_same_place_can_be_lost() {
    let [before, after] = ["llvm/twice.before.opt.yaml", "llvm/twice.after.opt.yaml"];
    assert_eq!(changes(fixture(before), fixture(after)), "regressed lost");
    assert_eq!(changes(fixture(after), fixture(before)), "improved");
    assert_eq!(changes(remarks(&[VECTORIZED; 3]), remarks(&[VECTORIZED; 2])), "removed lost");
}

#[test]
fn a_refusal_that_is_repeated_more_often_is_no_change() {
    assert_eq!(changes(remarks(&[MISSED; 2]), remarks(&[MISSED; 5])), "");
    assert_eq!(changes(remarks(&[VECTORIZED]), remarks(&[VECTORIZED, MISSED, MISSED])), "added");
}

#[test]
fn advice_is_no_optimization() {
    let [before, after] = ["llvm/advice.before.opt.yaml.gz", "llvm/advice.after.opt.yaml.gz"];
    let brief = compare(fixture(before), fixture(after)).brief;
    assert_eq!((brief.lost, brief.changes[flamewalk_protocol::Change::Improved as usize]), (0, 2));
    let mut advice = decisions(&fixture(before));
    advice.retain(|it| it["name"] == "DontUnroll");
    assert!(!advice.is_empty() && advice.iter().all(|it| it["outcome"] == "analysis"));
}

#[test]
fn a_loop_that_is_only_interleaved_is_no_longer_vectorized() {
    let interleaved = || remarks(&[("Passed", "Interleaved")]);
    assert_eq!(changes(remarks(&[VECTORIZED]), interleaved()), "regressed lost");
    assert_eq!(changes(interleaved(), remarks(&[VECTORIZED])), "improved");
}

#[test]
fn each_program_in_a_libjay_file_is_compared() {
    let [before, after] = ["jay/two-programs.before.txt", "jay/two-programs.after.txt"];
    let roots = frames_with(&fixture(before), |query| {
        query.filters.transforms =
            vec![flamewalk_protocol::Transform::OnlyNames(vec!["program".into()])]
    });
    assert_eq!(columns(&roots, &["path", "line"]), "program 1, program[1] 29");
    assert_eq!(warnings(&fixture(before)), "");
    assert_eq!(changes(fixture(before), fixture(after)), "regressed lost");
}

#[test]
fn a_label_called_source_starts_no_program() {
    let text = "source:\n  ∇f\n  source:\n  ∇\n\nsentence 1  |  ∇f\nsource:\n∇\n  verb definition f = ∇f\n";
    assert_eq!(
        columns(&frames(&open(text)), &["name"]),
        "program, sentence 1, verb definition f = ∇f"
    );
}

#[test]
fn a_libjay_file_that_is_cut_at_any_line_says_so() {
    for name in ["jay/pair-overflow.before.txt", "jay/structure-only.txt", "jay/awkward-text.txt"] {
        let text = fixture_text(name);
        let lines: Vec<&str> = text.trim_end().lines().collect();
        // An empty program is its first line alone, and a comment adds nothing to that.
        for kept in 4..lines.len() {
            let found = warnings(&open(lines[..kept].join("\n")));
            assert!(found.contains("cut-short"), "{name} after {kept} lines: {found}");
        }
        assert_eq!(warnings(&open(&text)), "", "{name}");
    }
}

fn times(before: Client, after: Client) -> Option<[i64; 2]> {
    compare(before, after).brief.times.map(|it| it.sides)
}

#[test]
fn time_is_wall_time_however_many_threads_are_busy() {
    let run = |step: i64| {
        open(format!(
            r#"[{{"ph":"X","name":"step","tid":1,"ts":0,"dur":{step}}},
                {{"ph":"X","name":"load","tid":2,"ts":10,"dur":80}},
                {{"ph":"X","name":"save","tid":2,"ts":500,"dur":10}}]"#
        ))
    };
    assert_eq!(times(run(100), run(125)), Some([110_000, 135_000]));
    let markdown = compare(run(100), run(125)).to_markdown(5);
    assert!(markdown.contains("Wall time: 110 → 135 µs (+23%)."), "{markdown}");
}

#[test]
fn a_profile_with_no_clock_keeps_its_summed_weight() {
    assert_eq!(times(open("a;b 3\na;c 4\n"), open("a;b 9\n")), Some([7, 9]));
}

#[test]
fn a_duckdb_query_counts_once() {
    let name = "plans/duckdb-2.0.1-joins-standard.json.gz";
    let profile: serde_json::Value =
        serde_json::from_slice(&unpacked(&fixtures().join(name))).unwrap();
    let stated = (profile["query"]["total_time"].as_f64().unwrap() * 1e9).round() as i64;
    assert_eq!(times(fixture(name), fixture(name)), Some([stated; 2]));
    let rows = fixture(name).top(&Scope::default(), Default::default());
    let mut spans =
        rows.iter().filter(|row| ["query", "execution"].contains(&&*row.total.function.name));
    assert!(spans.clone().count() == 2 && spans.all(|row| row.total.self_time.is_none()));
}
