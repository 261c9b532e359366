//! How the figures of each name and each stack moved.

use std::cmp::{Ordering, Reverse};
use std::collections::{BinaryHeap, HashMap};

use flamewalk_core::coop::block_on;
use flamewalk_core::{
    CompactSort, FrameRef, Graph, NameId, NodeId, NodeStats, ResolvedScope, Totals,
};
use flamewalk_protocol::{Function, Measure, NameChange, Origin, Stats, StatsDelta};

use crate::convert;

pub(super) struct NameRow {
    pub(super) normalized_name: NameId,
    pub(super) change: NameChange,
    /// The slowest frame with this name, from the second run if that has any.
    pub(super) example: FrameRef,
}

pub(super) async fn compare(resolved: &ResolvedScope) -> Vec<NameRow> {
    let (mut rows, mut places) = (Vec::<NameRow>::new(), HashMap::new());
    for side in [0, 1] {
        for total in Totals::of(&resolved.side(side)).await.all() {
            let place = *places.entry((total.name, total.origin as u8)).or_insert(rows.len());
            if place == rows.len() {
                let function = Function::named(
                    resolved.labels().text(total.name),
                    convert::origin(total.origin),
                );
                let change =
                    NameChange { function, delta: StatsDelta([None; 2]), sums: Vec::new() };
                rows.push(NameRow { normalized_name: total.name, change, example: total.slowest });
            }
            let figures =
                Stats { count: total.count.into(), total: total.total, self_time: total.self_time };
            (rows[place].change.delta.0[side], rows[place].example) =
                (Some(figures), total.slowest);
        }
    }
    rows.sort_compactly(|a, b| greatest_first(&a.change, &b.change));
    rows
}

pub(super) fn greatest_first(a: &NameChange, b: &NameChange) -> Ordering {
    let size = |it: &NameChange| it.delta.size(Measure::SelfTime);
    size(b).cmp(&size(a)).then_with(|| a.function.cmp(&b.function))
}

pub(crate) fn delta(sides: [NodeStats; 2]) -> StatsDelta {
    StatsDelta(sides.map(|NodeStats { count, total, self_time }| {
        (count > 0).then_some(Stats { count: count.into(), total, self_time: Some(self_time) })
    }))
}

pub(super) struct StackChange {
    /// The stack's names, from the root down.
    pub(super) names: Vec<String>,
    pub(super) origin: Origin,
    pub(super) delta: StatsDelta,
}

/// The stacks whose self time moved most, and how many others moved.
pub(super) fn stacks(resolved: &ResolvedScope, most: usize) -> (Vec<StackChange>, u64) {
    let mut graph = block_on(Graph::top_down(resolved, resolved.main_origin()));
    let (mut pending, mut greatest, mut moved) =
        (graph.children(None).collect::<Vec<_>>(), BinaryHeap::new(), 0);
    while let Some(node) = pending.pop() {
        let delta = delta(graph.sides(node));
        if delta.0[0] != delta.0[1] {
            greatest.push((Reverse(delta.size(Measure::SelfTime)), node.0));
            moved += 1;
        }
        if greatest.len() > most {
            greatest.pop();
        }
        pending.extend(graph.children(Some(node)));
    }
    let origin = convert::origin(resolved.main_origin());
    let omitted = moved - greatest.len() as u64;
    let stack = |(_, node): (_, u32)| {
        let upwards = std::iter::successors(Some(NodeId(node)), |&id| graph[id].parent);
        let mut names: Vec<String> =
            upwards.map(|id| resolved.labels().text(graph[id].name).to_owned()).collect();
        names.reverse();
        StackChange { names, origin, delta: delta(graph.sides(NodeId(node))) }
    };
    (greatest.into_sorted_vec().into_iter().map(stack).collect(), omitted)
}
