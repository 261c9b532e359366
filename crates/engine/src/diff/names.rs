//! How the figures of each name and each stack moved.

use std::cmp::{Ordering, Reverse};
use std::collections::{BinaryHeap, HashMap};

use flamewalk_core::coop::{block_on, pause};
use flamewalk_core::{
    CompactSort, FrameRef, Graph, NameId, NodeId, NodeStats, ResolvedScope, Totals,
};
use flamewalk_protocol::{Function, Measure, NameChange, Origin, PerCall, Stats, StatsDelta};

use super::statistics;
use crate::convert;

/// How many calls of a name are needed in each run to judge them, and how many are looked at.
const MIN_CALLS: usize = 5;
const SAMPLED_CALLS: u32 = 200;

pub(super) struct NameRow {
    pub(super) normalized_name: NameId,
    pub(super) change: NameChange,
    /// The slowest frame with this name, from the second run if that has any.
    pub(super) example: FrameRef,
}

pub(super) async fn compare(resolved: &ResolvedScope) -> Vec<NameRow> {
    let (mut rows, mut places) = (Vec::<NameRow>::new(), HashMap::new());
    let (mut calls, is_time) =
        (Vec::<[Vec<i64>; 2]>::new(), convert::unit(resolved.filtered.trace().unit()).is_time());
    for side in [0, 1] {
        let run = resolved.side(side);
        let totals = Totals::of(&run).await;
        let samples = if is_time { totals.samples(&run, SAMPLED_CALLS).await } else { Vec::new() };
        let mut samples = samples.into_iter();
        for total in totals.all() {
            let place = *places.entry((total.name, total.origin as u8)).or_insert(rows.len());
            if place == rows.len() {
                let function = Function::named(
                    resolved.labels().text(total.name),
                    convert::origin(total.origin),
                );
                let change =
                    NameChange { function, delta: StatsDelta::default(), sums: Vec::new() };
                rows.push(NameRow { normalized_name: total.name, change, example: total.slowest });
            }
            let figures =
                Stats { count: total.count.into(), total: total.total, self_time: total.self_time };
            (rows[place].change.delta.sides[side], rows[place].example) =
                (Some(figures), total.slowest);
            calls.resize_with(rows.len(), Default::default);
            if let Some(sample) = samples.next()
                && rows[place].change.function.origin.has_calls()
            {
                calls[place][side] = sample;
            }
        }
    }
    rows.iter_mut()
        .zip(judge_calls(&calls).await)
        .for_each(|(row, it)| row.change.delta.per_call = it);
    rows.sort_compactly(|a, b| greatest_first(&a.change, &b.change));
    rows
}

/// A name's calls have changed if that is significant among all the names, and if their median has
/// moved by half their interquartile range. The second keeps many calls from proving a trifle.
async fn judge_calls(calls: &[[Vec<i64>; 2]]) -> Vec<Option<PerCall>> {
    let (mut verdicts, mut tested, mut p_values) = (Vec::new(), Vec::new(), Vec::new());
    for (place, sides) in calls.iter().enumerate() {
        let fewest = sides[0].len().min(sides[1].len());
        verdicts.push((fewest > 0).then_some(if fewest < MIN_CALLS {
            PerCall::TooFew
        } else {
            PerCall::Steady
        }));
        if fewest >= MIN_CALLS {
            let [before, after] = sides.each_ref().map(|it| statistics::logs(it));
            let quartile = |sorted: &[f64], number: usize| sorted[sorted.len() * number / 4];
            let spread = [&before, &after].map(|it| quartile(it, 3) - quartile(it, 1));
            let shift = quartile(&after, 2) - quartile(&before, 2);
            let verdict = if shift > 0.0 { PerCall::Slower } else { PerCall::Faster };
            tested.push((
                place,
                (shift.abs() > spread[0].midpoint(spread[1]) / 2.0).then_some(verdict),
            ));
            p_values.push(statistics::p_value([&before, &after]));
        }
        if place % 512 == 0 {
            pause().await;
        }
    }
    for ((place, verdict), is_significant) in
        tested.into_iter().zip(statistics::significant(&p_values))
    {
        verdicts[place] = verdict.filter(|_| is_significant).or(verdicts[place]);
    }
    verdicts
}

pub(super) fn greatest_first(a: &NameChange, b: &NameChange) -> Ordering {
    let size = |it: &NameChange| it.delta.size(Measure::SelfTime);
    size(b).cmp(&size(a)).then_with(|| a.function.cmp(&b.function))
}

pub(crate) fn delta(sides: [NodeStats; 2]) -> StatsDelta {
    let sides = sides.map(|NodeStats { count, total, self_time }| {
        (count > 0).then_some(Stats { count: count.into(), total, self_time: Some(self_time) })
    });
    StatsDelta { sides, per_call: None }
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
        if delta.sides[0] != delta.sides[1] {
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
