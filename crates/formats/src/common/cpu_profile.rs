//! V8's sampled profiles: a `.cpuprofile` file, or the same data in chunks inside a trace.

use flamewalk_core::{CompactSort, Time, TraceBuilder, TrackId};
use foldhash::{HashMap, HashMapExt};
use serde::Deserialize;

use super::stacks::{
    AnonymousNames, Definition, LineWeights, NodeStacks, Sample, SampleTiming, Stack, Stacks,
    bad_sample, time_of,
};
use crate::api::error::ReadError;

const GARBAGE_COLLECTOR: &str = "(garbage collector)";

/// Times are in microseconds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Profile {
    pub(crate) start_time: Option<f64>,
    pub(crate) end_time: Option<f64>,
    pub(crate) nodes: Vec<Node>,
    /// The node id of each sample.
    pub(crate) samples: Vec<i64>,
    /// Each sample's time since the previous sample. Some deltas are negative.
    pub(crate) time_deltas: Vec<f64>,
    /// Before Node.js 10, `head` and `timestamps` took the place of `nodes` and `time_deltas`.
    head: Option<OldNode>,
    timestamps: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Node {
    id: i64,
    #[serde(default)]
    call_frame: CallFrame,
    parent: Option<i64>,
    #[serde(default)]
    children: Box<[i64]>,
    #[serde(default)]
    position_ticks: Box<[LineTicks]>,
}

/// How many samples found a node at a line, which counts from 1.
#[derive(Deserialize)]
struct LineTicks {
    line: i64,
    ticks: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallFrame {
    function_name: Box<str>,
    url: Box<str>,
    /// Lines and columns count from 0.
    line_number: Option<i64>,
    column_number: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OldNode {
    id: i64,
    function_name: Box<str>,
    url: Box<str>,
    /// Counts from 1.
    line_number: i64,
    children: Vec<OldNode>,
}

/// Converts the whole part and the fraction separately: an `f64` cannot hold epoch nanoseconds.
fn time_of_microseconds(time: f64) -> Option<Time> {
    time_of(time.fract() * 1e3)?.checked_add((time as i64).checked_mul(1000)?)
}

impl Node {
    fn function(&self) -> Definition<'_> {
        let CallFrame { function_name, url, line_number, column_number } = &self.call_frame;
        let [line, column] = [line_number, column_number].map(|it| Some((*it)?.saturating_add(1)));
        Definition { name: function_name, file: url, line, column }
    }
}

impl Profile {
    /// Converts older layouts, so that `nodes` and `time_deltas` are filled in.
    pub(crate) fn upgraded(mut self) -> Profile {
        let mut pending = Vec::from_iter(self.head.take().map(|head| (None, head)));
        // The old layout has its start and end in seconds, and its timestamps in microseconds.
        let is_after_start = |&first: &f64| first >= self.start_time.unwrap_or(0.0) * 1e6;
        if !pending.is_empty() && self.timestamps.first().is_none_or(is_after_start) {
            [self.start_time, self.end_time] =
                [self.start_time, self.end_time].map(|it| Some(it? * 1e6));
        }
        while let Some((parent, OldNode { id, function_name, url, line_number, children })) =
            pending.pop()
        {
            let line_number = line_number.checked_sub(1);
            let call_frame = CallFrame { function_name, url, line_number, column_number: None };
            self.nodes.push(Node {
                id,
                call_frame,
                parent,
                children: Box::default(),
                position_ticks: Box::default(),
            });
            pending.extend(children.into_iter().map(|child| (Some(id), child)));
        }
        if let Some(&first) = self.timestamps.first() {
            let delta = |last: &mut f64, &time: &f64| Some(time - std::mem::replace(last, time));
            self.time_deltas = self.timestamps.iter().scan(first, delta).collect();
            self.start_time = Some(first);
            self.end_time = self.timestamps.get(self.samples.len()).copied().or(self.end_time);
        } else if let ([], Some(start), Some(end)) =
            (&self.time_deltas[..], self.start_time, self.end_time)
        {
            // Samples with no times are spread evenly, as DevTools does.
            let interval = (end - start) / self.samples.len() as f64;
            let delta = |at| if at == 0 { 0.0 } else { interval };
            self.time_deltas = (0..self.samples.len()).map(delta).collect();
        }
        self
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = Definition<'_>> {
        self.nodes.iter().map(Node::function)
    }

