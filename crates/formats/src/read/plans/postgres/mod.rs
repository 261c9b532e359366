//! PostgreSQL's `EXPLAIN`, as JSON or as `text`. A node's time is in milliseconds, includes its children,
//! and is an average over its loops.
//!
//! `tree` lists the nodes as the file does. `subplans` and `triggers` then put each subplan and
//! trigger under the node whose time includes it. `widths` makes children fit their parents, and
//! `step` gives the nodes their names and arguments.

mod early_stop;
mod figures;
mod step;
mod subplans;
mod text;
mod tree;
mod triggers;
mod widths;

use flamewalk_core::{Kind, TraceBuilder, Unit};
use serde_json::Value;

use self::step::step;
use self::tree::{EXECUTION, ROOT};
use super::explain::Producer;
use super::{
    MATCHING, Step, StoredArgs, decode_args, draw_track, explain, merged, scaled, without,
};
use crate::api::error::ReadError;
use crate::api::format::{FirstView, Format};
use crate::api::head::Evidence;
use crate::api::on_demand::on_demand;
use crate::common::buffering::BufferingReader;
use crate::common::json::Json;

pub(crate) static FORMAT: Format = Format {
    id: "postgres",
    name: "PostgreSQL plan",
    first_view: FirstView::Outline,
    matching: MATCHING,
    plan_figures: Some(figures::figures),
    detect: |head| match explain::producer(head) {
        Some(producer) => (producer == Producer::Postgres).then_some(Evidence::Layout),
        None => text::detect(head),
    },
    new_reader: on_demand!("postgres", BufferingReader::reader(read)),
    decode_args,
    ..Format::PLAIN
};

const MILLISECOND: f64 = 1e6;

fn read(bytes: &[u8], _: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let mut roots = Vec::new();
    if let Err(error) = explain::with_statements(bytes, |statements| roots = steps(statements, out))
    {
        let statements = text::statements(bytes, out)?;
        if statements.is_empty() {
            return Err(error);
        }
        let json = Value::from(statements).to_string();
        explain::with_statements(json.as_bytes(), |statements| roots = steps(statements, out))?;
    }
    draw_track(("plan", "Plan"), roots, out);
    Ok(())
}

fn steps(statements: &[&Json], out: &mut TraceBuilder) -> Vec<Step> {
    let all_have = |key: &str| statements.iter().all(|it| it["Plan"][key].is_number());
    let unit = [("Actual Total Time", Unit::Nanoseconds), ("Total Cost", Unit::Cost)]
        .into_iter()
        .find(|(key, _)| all_have(key));
    let unit = unit.map_or(Unit::Steps, |it| it.1);
    out.set_unit(unit);
    let root = |it| if unit == Unit::Nanoseconds { timed(it) } else { untimed(it, unit) };
    statements.iter().copied().map(root).collect()
}

fn untimed(statement: &Json, unit: Unit) -> Step {
    let mut root = step(ROOT, &tree::list(statement, unit), true);
    root.raw_args.args = merged(&statement["Plan"], statement, &["Plans", "Plan", "Triggers"]);
    if unit == Unit::Steps {
        root.count_steps();
    }
    root
}

fn timed(statement: &Json) -> Step {
    let mut nodes = tree::list(statement, Unit::Nanoseconds);
    subplans::move_to_users(&mut nodes);
    triggers::add(&statement["Triggers"], &mut nodes);
    widths::settle(&mut nodes);
    let planning = statement
        .get("Planning Time")
        .map(|time| Step::new("planning", Kind::Optimize, scaled(time, MILLISECOND), Vec::new()));
    let phases = planning.into_iter().chain([step(EXECUTION, &nodes, true)]);
    let mut query = Step::new("query", Kind::Other, 0, phases.collect());
    query.width = query.children_width();
    query.raw_args = StoredArgs {
        input: statement["Query Text"].as_str().map(str::to_owned),
        args: without(statement, &["Plan", "Triggers"]),
        ..StoredArgs::default()
    };
    query
}
