//! The figures of a node for the plan's table, and the faults that it shows by itself.

use serde_json::{Map, Value};

use super::MILLISECOND;
use crate::api::metadata::FrameMetadata;
use crate::api::plan::PlanFigures;
use crate::read::plans::{number, spilled};

/// An index-only scan that visits the table less often than this is not worth a finding.
const MANY_HEAP_FETCHES: f64 = 1000.0;

pub(super) fn figures(node: &FrameMetadata) -> Option<PlanFigures> {
    let (args, node_type) = (&node.args, node.text("Node Type")?);
    let sum = |is_wanted: &dyn Fn(&str) -> bool| {
        args.keys()
            .filter(|it| is_wanted(it))
            .filter_map(|it| number(args, it))
            .reduce(|a, b| a + b)
    };
    let loops = number(args, "Actual Loops");
    // These nodes report no rows, whatever they did.
    let counts_rows = loops != Some(0.0)
        && !matches!(&*node_type, "BitmapAnd" | "BitmapOr")
        && (node_type != "ModifyTable" || number(args, "Actual Rows") != Some(0.0));
    let rows = number(args, "Actual Rows").filter(|_| counts_rows);
    Some(PlanFigures {
        rows,
        estimated_rows: number(args, "Plan Rows"),
        removed_rows: sum(&|key| key.starts_with("Rows Removed by ")),
        loops,
        is_filter: false,
        may_stop_early: node.may_stop_early,
        cost: number(args, "Total Cost"),
        buffers: sum(&|key| key.ends_with(" Hit Blocks") || key.ends_with(" Read Blocks")),
        io_time: sum(&|key| key.contains("I/O ")).map(|it| it * MILLISECOND),
        findings: findings(args, rows.unwrap_or(0.0) * loops.unwrap_or(1.0)),
    })
}

fn findings(args: &Map<String, Value>, all_rows: f64) -> Vec<String> {
    let figure = |key| number(args, key).unwrap_or(0.0);
    let workers = args.get("Workers").and_then(Value::as_array).into_iter().flatten();
    let kilobytes: f64 =
        workers.filter_map(Value::as_object).chain([args]).map(kilobytes_on_disk).sum();
    let (batches, fetches) = (figure("Hash Batches"), figure("Heap Fetches"));
    let (planned, launched) = (figure("Workers Planned"), number(args, "Workers Launched"));
    let (lossy, evictions) = (figure("Lossy Heap Blocks"), figure("Cache Evictions"));
    [
        (kilobytes > 0.0).then(|| spilled(kilobytes * 1024.0)),
        (batches > 1.0).then(|| format!("spilled to disk in {batches} batches")),
        (fetches >= MANY_HEAP_FETCHES && fetches >= all_rows / 10.0)
            .then(|| format!("fetched {fetches} rows from the heap")),
        launched
            .filter(|&it| it < planned && figure("Actual Loops") > 0.0)
            .map(|it| format!("launched {it} of {planned} workers")),
        (lossy > 0.0).then(|| format!("{lossy} heap blocks were lossy")),
        (evictions > 0.0).then(|| format!("evicted {evictions} cache entries")),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// What one process of a sort or an aggregate wrote.
fn kilobytes_on_disk(args: &Map<String, Value>) -> f64 {
    let is_on_disk = args.get("Sort Space Type").is_some_and(|it| it == "Disk");
    let of_groups = ["Full-sort Groups", "Pre-sorted Groups"]
        .map(|key| args.get(key)?["Sort Space Disk"]["Peak Sort Space Used"].as_f64());
    let own = [number(args, "Sort Space Used").filter(|_| is_on_disk), number(args, "Disk Usage")];
    own.into_iter().chain(of_groups).flatten().sum()
}