    pub(crate) fn draw<'a>(
        &'a self,
        track: TrackId,
        is_counted: bool,
        names: &AnonymousNames<'a>,
        stacks: &mut Stacks,
        out: &mut TraceBuilder,
    ) -> Result<(), ReadError> {
        let of_node = self.stacks_by_node(names, stacks, out);
        let (mut now, mut samples) =
            (self.start_time.unwrap_or(0.0), Vec::with_capacity(self.samples.len()));
        for (number, &id) in self.samples.iter().enumerate() {
            let time = self.time_deltas.get(number).and_then(|delta| {
                now += delta;
                time_of_microseconds(now)
            });
            match time.zip(of_node.get(id)) {
                Some((time, stack)) => samples.push(Sample { time, stack, weight: 1.0 }),
                None => bad_sample("a V8 profile", number, out),
            }
        }
        if self.functions().any(|function| function.name == GARBAGE_COLLECTOR) {
            put_collections_on_stacks(&mut samples, stacks, out);
        }
        let end = self.end_time.and_then(time_of_microseconds);
        let timing =
            if is_counted { SampleTiming::Counted } else { SampleTiming::Continuous { end } };
        stacks.draw(track, samples, timing, out)
    }

    /// A node's ticks need not agree with its samples, so they only share out the samples' weight.
    pub(crate) fn weigh_lines(
        &self,
        is_counted: bool,
        stacks: &mut Stacks,
        out: &mut TraceBuilder,
    ) {
        let has_ticks = |node: &&Node| node.position_ticks.iter().any(|it| it.ticks > 0);
        let mut nodes = self.nodes.iter().filter(has_ticks).peekable();
        if nodes.peek().is_none() {
            return;
        }
        let (mut lines, mut weights) = (LineWeights::default(), self.node_weights(is_counted));
        for node in nodes {
            let Definition { name, file, line, .. } = node.function();
            let function = stacks.function(name, file, line, out);
            let all_ticks: f64 = node.position_ticks.iter().map(|it| f64::from(it.ticks)).sum();
            let of_tick = weights.remove(&node.id).unwrap_or(0.0) / all_ticks;
            for &LineTicks { line, ticks } in &node.position_ticks {
                lines.add(Some((function, line)), f64::from(ticks) * of_tick);
            }
        }
        lines.add(None, weights.into_values().sum());
        lines.finish(stacks, out);
    }

    /// The number of each node's samples, or their time. A sample lasts until the next.
    fn node_weights(&self, is_counted: bool) -> HashMap<i64, f64> {
        let advance = |now: &mut f64, delta: &f64| {
            *now += delta;
            Some(*now)
        };
        let mut times = Vec::from_iter(
            self.time_deltas
                .iter()
                .scan(self.start_time.unwrap_or(0.0), advance)
                .zip(&self.samples),
        );
        times.sort_compactly(|a, b| a.0.total_cmp(&b.0));
        let mut weights = HashMap::default();
        for (at, &(time, &id)) in times.iter().enumerate() {
            let end = times.get(at + 1).map(|it| it.0).or(self.end_time).unwrap_or(time);
            *weights.entry(id).or_default() += if is_counted { 1.0 } else { (end - time).max(0.0) };
        }
        weights
    }

    fn stacks_by_node<'a>(
        &'a self,
        names: &AnonymousNames<'a>,
        stacks: &mut Stacks,
        out: &mut TraceBuilder,
    ) -> NodeStacks {
        let parents: HashMap<i64, i64> = self
            .nodes
            .iter()
            .flat_map(|node| node.children.iter().map(|&child| (child, node.id)))
            .collect();
        let mut tree = HashMap::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let definition @ Definition { name, file, line, .. } = node.function();
            let function = (name != "(root)")
                .then(|| stacks.function(&names.name(definition), file, line, out));
            tree.insert(node.id, (node.parent.or(parents.get(&node.id).copied()), function));
        }
        for lost in self.nodes.iter().filter_map(|node| node.parent) {
            tree.entry(lost)
                .or_insert_with(|| (None, Some(stacks.function("(lost callers)", "", None, out))));
        }
        stacks.of_tree(&tree)
    }
}

/// V8 cannot walk the stack while it collects garbage, so those samples have no callers. This puts
/// each one on top of the previous sample's stack, which is the code that was interrupted.
fn put_collections_on_stacks(samples: &mut [Sample], stacks: &mut Stacks, out: &mut TraceBuilder) {
    let collector = stacks.function(GARBAGE_COLLECTOR, "", None, out);
    let (alone, mut interrupted) = (stacks.stack([collector]), Stack::EMPTY);
    samples.sort_compactly_by_key(|sample| sample.time);
    for sample in samples {
        if sample.stack == alone {
            sample.stack = stacks.call(interrupted, collector);
        } else {
            interrupted = sample.stack;
        }
    }
}
