//! The nodes of one statement, with the times that the file gives them, in nanoseconds.

use flamewalk_core::{Time, Unit};

use super::MILLISECOND;
use crate::common::json::Json;
use crate::read::plans::explain;

/// The indexes of the node that stands for `Execution Time`, and of the plan's top node.
pub(super) const EXECUTION: usize = 0;
pub(super) const ROOT: usize = 1;

/// Times are printed to the microsecond.
pub(super) const PRECISION: f64 = 1000.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Execution,
    Plan,
    Trigger,
}

pub(super) struct Node<'a> {
    pub(super) source: Source,
    pub(super) fields: &'a Json<'a>,
    /// Includes the children. Under a Gather, it starts as an average over all the
    /// Gather's processes.
    pub(super) width: f64,
    /// The time in the file, summed over all loops and averaged over the processes that
    /// ran the node.
    pub(super) reported: f64,
    /// The part of `width` that no other node is known to account for. It may be negative.
    pub(super) self_time: f64,
    /// How far `width` may be off, since a rounded time was multiplied by the loops.
    pub(super) tolerance: f64,
    /// The number of processes in the node's Gather, divided by the number that ran the node.
    pub(super) process_ratio: f64,
    pub(super) parent: Option<usize>,
    pub(super) children: Vec<usize>,
    /// The outermost Gather above this node.
    pub(super) gather: Option<usize>,
    /// The index just past this node's descendants, as the file lists them.
    pub(super) end: usize,
}

/// The processes that run a part of the plan.
#[derive(Clone, Copy)]
struct Processes {
    gather: Option<usize>,
    /// How many times the Gather was run.
    runs: f64,
    /// The number of the Gather's workers, plus its leader if the leader took part.
    all: f64,
    /// How many of those processes can have run this part.
    active: f64,
}

/// Lists the nodes in preorder. InitPlans are still where the file has them, and
/// triggers are left out.
pub(super) fn list<'a>(statement: &'a Json, unit: Unit) -> Vec<Node<'a>> {
    // Before version 9.4 it was `Total Runtime`.
    let time = statement.get("Execution Time").unwrap_or(&statement["Total Runtime"]);
    let mut nodes = vec![Node::new(Source::Execution, statement, nanoseconds(time))];
    let one = Processes { gather: None, runs: 1.0, all: 1.0, active: 1.0 };
    add(&statement["Plan"], EXECUTION, one, unit, &mut nodes);
    nodes
}

fn add<'a>(
    fields: &'a Json<'a>,
    parent: usize,
    above: Processes,
    unit: Unit,
    nodes: &mut Vec<Node<'a>>,
) {
    let (at, own_loops) = (nodes.len(), loops(fields));
    // Each process that runs a node adds a loop to it, so few loops mean few processes.
    let processes =
        Processes { active: above.active.min(own_loops / above.runs).max(1.0), ..above };
    let mut node =
        Node::new(Source::Plan, fields, bounded(fields["Total Cost"].as_f64().unwrap_or(0.0)));
    if unit == Unit::Nanoseconds {
        let total = nanoseconds(&fields["Actual Total Time"]) * own_loops;
        node = Node::new(Source::Plan, fields, total / processes.all);
        (node.reported, node.process_ratio) =
            (total / processes.active, processes.all / processes.active);
        if own_loops > 1.0 {
            node.tolerance = PRECISION / 2.0 * own_loops / processes.all;
        }
    }
    (node.parent, node.gather) = (Some(parent), processes.gather);
    if !node.is_init_plan() {
        nodes[parent].self_time -= node.width;
    }
    nodes[parent].children.push(at);
    let is_gather = node.is_gather();
    nodes.push(node);
    for child in explain::children(fields) {
        let mut within = processes;
        let is_input =
            !matches!(child["Parent Relationship"].as_str(), Some("InitPlan" | "SubPlan"));
        if is_gather && is_input && own_loops > 0.0 {
            let all = bounded(processes.all * loops(child) / own_loops).max(1.0);
            let gather = processes.gather.or(Some(at));
            within = Processes { gather, runs: own_loops, all, active: all };
        }
        add(child, at, within, unit, nodes);
    }
    nodes[at].end = nodes.len();
}

impl<'a> Node<'a> {
    pub(super) fn new(source: Source, fields: &'a Json<'a>, width: f64) -> Node<'a> {
        Node {
            source,
            fields,
            width,
            reported: width,
            self_time: width,
            tolerance: 0.0,
            process_ratio: 1.0,
            parent: None,
            children: Vec::new(),
            gather: None,
            end: 0,
        }
    }

    /// CTEs are listed as InitPlans too.
    pub(super) fn is_init_plan(&self) -> bool {
        self.fields["Parent Relationship"] == "InitPlan" && self.parent != Some(EXECUTION)
    }

    pub(super) fn is_gather(&self) -> bool {
        self.fields["Node Type"].as_str().is_some_and(|it| it.starts_with("Gather"))
    }

    pub(super) fn is_writer(&self) -> bool {
        self.fields["Node Type"] == "ModifyTable"
    }

    /// `auto_explain` and `SUMMARY OFF` leave out the execution's time.
    pub(super) fn lacks_time(&self) -> bool {
        self.source == Source::Execution && self.reported == 0.0
    }

    pub(super) fn rounded_width(&self) -> i64 {
        bounded(self.width).round() as i64
    }

    pub(super) fn is_approximate(&self) -> bool {
        (self.width - self.reported).abs() > 2.0 * PRECISION && !self.lacks_time()
    }
}

pub(super) fn nanoseconds(milliseconds: &Json) -> f64 {
    bounded(milliseconds.as_f64().unwrap_or(0.0) * MILLISECOND).round()
}

fn loops(node: &Json) -> f64 {
    bounded(node["Actual Loops"].as_f64().unwrap_or(1.0))
}

/// Keeps products and sums of the file's numbers finite.
fn bounded(number: f64) -> f64 {
    number.clamp(0.0, Time::MAX.ticks() as f64)
}
