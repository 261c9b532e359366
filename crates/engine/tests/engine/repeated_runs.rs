//! Names and decisions over repeated runs, and the calls of a name in one run a side.

use flamewalk_engine::diff::RepeatedRuns;
use flamewalk_protocol::Timed;
use serde_json::{Value, json};

use crate::statistics::normal;
use crate::support::*;

/// Frames one after another, each as its name, its length in µs and its arguments.
fn run(frames: Vec<(String, f64, Value)>) -> Client {
    let mut end = 0;
    let timed = frames.iter().map(|(name, length, args)| {
        end += *length as i64;
        (&**name, end - *length as i64, *length as i64, args.clone())
    });
    events(&Vec::from_iter(timed))
}

/// The JSON for ten runs a side. `make` takes the side and the run's number.
fn compare(mut make: impl FnMut(usize, usize) -> Vec<(String, f64, Value)>) -> Value {
    let (mut repeated, mut first) = (RepeatedRuns::new(Timed::default(), Some(10)), Vec::new());
    for (side, number) in (0..20).map(|at| (at / 10, at % 10)) {
        let client = run(make(side, number));
        repeated.add(side, "run", &client.scoped(&Scope::default())).unwrap();
        first.extend((number == 0).then(|| (String::new(), client)));
    }
    let pair = Client::beside(first.try_into().ok().unwrap()).unwrap().scoped(&Scope::default());
    serde_json::to_value(repeated.finish(Some(&pair), false)).unwrap()
}

fn list<'a>(report: &'a Value, key: &str) -> &'a [Value] {
    report[key].as_array().unwrap()
}

#[test]
fn of_many_noisy_names_only_the_changed_are_listed_by_the_time_that_they_explain() {
    let (mut random, mut false_reports) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..20 {
        let report = compare(|side, _| {
            let factor = |name| match name {
                7 => [1.0, 2.0][side],
                8 => [10.0, 14.0][side],
                _ => 1.0,
            };
            Vec::from_iter((0..100).map(|name| {
                (
                    format!("f{name}"),
                    1e4 * factor(name) * (0.08 * normal(&mut random)).exp(),
                    json!({}),
                )
            }))
        });
        assert_eq!(
            columns(&list(&report, "names")[..2], &["name", "verdict", "runs"]),
            "f8 slower [10,10], f7 slower [10,10]"
        );
        assert_eq!(list(&report, "stacks")[0]["stack"], json!(["f8"]));
        false_reports += usize::from(list(&report, "names").len() > 2);
    }
    assert!(false_reports <= 2, "{false_reports}");
}

#[test]
fn counters_are_folded_and_a_new_name_has_no_percentage() {
    let report = compare(|side, number| {
        let step = (
            format!("Step#{}", 10 * side + number),
            [1000.0, 2000.0][side] + number as f64,
            json!({}),
        );
        [step]
            .into_iter()
            .chain((side == 1).then(|| ("extra".to_owned(), 500.0, json!({}))))
            .collect()
    });
    assert_eq!(columns(list(&report, "names"), &["name", "cause"]), "Step#* null, extra new");
    assert_eq!(
        columns(&list(&report, "names")[1..], &["change_percent", "interval", "verdict"]),
        "null null slower"
    );
}

#[test]
fn a_decision_that_varies_within_a_side_is_unstable_and_not_lost() {
    let report = compare(|side, number| {
        let rule = |name: &str, is_applied: bool| {
            (
                name.to_owned(),
                10.0,
                json!({"kind": "rule", "outcome": if is_applied { "applied" } else { "declined" }}),
            )
        };
        let mut frames = vec![
            rule("steady", true),
            rule("lost", side == 0),
            rule("flaky", side == 0 || number % 2 == 1),
            rule("rare", number != 5),
        ];
        frames.extend((0..=number % 3).map(|_| rule("busy", side == 0)));
        frames.extend((0..[100 + number % 2, 1][side]).map(|_| rule("fell", true)));
        frames
    });
    let mut lines = Vec::from_iter(list(&report, "decisions").iter().map(|it| {
        format!("{} {} {}", it["key"]["key"], it["change"], it["lost"]).replace('"', "")
    }));
    lines.sort();
    assert_eq!(
        lines,
        [
            "busy regressed true",
            "fell removed true",
            "flaky unstable false",
            "lost regressed true",
            "rare unstable false"
        ]
    );
    assert_eq!(report["unchanged"], 1);
    let flaky = list(&report, "decisions").iter().find(|it| it["key"]["key"] == "flaky").unwrap();
    assert_eq!(flaky["after"]["applied_by_run"], json!([0, 1, 0, 1, 0, 1, 0, 1, 0, 1]));
}

#[test]
fn with_one_run_a_side_a_name_is_judged_by_the_spread_of_its_calls() {
    let mut random = fastrand::Rng::with_seed(2);
    let runs = [1.0, 2.0].map(|factor| {
        let mut frames = vec![("once".to_owned(), 1e3 * factor, json!({}))];
        for (name, _) in (0..200).flat_map(|name| (0..20).map(move |call| (name, call))) {
            let length = 1e3
                * if name == 0 { 3.0 * factor * factor } else { 1.0 }
                * (0.5 * normal(&mut random)).exp();
            frames.push((format!("f{name}"), length, json!({})));
        }
        (String::new(), run(frames))
    });
    let report = Client::beside(runs).unwrap().compare(&Scope::default(), false, None);
    let (listed, unlisted) = report.moved_names();
    let causes =
        listed.iter().map(|it| format!("{} {}", it.it.function.name, it.it.cause().unwrap()));
    assert_eq!(Vec::from_iter(causes), ["f0 slower per call", "once too few calls to tell"]);
    assert_eq!(unlisted.unwrap(), "199 names moved no more than their calls vary.");
}
