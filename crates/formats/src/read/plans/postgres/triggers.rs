//! A `BEFORE` or `INSTEAD OF` trigger runs inside the node that writes to its table. An `AFTER`
//! trigger runs once the plan has finished. The file does not say which kind a trigger is, unless
//! it belongs to a constraint and so is `AFTER`, but the times do: the `AFTER` triggers are those
//! that best fill the time between the end of the plan and the end of the execution.

use std::collections::HashMap;

use flamewalk_core::CompactSort;

use super::tree::{EXECUTION, Node, Source, nanoseconds};
use crate::common::json::Json;

/// Triggers are placed in batches of this size, longest first, trying every combination in a batch.
const BATCH: usize = 8;

struct Trigger {
    at: usize,
    time: f64,
    /// The trigger's parent node if it is not an `AFTER` trigger.
    writer: usize,
}

pub(super) fn add<'a>(triggers: &'a Json<'a>, nodes: &mut Vec<Node<'a>>) {
    let mut writers: Vec<usize> = (0..nodes.len()).filter(|&at| nodes[at].is_writer()).collect();
    writers.sort_compactly(|&a, &b| nodes[a].self_time.total_cmp(&nodes[b].self_time));
    // If several nodes write to one table, the map keeps the one with the most self time.
    let by_table: HashMap<Option<&str>, usize> =
        writers.iter().map(|&at| (nodes[at].fields["Relation Name"].as_str(), at)).collect();
    let (first, mut undecided) = (nodes.len(), Vec::new());
    for fields in triggers.items().iter() {
        let (at, time) = (nodes.len(), nanoseconds(&fields["Time"]));
        nodes.push(Node::new(Source::Trigger, fields, time));
        // A trigger on a partition names the partition, and the writer names the whole table.
        match by_table.get(&fields["Relation"].as_str()).or(writers.last()) {
            Some(&writer) if fields["Constraint Name"].is_null() => {
                undecided.push(Trigger { at, time, writer })
            }
            _ => charge(at, EXECUTION, nodes),
        }
    }
    undecided.sort_compactly(|a, b| b.time.total_cmp(&a.time));
    for batch in undecided.chunks(BATCH) {
        let overflow = (0..1_u32 << batch.len()).map(|after| (after, misfit(batch, after, nodes)));
        let after = overflow.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |it| it.0);
        for (trigger, parent) in parents(batch, after) {
            charge(trigger.at, parent, nodes);
        }
    }
    for at in first..nodes.len() {
        let parent = nodes[at].parent.unwrap_or(EXECUTION);
        nodes[parent].children.push(at);
    }
}

fn charge(trigger: usize, parent: usize, nodes: &mut [Node]) {
    nodes[trigger].parent = Some(parent);
    nodes[parent].self_time -= nodes[trigger].width;
}

/// `after` has a bit set for each `AFTER` trigger of the batch.
fn parents(batch: &[Trigger], after: u32) -> impl Iterator<Item = (&Trigger, usize)> + Clone {
    let parent = move |(bit, it): (usize, &Trigger)| {
        if after >> bit & 1 == 1 { EXECUTION } else { it.writer }
    };
    batch.iter().zip(batch.iter().enumerate().map(parent))
}

/// How badly this choice of `AFTER` triggers agrees with the times.
fn misfit(batch: &[Trigger], after: u32, nodes: &[Node]) -> f64 {
    /// Time that nothing explains is possible, but a trigger that outlasts its parent is not.
    const OVERFLOW_WEIGHT: f64 = 1000.0;
    let placed = parents(batch, after);
    let time_left = |parent: usize| {
        let charged: f64 = placed.clone().filter(|it| it.1 == parent).map(|it| it.0.time).sum();
        nodes[parent].self_time - charged
    };
    let is_known = |&parent: &usize| !nodes[parent].lacks_time();
    let overflow =
        placed.clone().map(|it| it.1).filter(is_known).map(|it| -time_left(it)).fold(0.0, f64::max);
    // Without the execution's time, whatever fits in its writer is taken to have run there.
    let unexplained =
        if is_known(&EXECUTION) { time_left(EXECUTION).max(0.0) } else { -time_left(EXECUTION) };
    OVERFLOW_WEIGHT * overflow + unexplained
}
