//! What one node of a plan is called, and what it says besides its time.

use flamewalk_core::Kind;

use super::early_stop::reads_child_to_end;
use super::tree::{Node, Source};
use crate::common::json::Json;
use crate::read::plans::{APPROXIMATE, DecisionKind, Scan, Step, StoredArgs, rows, without};

/// The first of these that a node has is written on its frame.
const CONDITIONS: [&str; 8] = [
    "Subplan Name",
    "Index Cond",
    "Recheck Cond",
    "TID Cond",
    "Hash Cond",
    "Merge Cond",
    "Join Filter",
    "Filter",
];

/// Converts the node at index `at`, and its subtree, to a [`Step`].
pub(super) fn step(at: usize, nodes: &[Node], is_read_to_end: bool) -> Step {
    let node = &nodes[at];
    let child = |&child: &usize| {
        step(child, nodes, reads_child_to_end(node.fields, nodes[child].fields, is_read_to_end))
    };
    let mut step = match node.source {
        Source::Plan => plan_node(node.fields, is_read_to_end),
        Source::Execution => execution(node.fields),
        Source::Trigger => trigger(node.fields),
    };
    (step.kind, step.width) = (Kind::Execute, node.rounded_width());
    step.children = node.children.iter().map(child).collect();
    if node.is_approximate() {
        step.raw_args.status.get_or_insert(APPROXIMATE.to_owned());
    }
    step
}

fn execution(statement: &Json) -> Step {
    // JIT gets no frame, because its time is inside the nodes' times already.
    let jit = statement["JIT"]["Timing"]["Total"].as_f64();
    let raw_args = StoredArgs {
        input: jit.map(|total| format!("with {total} ms of JIT")),
        ..StoredArgs::default()
    };
    Step { name: "execution".to_owned(), raw_args, ..Step::default() }
}

fn trigger(fields: &Json) -> Step {
    let name = fields["Constraint Name"].as_str().or(fields["Trigger Name"].as_str());
    let raw_args = StoredArgs { args: without(fields, &[]), ..StoredArgs::default() };
    Step { name: format!("Trigger {}", name.unwrap_or_default()), raw_args, ..Step::default() }
}

fn plan_node(fields: &Json, is_read_to_end: bool) -> Step {
    let text = |key: &str| fields[key].as_str();
    let (kind, loops) = (text("Node Type").unwrap_or_default(), fields["Actual Loops"].as_f64());
    let has_run = loops != Some(0.0);
    let choice = match text("Alias").or(text("Relation Name")) {
        Some(relation) if kind.ends_with("Scan") => Some(DecisionKind::Scan(Scan {
            relation: relation.to_owned(),
            is_optimized: ["Index", "Bitmap", "Tid"].iter().any(|word| kind.contains(word)),
            reads_every_row: kind == "Seq Scan" && has_run && is_read_to_end,
            ..Scan::default()
        })),
        _ => text("Join Type").map(|_| DecisionKind::Join),
    };
    let output = rows(fields.get("Actual Rows").filter(|_| has_run), fields.get("Plan Rows"));
    let keys = || {
        let keys = fields.first(&["Sort Key", "Group Key"]).items().iter().filter_map(Json::as_str);
        Some(Vec::from_iter(keys).join(", ")).filter(|it| !it.is_empty())
    };
    let raw_args = StoredArgs {
        input: CONDITIONS.into_iter().find_map(text).map(str::to_owned).or_else(keys),
        output: output.map(|rows| match loops {
            Some(loops) if loops > 1.0 => format!("{rows}, in each of {loops} loops"),
            _ => rows,
        }),
        status: (!has_run).then(|| "never executed".to_owned()),
        args: without(fields, &["Plans"]),
        may_stop_early: !is_read_to_end,
        ..StoredArgs::default()
    };
    Step { name: name(fields), choice, raw_args, ..Step::default() }
}

/// The node's name as `EXPLAIN` prints it in text form.
fn name(node: &Json) -> String {
    let text = |key: &str| node[key].as_str().unwrap_or_default();
    let kind = match (text("Node Type"), text("Strategy"), text("Join Type")) {
        ("Aggregate", "Sorted", _) => "GroupAggregate".to_owned(),
        ("Aggregate", "Hashed", _) => "HashAggregate".to_owned(),
        ("Aggregate", "Mixed", _) => "MixedAggregate".to_owned(),
        ("ModifyTable", ..) => format!("ModifyTable {}", text("Operation")),
        (kind, _, "" | "Inner") => kind.to_owned(),
        (kind, _, join) => format!("{} {join} Join", kind.trim_end_matches(" Join")),
    };
    let relation = ["Relation Name", "CTE Name", "Function Name"]
        .into_iter()
        .map(text)
        .find(|it| !it.is_empty())
        .unwrap_or_default();
    let after = |word: &str, name: &str| {
        if name.is_empty() { String::new() } else { format!("{word} {name}") }
    };
    let words = [
        if node["Parallel Aware"].is_true() { "Parallel" } else { "" },
        text("Partial Mode").trim_start_matches("Simple"),
        &kind,
        &after(if relation.is_empty() { "on" } else { "using" }, text("Index Name")),
        &after("on", relation),
    ];
    words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
