//! Query plans, with figures worked out by hand from the files.

use serde_json::Value;

use crate::support::*;

pub(crate) fn plan(name: &str) -> Client {
    fixture(&format!("plans/{name}.gz"))
}

/// Its width and its self time, in microseconds.
pub(crate) fn figures(frames: &[Value], name: &str) -> [i64; 2] {
    let frame = frames.iter().find(|it| it["name"].as_str().unwrap().contains(name)).expect(name);
    ["duration", "self"].map(|field| (frame[field].as_i64().unwrap() + 500) / 1000)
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
    let milliseconds = |frames: &[Value], name: &str| {
        let frame = frames.iter().find(|it| it["name"] == name).expect(name);
        (frame["duration"].as_i64().unwrap() + 500_000) / 1_000_000
    };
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
    let folders = ["duckdb", "postgres"]
        .into_iter()
        .filter_map(corpus_if_present)
        .chain([fixtures().join("plans")]);
    for (path, _) in folders.flat_map(|folder| samples_in(&folder)) {
        let client = open(unpacked(&path));
        // These two only lie over DuckDB's operators, and have no self time.
        let is_work = |it: &&Value| {
            it["track"] != "0:query" || it["name"] != "query" && it["name"] != "execution"
        };
        assert!(
            frames(&client)
                .iter()
                .filter(is_work)
                .all(|it| it["self"].as_i64().is_some_and(|own| own >= 0)),
            "{}",
            path.display()
        );
        assert_eq!(warnings(&client), "", "{}", path.display());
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

#[test]
fn datafusion_times_leave_out_the_children() {
    let frames = frames(&plan("datafusion-55-analyze.json"));
    let operators: Vec<Value> =
        frames.iter().filter(|it| it["kind"] == "execute").cloned().collect();
    assert_eq!(
        columns(&operators, &["self"]),
        "190319, 3928, 545503, 2487, 16172869, 44249577, 19647, 4503930, 17375, 20258254, 124356"
    );
    assert_eq!(columns(&frames[..1], &["name", "duration"]), "SortPreservingMergeExec 86088245");
    assert!(!plan("datafusion-55-logical.json").unit().is_time());
}

#[test]
fn datafusion_is_told_from_postgres_by_its_keys() {
    let id = |node: &str| format_of(format!(r#"[{{"Plan":{{{node}}}}}]"#).as_bytes()).unwrap().id;
    assert_eq!(id(r#""Node Type":"EmptyExec","Details":"EmptyExec","Plans":[]"#), "datafusion");
    assert_eq!(id(r#""Node Type":"Sort","Plans":[],"Output":["a"]"#), "datafusion");
    assert_eq!(id(r#""Node Type":"Sort","Parallel Aware":false,"Output":["a"]"#), "postgres");
}
