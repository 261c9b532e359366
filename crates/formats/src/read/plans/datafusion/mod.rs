//! DataFusion's `EXPLAIN`. Its `FORMAT PGJSON` has PostgreSQL's keys, but a node's time (in
//! milliseconds) excludes its children and is summed over its partitions.
//!
//! The other forms come in a `table`. `operators` turns a plan there into that JSON, and `rules`
//! reads the rows of `EXPLAIN VERBOSE`.

mod operators;
mod rules;
mod table;

use flamewalk_core::{Kind, Resolution, TraceBuilder, Unit};
use serde_json::{Value, json};

use super::explain::Producer;
use super::scan::source_of_path;
use super::syntax::split_outside_brackets;
use super::{
    DecisionKind, MATCHING, Scan, Step, StoredArgs, decode_args, draw_track, explain, number, rows,
    scaled, spilled, without,
};
use crate::api::error::ReadError;
use crate::api::format::{FirstView, Format};
use crate::api::head::Evidence;
use crate::api::metadata::FrameMetadata;
use crate::api::on_demand::on_demand;
use crate::api::plan::PlanFigures;
use crate::common::buffering::BufferingReader;
use crate::common::json::Json;

pub(crate) static FORMAT: Format = Format {
    id: "datafusion",
    name: "DataFusion plan",
    first_view: FirstView::Outline,
    matching: MATCHING,
    plan_figures: Some(figures),
    detect: |head| match explain::producer(head) {
        Some(producer) => (producer == Producer::DataFusion).then_some(Evidence::Layout),
        None => head.log_line(&["plan_type"], table::is_heading),
    },
    new_reader: on_demand!("datafusion", BufferingReader::reader(read)),
    decode_args,
    ..Format::PLAIN
};

const MILLISECOND: f64 = 1e6;

fn read(bytes: &[u8], _: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let (mut roots, mut optimizers, mut statements) = (Vec::new(), Vec::new(), Vec::new());
    for rows in table::tables(bytes, out) {
        match rules::phases(&rows) {
            phases if phases.is_empty() => statements
                .extend(operators::plans(&rows)?.into_iter().map(|it| json!({"Plan": it}))),
            phases => optimizers.extend(phases),
        }
    }
    let converted = (!statements.is_empty()).then(|| Value::from(statements).to_string());
    if converted.is_some() || optimizers.is_empty() {
        let json = converted.as_ref().map_or(bytes, String::as_bytes);
        explain::with_statements(json, |all| roots.extend(all.iter().map(|it| step(&it["Plan"]))))?;
    }
    let (has_times, has_rules) = (roots.iter().any(|root| root.width > 0), !optimizers.is_empty());
    if !has_times {
        out.set_unit(Unit::Steps);
        roots.iter_mut().chain(&mut optimizers).for_each(Step::count_steps);
    }
    let name = if has_times { "Operators, summed over partitions" } else { "Operators" };
    draw_track(("plan", name), roots, out);
    draw_track(("optimizer", "Optimizer"), optimizers, out);
    if has_rules {
        out.set_resolution(Resolution::WithAttempts);
    }
    Ok(())
}

fn figures(node: &FrameMetadata) -> Option<PlanFigures> {
    let node_type = node.text("Node Type")?;
    let extra = |key| number(node.args.get("Extras")?.as_object()?, key).filter(|&it| it > 0.0);
    Some(PlanFigures {
        rows: number(&node.args, "Actual Rows"),
        estimated_rows: number(&node.args, "Plan Rows"),
        removed_rows: extra("pushdown_rows_pruned"),
        is_filter: node_type == "FilterExec",
        // A limit or a dynamic filter may cut any stream short.
        may_stop_early: true,
        findings: Vec::from_iter(extra("spilled_bytes").map(spilled)),
        ..PlanFigures::default()
    })
}

fn step(node: &Json) -> Step {
    let text = |key: &str| node[key].as_str().filter(|it| !it.is_empty());
    let kind = text("Node Type").unwrap_or_default();
    let name = text("Relation Name").map_or(kind.to_owned(), |table| format!("{kind} on {table}"));
    let own = scaled(&node["Actual Total Time"], MILLISECOND);
    let mut step =
        Step::new(&name, Kind::Execute, own, explain::children(node).map(step).collect());
    step.width = own.saturating_add(step.children_width());

    // A physical operator is described as `FilterExec: a@0 > 5, projection=[a@0]`.
    let details = text("Details").and_then(|it| it.split_once(": ")).map(|it| it.1);
    let condition =
        ["Condition", "Join Keys", "Full Filters", "Partial Filters"].into_iter().find_map(text);
    step.raw_args = StoredArgs {
        input: details.or(condition).map(str::to_owned),
        output: rows(node.get("Actual Rows"), None),
        args: without(node, &["Plans"]),
        ..StoredArgs::default()
    };
    step.choice = match scanned(node, details.unwrap_or_default()) {
        Some((mut scan, filters)) => {
            let (dynamic, pushed): (Vec<_>, Vec<_>) =
                filters.into_iter().partition(|it| it.starts_with("DynamicFilter"));
            scan.is_optimized = !pushed.is_empty();
            let further = pushed.iter().skip(1);
            step.children
                .extend(further.map(|it| scan.optimization("Additional filter", Some(it))));
            step.children.extend(dynamic.iter().map(|it| scan.dynamic_filter(it)));
            let condition = scan.is_optimized.then(|| pushed.join(" AND "));
            if let Some(source) = &scan.source {
                let filtered = condition.as_ref().map(|it| format!("{source} where {it}"));
                step.raw_args.input = filtered.or(Some(source.clone()));
            }
            step.raw_args.state.extend(condition.map(|it| ("Filters".to_owned(), it.into())));
            Some(DecisionKind::Scan(scan))
        }
        None if kind.contains("Join") => Some(DecisionKind::Join),
        None => matches!(kind, "Filter" | "FilterExec").then_some(DecisionKind::Filter),
    };
    step
}

/// If the node is a scan: what it reads, and the filters that were pushed down into it.
fn scanned<'a>(node: &'a Json<'a>, details: &'a str) -> Option<(Scan, Vec<&'a str>)> {
    if node["Node Type"] == "TableScan" {
        let relation = node["Relation Name"].as_str().unwrap_or_default().to_owned();
        let lists =
            ["Full Filters", "Partial Filters"].into_iter().filter_map(|key| node[key].as_str());
        let filters = lists.flat_map(|list| split_outside_brackets(list, ", ")).collect();
        return Some((Scan { relation, ..Scan::default() }, filters));
    } else if node["Node Type"] != "DataSourceExec" {
        return None;
    }
    let settings = split_outside_brackets(details, ", ");
    let setting = |prefix: &str| settings.iter().find_map(|it| it.strip_prefix(prefix));
    // As in `{2 groups: [[data/a.parquet:0..910], [data/a.parquet:910..1820]]}`.
    let groups = setting("file_groups=").and_then(|it| it.split_once("[["));
    let path = groups.and_then(|it| it.1.split([':', ',', ']']).next());
    let scan = Scan {
        relation: setting("file_type=").unwrap_or("memory").to_owned(),
        source: path.map(source_of_path),
        ..Scan::default()
    };
    let filters = setting("predicate=").map(|it| split_outside_brackets(it, " AND "));
    Some((scan, filters.unwrap_or_default()))
}
