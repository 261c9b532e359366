//! Query plans, with figures worked out by hand from the files.

use flamewalk_engine::{Engine, FrameQuery};
use serde_json::Value;

use crate::support::*;

fn plan(name: &str) -> Engine {
    fixture(&format!("plans/{name}.gz"))
}

/// Its width and its self time, in microseconds.
fn figures(frames: &[Value], name: &str) -> [i64; 2] {
    let frame = frames.iter().find(|it| it["name"].as_str().unwrap().contains(name)).expect(name);
    ["duration", "self"].map(|field| (frame[field].as_i64().unwrap() + 500) / 1000)
}

fn changes(before: &str, after: &str) -> Vec<String> {
    let both = Engine::beside([before, after].map(|name| (name.to_owned(), plan(name)))).unwrap();
    let report = both.compare(&FrameQuery::default(), false, None);
    report
        .decisions
        .iter()
        .map(|entry| {
            format!(
                "{} {}: {}",
                entry.it.change.word(),
                entry.it.subject.as_deref().unwrap(),
                entry.it.what
            )
        })
        .collect()
}

#[test]
fn postgres_loops_workers_and_subplans() {
    let [loops, parallel, cte, init, jit] =
        ["nested-loops", "parallel", "cte", "parallel-initplan", "jit"]
            .map(|name| frames(&plan(&format!("postgres-15-{name}.json"))));
    assert_eq!(figures(&loops, " on line"), [112_000; 2]);
    assert!(loops.iter().any(|it| it["duration"] == 161_766_000 && it["self"] == 30_662_000));
    assert_eq!(figures(&parallel, "Gather Merge"), [722_688, 48_524]);
    assert_eq!(
        [figures(&cte, "Aggregate"), figures(&cte, "CTE Scan")],
        [[1_277_636, 472], [1_200_611, 21_891]]
    );
    assert_eq!(
        [figures(&init, "Aggregate"), figures(&init, "Gather")],
        [[213_909, 47], [213_862, 39_096]]
    );
    assert_eq!((figures(&jit, "Limit")[1] + 50) / 100, 8485);
    assert_eq!(
        columns(&jit[..3], &["name", "kind"]),
        "query other, planning optimize, execution execute"
    );
}

#[test]
fn what_never_ran_is_kept_and_costs_are_no_times() {
    for form in ["expanded", "unicode"] {
        let frames = frames(&plan(&format!("postgres-15-never-executed.psql-{form}.txt")));
        assert!(
            frames.len() == 10
                && frames.iter().any(|it| it["args"]["Actual Loops"] == 0 && it["duration"] == 0)
        );
    }
    assert!(!plan("postgres-15-timing-off.json").unit().is_time());
    assert!(!plan("duckdb-2.0.1-explain-plan-only.json").unit().is_time());
}

#[test]
fn duckdb_keeps_thread_time_apart_from_wall_time() {
    let (joins, bound) = (
        frames(&plan("duckdb-2.0.1-joins-standard.json")),
        frames(&plan("duckdb-2.0.1-optimizer-bound.json")),
    );
    let milliseconds = |frames: &[Value], name| (figures(frames, name)[0] + 500) / 1000;
    assert_eq!(
        [milliseconds(&joins, "query"), milliseconds(&joins, "RESULT_COLLECTOR")],
        [151, 257]
    );
    assert_eq!([milliseconds(&bound, "query"), milliseconds(&bound, "optimizer")], [177, 159]);
    assert!(
        bound
            .iter()
            .any(|it| it["path"] == "query/optimizer/join_order" && it["kind"] == "optimize")
    );
}

#[test]
fn self_time_is_never_negative() {
    let folders =
        ["duckdb", "postgres"].into_iter().filter_map(corpus).chain([fixtures().join("plans")]);
    for (path, _) in folders.flat_map(|folder| samples_in(&folder)) {
        let engine = open(unpacked(&path));
        assert!(
            frames(&engine).iter().all(|it| it["self"].as_i64().is_some_and(|own| own >= 0)),
            "{}",
            path.display()
        );
        assert_eq!(warnings(&engine), "");
    }
}

#[test]
fn a_lost_index_is_named() {
    assert_eq!(
        changes("postgres-15-pair-index.before.json", "postgres-15-pair-index.after.json"),
        [
            "rekinded scan l: Index Scan using line_order on line → Seq Scan on line: reads every row",
            "reargued join l, o: Nested Loop → Hash Join"
        ]
    );
    assert!(
        changes("postgres-15-pair-index.before.json", "postgres-15-pair-index.before.psql.txt")
            .is_empty()
    );
}

#[test]
fn filters_that_are_no_longer_pushed_down_are_named() {
    for version in ["1.5.6", "2.0.1"] {
        let [before, after] =
            ["before", "after"].map(|side| format!("duckdb-{version}-pair-optimizer.{side}.json"));
        let mut added = changes(&before, &after);
        added.retain(|it| it.starts_with("added"));
        assert_eq!(
            added,
            ["customer", "orders", "product"]
                .map(|table| format!("added filter {table}: absent → analysis"))
        );
    }
}

#[test]
fn subplans_that_use_each_other_are_all_kept() {
    let node = |name: &str, uses: &str, time: u32, plans: &str| {
        format!(
            r#"{{"Node Type":"CTE Scan","CTE Name":"{uses}","Parent Relationship":"InitPlan","Subplan Name":"CTE {name}","Actual Total Time":{time},"Plans":[{plans}]}}"#
        )
    };
    let plans = [node("a", "c", 3, &node("b", "a", 2, "")), node("c", "", 1, "")].join(",");
    let plan =
        format!(r#"[{{"Plan":{{"Node Type":"Result","Actual Total Time":9,"Plans":[{plans}]}}}}]"#);
    let scans = frames(&open(plan)).into_iter().filter(|it| it["args"]["Subplan Name"].is_string());
    assert_eq!(scans.count(), 3);
}
