//! The figures of each name and each stack in every run, and which of them have really changed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use flamewalk_core::coop::pause;
use flamewalk_core::{CompactSort, Graph, ResolvedScope, Totals, normalized_name};
use flamewalk_protocol::{Estimate, Function, NameChange, Origin, Stats, StatsDelta, Unit};

use crate::convert;
use crate::diff::Entry;
use crate::diff::names::StackChange;
use crate::diff::statistics::{estimate, logs, median, p_value, significant};

/// A change of less than this part of all self time is not worth a row, however sure it is.
const LEAST_CHANGE: i64 = 1000;
/// A stack with less than this part of its run is not kept.
const LEAST_STACK: i64 = 10_000;
const LISTED_OTHERS: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct RunId {
    pub(super) side: usize,
    pub(super) number: usize,
}

/// The count, total and self time in the runs that have any. Entries of one run are added up.
#[derive(Default)]
struct Series(Vec<(RunId, [i64; 3])>);

const SELF_TIME: usize = 2;

impl Series {
    fn values(&self, figure: usize, runs: [usize; 2]) -> [Vec<i64>; 2] {
        let mut values = runs.map(|count| vec![0_i64; count]);
        for (RunId { side, number }, figures) in &self.0 {
            values[*side][*number] = values[*side][*number].saturating_add(figures[figure]);
        }
        values
    }

    fn medians(&self, runs: [usize; 2]) -> StatsDelta {
        let [counts, totals, own] =
            [0, 1, SELF_TIME].map(|figure| self.values(figure, runs).map(|it| median(&it)));
        let stats = |side: usize| Stats {
            count: counts[side] as u64,
            total: totals[side],
            self_time: Some(own[side]),
        };
        StatsDelta {
            sides: [0, 1].map(|side| (counts[side] > 0).then(|| stats(side))),
            per_call: None,
        }
    }
}

/// The series whose self time has really changed, by their indexes, those that explain most first.
async fn real_changes(all: &[&Series], runs: [usize; 2]) -> Vec<(usize, Estimate)> {
    let (mut p_values, mut changes, mut whole) = (Vec::new(), Vec::new(), 0_i64);
    for series in all {
        let values = series.values(SELF_TIME, runs);
        let [before, after] = values.each_ref().map(|it| median(it));
        p_values.push(p_value([&logs(&values[0]), &logs(&values[1])]));
        changes.push(before.abs_diff(after));
        whole = whole.saturating_add(before);
        if p_values.len() % 256 == 0 {
            pause().await;
        }
    }
    let mut found = Vec::new();
    for (at, is_significant) in significant(&p_values).into_iter().enumerate() {
        if is_significant && changes[at] > (whole / LEAST_CHANGE) as u64 {
            let estimate = estimate(all[at].values(SELF_TIME, runs));
            found.extend(
                (estimate.log_interval[0] > 0.0 || estimate.log_interval[1] < 0.0)
                    .then_some((at, estimate)),
            );
            pause().await;
        }
    }
    found.sort_compactly_by_key(|&(at, _)| (Reverse(changes[at]), at));
    found
}

#[derive(Default)]
pub(super) struct Names(BTreeMap<Function, Series>);

impl Names {
    pub(super) async fn add(&mut self, run: RunId, resolved: &ResolvedScope) {
        for total in Totals::of(resolved).await.all() {
            if let Some(self_time) = total.self_time {
                let function = Function::named(
                    resolved.labels().text(total.name),
                    convert::origin(total.origin),
                );
                self.0
                    .entry(function)
                    .or_default()
                    .0
                    .push((run, [total.count.into(), total.total, self_time]));
            }
        }
    }

    /// Names that differ only in their numbers become one, unless every run has each of them.
    fn with_counters_folded(self, runs: usize) -> Vec<(Function, Series)> {
        let mut families = BTreeMap::<Function, Vec<(Function, Series)>>::new();
        for (function, series) in self.0 {
            families
                .entry(Function::named(normalized_name(&function.name), function.origin))
                .or_default()
                .push((function, series));
        }
        let fold = |(family, members): (Function, Vec<(Function, Series)>)| match members.len() > 1
            && members.iter().any(|it| it.1.0.len() < runs)
        {
            true => vec![(family, Series(members.into_iter().flat_map(|it| it.1.0).collect()))],
            false => members,
        };
        families.into_iter().flat_map(fold).collect()
    }

