//! Where PostgreSQL's time goes. Figures are microseconds, worked out from the files.

use serde_json::{Value, json};

use crate::plans::{figures, plan};
use crate::support::*;

fn nodes(name: &str) -> Vec<Value> {
    frames(&plan(&format!("postgres-{name}.json")))
}

/// Each frame whose name starts so, after the name of its parent.
fn parents(frames: &[Value], prefix: &str) -> String {
    let own = frames.iter().filter(|it| it["name"].as_str().unwrap().starts_with(prefix));
    let tail = |it: &Value| {
        let names: Vec<&str> = it["path"].as_str().unwrap().split('/').collect();
        names[names.len() - 2..].join("/")
    };
    own.map(tail).collect::<Vec<_>>().join(", ")
}

fn node(kind: &str, time: f64, loops: u32, plans: Value) -> Value {
    json!({"Node Type": kind, "Actual Total Time": time, "Actual Loops": loops, "Plans": plans})
}

fn statement(root: Value) -> Vec<Value> {
    frames(&open(json!([{"Plan": root}]).to_string()))
}

#[test]
fn a_before_trigger_is_inside_its_writer_and_an_after_trigger_is_not() {
    let both = nodes("15-before-and-after-triggers");
    assert_eq!(
        parents(&both, "Trigger"),
        "ModifyTable Insert on load/Trigger stamp, execution/Trigger load_mill_id_fkey, execution/Trigger audit"
    );
    assert_eq!(figures(&both, "ModifyTable"), [35_662, 35_662 - 33_453 - 24]);
    assert_eq!(figures(&both, "execution"), [98_297, 98_297 - 35_662 - 60_731 - 1_822]);
    assert_eq!(parents(&nodes("15-after-trigger"), "Trigger"), "execution/Trigger audit");
    assert_eq!(
        figures(&nodes("15-partition-triggers"), "ModifyTable"),
        [37_298, 37_298 - 24_181 - 10_441 - 26]
    );
    assert_eq!(figures(&nodes("before-trigger"), "ModifyTable"), [10_000, 4_000]);
}

#[test]
fn the_longest_trigger_that_fits_after_the_plan_need_not_have_run_there() {
    let triggers = [("a", 50), ("b", 30), ("c", 30)]
        .map(|(name, time)| json!({"Trigger Name": name, "Time": time}));
    let root = node("ModifyTable", 100.0, 1, json!([]));
    let frames = frames(&open(
        json!({"Plan": root, "Triggers": triggers, "Execution Time": 161}).to_string(),
    ));
    assert_eq!(
        [figures(&frames, "ModifyTable"), figures(&frames, "execution")],
        [[100_000, 50_000], [161_000, 1000]]
    );
}

#[test]
fn a_writing_cte_finishes_after_the_plan() {
    let unread = nodes("unread-write-cte");
    assert_eq!(
        ["ModifyTable", "Seq Scan", "execution"].map(|name| figures(&unread, name)),
        [[100_000, 60_000], [40_000; 2], [101_000, 998]]
    );
    // The plan read the first of the three rows that one inserts, and none of the other's.
    let two = nodes("15-writing-ctes");
    assert_eq!(figures(&two, "Insert on load"), [40_273, 40_273 - 38_133 - 23]);
    assert_eq!(figures(&two, "Update on sack"), [43_595, 43_595 - 1_220]);
    let after = (40_273 - 15_580) + 43_595 + 60_769 + 1_253;
    assert_eq!(figures(&two, "execution"), [148_535, 148_535 - 15_625 - after]);
}

#[test]
fn a_shared_cte_keeps_all_its_time_and_its_scans_keep_none_of_it() {
    let split = nodes("cte-split");
    assert_eq!(totals(&split, "Seq Scan on sacks"), [1, 30_000_000, 30_000_000]);
    assert_eq!(totals(&split, "CTE Scan on heavy"), [2, 30_000_000, 0]);
    let real = nodes("15-shared-cte");
    assert_eq!(figures(&real, "Seq Scan"), [30_642; 2]);
    assert_eq!(totals(&real, "CTE Scan on c")[2], (10_219 + 20_461 - 30_642) * 1000);
    assert_eq!([figures(&real, "Limit")[1], figures(&real, "Append")[0]], [4, 30_696]);
}

#[test]
fn an_init_plan_that_only_an_output_column_uses_goes_where_its_time_is() {
    let mut init = node("Aggregate", 40.0, 1, json!([]));
    (init["Parent Relationship"], init["Subplan Name"]) = ("InitPlan".into(), "InitPlan 1".into());
    let frames =
        statement(node("Limit", 51.0, 1, json!([init, node("Seq Scan", 50.0, 1, json!([]))])));
    assert_eq!(
        ["Limit", "Seq Scan"].map(|name| figures(&frames, name)),
        [[51_000, 1000], [50_000, 10_000]]
    );
}

#[test]
fn a_time_that_was_rounded_in_many_loops_gives_way() {
    let down = nodes("loop-rounds-to-zero");
    assert_eq!(
        ["on small", "Materialize", "Nested Loop"].map(|name| figures(&down, name)),
        [[100_000; 2], [100_000, 0], [300_000, 170_000]]
    );
    let sides = json!([
        node("Seq Scan", 30.0, 1, json!([])),
        node("Index Scan", 0.001, 100_000, json!([]))
    ]);
    let up = statement(node("Nested Loop", 100.0, 1, sides));
    assert_eq!(["Seq Scan", "Index Scan"].map(|name| figures(&up, name)[0]), [30_000, 70_000]);
}

#[test]
fn a_node_is_averaged_over_only_the_processes_that_ran_it() {
    assert_eq!(
        ["Gather", "Heap Scan", "Index Scan"].map(|name| figures(&nodes("parallel-bitmap"), name)),
        [[100_000, 10_000], [90_000, 30_000], [60_000; 2]]
    );
    assert_eq!(figures(&nodes("15-parallel-bitmap"), "Index Scan"), [1_447; 2]);
    let append = nodes("15-parallel-append");
    assert_eq!(
        ["Function Scan", "Seq Scan"].map(|name| figures(&append, name)[0]),
        [130_829, 14_355]
    );
    assert_eq!(figures(&append, "Partial Aggregate")[1], 65_407 - 58_378);
    assert_eq!(figures(&append, "Gather")[0], 162_458);
}

#[test]
fn nodes_that_ran_side_by_side_take_no_time_from_those_above() {
    let members = json!(["A", "B", "C"].map(|name| node(name, 60.0, 1, json!([]))));
    let sort = node("Sort", 100.0, 3, json!([node("Append", 60.0, 3, members)]));
    let frames = statement(node("Gather", 100.0, 1, json!([sort])));
    assert_eq!(["Sort", "B"].map(|name| figures(&frames, name)), [[100_000, 40_000], [20_000; 2]]);
}

#[test]
fn absurd_figures_still_make_a_tree() {
    let scan = node("Seq Scan", 1e300, u32::MAX, json!([]));
    let frames =
        statement(node("Gather", -1.0, 0, json!([node("Sort", 1e300, 1, json!([scan, scan]))])));
    assert_eq!(
        columns(&frames[2..], &["name", "self"]),
        "Gather 0, Sort 0, Seq Scan 0, Seq Scan 0"
    );
}