    /// The names that have changed, the heaviest of the others, and the number of all.
    pub(super) async fn compare(
        self,
        runs: [usize; 2],
        unit: Unit,
    ) -> (Vec<Entry<NameChange>>, Vec<(Function, Estimate)>, u64) {
        let names = self.with_counters_folded(runs[0] + runs[1]);
        let changes = real_changes(&Vec::from_iter(names.iter().map(|it| &it.1)), runs).await;
        let mut weights = Vec::from_iter(
            names.iter().map(|it| median(&it.1.values(SELF_TIME, runs)[0])).zip(0..),
        );
        changes.iter().for_each(|&(at, _)| weights[at].0 = 0);
        weights.sort_compactly_by_key(|&(weight, at): &(i64, usize)| (Reverse(weight), at));
        let others = weights.iter().take(LISTED_OTHERS).filter(|it| it.0 > 0);
        let others = others
            .map(|&(_, at)| (names[at].0.clone(), estimate(names[at].1.values(SELF_TIME, runs))));
        let entry = |(at, estimate): (usize, Estimate)| {
            let it = NameChange {
                function: names[at].0.clone(),
                delta: names[at].1.medians(runs),
                sums: Vec::new(),
            };
            Entry { file: None, unit, it, estimate: Some(estimate.into()) }
        };
        (changes.into_iter().map(entry).collect(), others.collect(), names.len() as u64)
    }
}

/// A stack is its last name, with any numbers as stars, and the index of the stack that it extends.
type StackKey = (Option<usize>, String, Origin);

#[derive(Default)]
pub(super) struct Stacks {
    stacks: Vec<(StackKey, Series)>,
    places: HashMap<StackKey, usize>,
}

impl Stacks {
    pub(super) async fn add(&mut self, run: RunId, resolved: &ResolvedScope) {
        let mut graph = Graph::top_down(resolved, resolved.main_origin()).await;
        let (least, origin) =
            (graph.width() / LEAST_STACK, convert::origin(resolved.main_origin()));
        let mut pending = Vec::from_iter(graph.children(None).map(|node| (None, node)));
        while let Some((parent, node)) = pending.pop() {
            if graph[node].width <= least {
                continue;
            }
            let key = (parent, normalized_name(resolved.labels().text(graph[node].name)), origin);
            let place = *self.places.entry(key.clone()).or_insert(self.stacks.len());
            self.stacks.extend((place == self.stacks.len()).then(|| (key, Series::default())));
            let self_time = graph.self_time(node).unwrap_or(0);
            let (figures, series) = (
                [graph[node].count.into(), graph[node].width, self_time],
                &mut self.stacks[place].1.0,
            );
            match series.last_mut().filter(|it| it.0 == run) {
                Some((_, sums)) => {
                    *sums = [0, 1, SELF_TIME].map(|at| sums[at].saturating_add(figures[at]))
                }
                None => series.push((run, figures)),
            }
            pending.extend(graph.children(Some(node)).map(|child| (Some(place), child)));
        }
    }

    /// The first `most` of the stacks that have changed, and how many others have.
    pub(super) async fn compare(
        self,
        runs: [usize; 2],
        unit: Unit,
        most: usize,
    ) -> (Vec<Entry<StackChange>>, u64) {
        let changes = real_changes(&Vec::from_iter(self.stacks.iter().map(|it| &it.1)), runs).await;
        let entry = |(at, estimate): (usize, Estimate)| {
            let upwards = std::iter::successors(Some(at), |&it| self.stacks[it].0.0);
            let mut names = Vec::from_iter(upwards.map(|it| self.stacks[it].0.1.clone()));
            names.reverse();
            let it = StackChange {
                names,
                origin: self.stacks[at].0.2,
                delta: self.stacks[at].1.medians(runs),
            };
            Entry { file: None, unit, it, estimate: Some(estimate.into()) }
        };
        let omitted = changes.len().saturating_sub(most) as u64;
        (changes.into_iter().take(most).map(entry).collect(), omitted)
    }
}
