//! Turns stack samples into frames, for all the sampled formats. A frame lasts as long as
//! consecutive samples contain it.

mod anonymous;
mod lines;
mod timing;

use std::collections::hash_map::Entry;

use flamewalk_core::{
    CompactSort, EventId, LabelAttrs, LabelId, NestedFrames, Place, Role, Time, TraceBuilder,
    TrackId, Unit, WarningKind,
};
use foldhash::{HashMap, HashSet};
use serde_json::json;

pub(crate) use self::anonymous::{AnonymousNames, Definition};
pub(crate) use self::lines::LineWeights;
use self::timing::Changes;
pub(crate) use self::timing::{DEFAULT_INTERVAL, SampleTiming, median};
use super::track_ids::{compose, process};
use crate::api::error::ReadError;

/// A small file can repeat a deep stack many times, so frames are limited. This many take 3 GB.
pub(crate) const MAX_FRAMES: u64 = 60_000_000;

/// The sample type that counts each sample as one.
pub(crate) const SAMPLES: &str = "samples";

/// The sample type that weighs samples by time.
pub(crate) const TIME: &str = "time";

/// The function name given to a sample with no stack, so that it still counts in the total.
pub(crate) const NO_STACK: &str = "[no stack]";

pub(crate) static BAD_SAMPLE: WarningKind = WarningKind {
    id: "bad-sample",
    is_data_loss: true,
    one: "sample could not be read",
    many: "samples could not be read",
    explanation: "A sample is left out if it names a stack that the file lacks, or has no usable time or weight. \
        The recording may have lost some of its data.",
};

pub(crate) static OTHER_TYPE: WarningKind = WarningKind {
    id: "other-sample-type",
    is_data_loss: false,
    one: "sample or profile is of another type",
    many: "samples or profiles are of other types",
    explanation: "They cannot share an axis with those that are shown. Choose their type in the toolbar, or with `--sample-type`.",
};

static TOO_LIGHT: WarningKind = WarningKind {
    id: "too-light",
    is_data_loss: false,
    one: "sample is too light to have a width",
    many: "samples are too light to have a width",
    explanation: "The axis counts whole units, so a fraction of one is carried over to the next sample. \
        Write the weights in a smaller unit.",
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Function(u32);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stack(u32);

impl Stack {
    pub(crate) const EMPTY: Stack = Stack(0);
}

/// Maps a node's id to its parent and function. A node with no function adds no frame.
pub(crate) type Tree = HashMap<i64, (Option<i64>, Option<Function>)>;

/// The stack of each node of a [`Tree`].
pub(crate) struct NodeStacks(HashMap<i64, Option<Stack>>);

impl NodeStacks {
    pub(crate) fn get(&self, node: i64) -> Option<Stack> {
        *self.0.get(&node)?
    }
}

pub(crate) struct Stacks {
    /// Each function's label and raw arguments, which are JSON.
    functions: Vec<(LabelId, String)>,
    files: HashMap<Box<str>, usize>,
    /// Keyed by the indexes of a label and of a file, and a line.
    function_ids: HashMap<(usize, Option<usize>, Option<i64>), Function>,
    /// Each stack's parent stack, innermost function and depth.
    stacks: Vec<(Stack, Function, u32)>,
    stack_ids: HashMap<(Stack, Function), Stack>,
    frames: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) time: Time,
    pub(crate) stack: Stack,
    /// The unit of the weight depends on the [`SampleTiming`]. It is never negative.
    pub(crate) weight: f64,
}

impl Default for Stacks {
    fn default() -> Stacks {
        let stacks = vec![(Stack::EMPTY, Function(0), 0)];
        Stacks {
            functions: Vec::new(),
            files: HashMap::default(),
            function_ids: HashMap::default(),
            stacks,
            stack_ids: HashMap::default(),
            frames: 0,
        }
    }
}

impl Stacks {
    pub(crate) fn function(
        &mut self,
        name: &str,
        file: &str,
        line: Option<i64>,
        out: &mut TraceBuilder,
    ) -> Function {
        let label = out.label(name.as_bytes(), b"", LabelAttrs::default());
        let (line, count) = (line.filter(|&line| line > 0 && !file.is_empty()), self.files.len());
        let file_index = (!file.is_empty()).then(|| match self.files.get(file) {
            Some(&known) => known,
            None => *self.files.entry(file.into()).or_insert(count),
        });
        *self.function_ids.entry((label.index(), file_index, line)).or_insert_with(|| {
            let raw_args = match line {
                _ if file.is_empty() => String::new(),
                Some(line) => json!({"file": file, "line": line}).to_string(),
                None => json!({"file": file}).to_string(),
            };
            self.functions.push((label, raw_args));
            Function(self.functions.len() as u32 - 1)
        })
    }

    #[inline]
    pub(crate) fn call(&mut self, caller: Stack, function: Function) -> Stack {
        *self.stack_ids.entry((caller, function)).or_insert_with(|| {
            self.stacks.push((caller, function, self.stacks[caller.0 as usize].2 + 1));
            Stack(self.stacks.len() as u32 - 1)
        })
    }

    /// Interns the stack of these functions, which are given outermost first.
    pub(crate) fn stack(&mut self, functions: impl IntoIterator<Item = Function>) -> Stack {
        functions.into_iter().fold(Stack::EMPTY, |caller, function| self.call(caller, function))
    }

    /// The stack of each node. A node is left out if an ancestor is missing or they form a cycle.
    pub(crate) fn of_tree(&mut self, nodes: &Tree) -> NodeStacks {
        // A node has `None` while its ancestors are being looked for, and keeps it if they are lost.
        let mut stacks = HashMap::with_capacity_and_hasher(nodes.len(), Default::default());
        let mut path = Vec::new();
        for &id in nodes.keys() {
            let (mut next, mut caller) = (Some(id), Some(Stack::EMPTY));
            while let Some(id) = next.take() {
                match (stacks.entry(id), nodes.get(&id)) {
                    (Entry::Occupied(known), _) => caller = *known.get(),
                    (_, None) => caller = None,
                    (Entry::Vacant(place), Some(&(parent, function))) => {
                        place.insert(None);
                        path.push((id, function));
                        next = parent;
                    }
                }
            }
            for (id, function) in path.drain(..).rev() {
                caller = caller.map(|it| function.map_or(it, |function| self.call(it, function)));
                stacks.insert(id, caller);
            }
        }
        NodeStacks(stacks)
    }

    /// The label and a new event for a frame of `function`, for formats that list
    /// frames explicitly.
    pub(crate) fn frame(&self, function: Function, out: &mut TraceBuilder) -> (LabelId, EventId) {
        let (label, raw_args) = &self.functions[function.0 as usize];
        (*label, out.event(raw_args.as_bytes()))
    }

    /// In bytes.
    pub(crate) fn footprint(&self) -> u64 {
        200 * self.functions.len() as u64 + 50 * self.stacks.len() as u64
    }

    pub(crate) fn draw(
        &mut self,
        track: TrackId,
        mut samples: Vec<Sample>,
        timing: SampleTiming,
        out: &mut TraceBuilder,
    ) -> Result<(), ReadError> {
        samples.retain(|sample| sample.weight > 0.0);
        if !samples.is_sorted_by_key(|sample| sample.time) {
            samples.sort_compactly_by_key(|sample| sample.time);
        }
        let changes = match timing {
            SampleTiming::Continuous { end } => timing::continuous(&samples, end),
            SampleTiming::Every(interval) => timing::every(&samples, interval.max(1)),
            SampleTiming::Measured { jitter } => timing::measured(&samples, jitter),
            SampleTiming::Counted => {
                let weighed = samples.iter().map(|it| (it.stack, it.weight));
                return self.draw_summed(track, weighed, out);
            }
        };
        drop(samples);
        self.draw_changes(track, changes, out)
    }

    /// Lays the stacks end to end from zero, each as wide as its weight.
    pub(crate) fn draw_summed(
        &mut self,
        track: TrackId,
        weighed: impl Iterator<Item = (Stack, f64)>,
        out: &mut TraceBuilder,
    ) -> Result<(), ReadError> {
        let (mut sum, mut changes) = (0.0_f64, Vec::new());
        for (number, (stack, weight)) in (1..).zip(weighed.chain([(Stack::EMPTY, 0.0)])) {
            let start = Time::default() + sum.round() as i64;
            changes.push((start, stack));
            sum += weight.max(0.0);
            if weight > 0.0 && Time::default() + sum.round() as i64 == start {
                out.warn(&TOO_LIGHT, || Place::Part(format!("sample {number}")));
            }
        }
        out.mark_as_summed(track);
        self.draw_changes(track, changes, out)
    }

    /// Like [`Self::draw_summed`], for stacks whose order means nothing. Each is drawn once, and
    /// stacks with the same callers go side by side, so that they share those frames.
    pub(crate) fn draw_merged(
        &mut self,
        track: TrackId,
        weights: &HashMap<Stack, f64>,
        out: &mut TraceBuilder,
    ) -> Result<(), ReadError> {
        let mut by_caller =
            Vec::from_iter(self.stack_ids.iter().map(|(key, it)| (key.0.0, key.1, it.0)));
        by_caller.sort_compactly(Ord::cmp);
        let (mut weighed, mut pending) = (Vec::new(), vec![Stack::EMPTY]);
        while let Some(stack) = pending.pop() {
            weighed.extend(weights.get(&stack).map(|&weight| (stack, weight)));
            let [first, end] =
                [stack.0, stack.0 + 1].map(|id| by_caller.partition_point(|it| it.0 < id));
            pending.extend(by_caller[first..end].iter().rev().map(|it| Stack(it.2)));
        }
        self.draw_summed(track, weighed.into_iter(), out)
    }

    fn draw_changes(
        &mut self,
        track: TrackId,
        changes: Changes,
        out: &mut TraceBuilder,
    ) -> Result<(), ReadError> {
        let (mut entered, mut before) = (Vec::new(), Stack::EMPTY);
        // Frames are counted first only if there could be too many.
        let (mut count, depths) =
            (self.frames, changes.iter().map(|it| self.stacks[it.1.0 as usize].2));
        let may_be_too_many = count + depths.map(u64::from).sum::<u64>() > MAX_FRAMES;
        for &(_, stack) in changes.iter().take_while(|_| may_be_too_many) {
            self.part(std::mem::replace(&mut before, stack), stack, &mut entered);
            count += entered.len() as u64;
            if count > MAX_FRAMES {
                return Err(ReadError::TooManyFrames(MAX_FRAMES));
            }
        }
        let mut frames = NestedFrames::default();
        for (time, stack) in changes {
            let shared = self.part(std::mem::replace(&mut before, stack), stack, &mut entered);
            frames.end_down_to(shared, time);
            self.frames += entered.len() as u64;
            for &function in entered.iter().rev() {
                let (label, event) = self.frame(function, out);
                frames.begin(time, label, event);
            }
        }
        out.nested(track, frames);
        Ok(())
    }

    /// Returns how many frames the two stacks share. Fills `entered` with the rest of `new`,
    /// innermost first.
    fn part(&self, mut old: Stack, mut new: Stack, entered: &mut Vec<Function>) -> usize {
        entered.clear();
        loop {
            let ((old_parent, _, old_depth), (new_parent, function, depth)) =
                (self.stacks[old.0 as usize], self.stacks[new.0 as usize]);
            if old == new {
                return depth as usize;
            } else if old_depth > depth {
                old = old_parent;
            } else {
                entered.push(function);
                new = new_parent;
            }
        }
    }
}

/// The track for a thread's samples. Its id is `PID:TID/samples`, and its group is the process.
pub(crate) fn sampled_track(pid: &str, tid: &str, name: &str, out: &mut TraceBuilder) -> TrackId {
    let (mut id, group) = (Vec::new(), process(out, pid.as_bytes()));
    compose(&mut id, pid.as_bytes(), "", &[tid.as_bytes()]);
    id.extend_from_slice(b"/samples");
    out.track(&id, group, Role::Sampled, name.to_owned(), tid.parse().unwrap_or(u64::MAX))
}

/// Gives distinct ids to threads whose ids are missing or repeated.
#[derive(Default)]
pub(crate) struct ThreadIds(HashSet<(String, String)>);

impl ThreadIds {
    /// Returns `tid`, with `suffix` after it if an earlier thread has taken it.
    pub(crate) fn unique(&mut self, pid: &str, tid: &str, suffix: &str) -> String {
        let last_resort = format!("{tid} {suffix} {}", self.0.len());
        [tid.to_owned(), format!("{tid} {suffix}")]
            .into_iter()
            .find(|id| self.0.insert((pid.to_owned(), id.clone())))
            .unwrap_or_else(|| {
                self.0.insert((pid.to_owned(), last_resort.clone()));
                last_resort
            })
    }
}

/// Returns the index in `names` of the `wanted` sample type, or else `usual`. Also records the
/// sample types in the trace, with the chosen type first.
pub(crate) fn choose_type(
    names: &[impl AsRef<str>],
    usual: usize,
    wanted: Option<&str>,
    out: &mut TraceBuilder,
) -> usize {
    let chosen = names.iter().position(|name| Some(name.as_ref()) == wanted).unwrap_or(usual);
    let mut names: Vec<String> = names.iter().map(|name| name.as_ref().to_owned()).collect();
    names.get_mut(..=chosen).into_iter().for_each(|names| names.rotate_right(1));
    out.set_sample_types(names);
    chosen
}

/// Returns `None` if the time is not finite or is out of range.
pub(crate) fn time_of(nanoseconds: f64) -> Option<Time> {
    Time::new(nanoseconds.round() as i64).filter(|_| nanoseconds.is_finite())
}

pub(crate) fn bad_sample(of: &str, number: usize, out: &mut TraceBuilder) {
    out.warn(&BAD_SAMPLE, || Place::Part(format!("sample {} of {of}", number + 1)));
}

/// The axis unit for a file's unit name, and the factor that converts the file's values to it.
pub(crate) fn unit(word: &str) -> (Unit, f64) {
    match word {
        "nanoseconds" | "ns" => (Unit::Nanoseconds, 1.0),
        "microseconds" | "us" => (Unit::Nanoseconds, 1e3),
        "milliseconds" | "ms" => (Unit::Nanoseconds, 1e6),
        "seconds" | "s" => (Unit::Nanoseconds, 1e9),
        "bytes" => (Unit::Bytes, 1.0),
        _ => (Unit::Samples, 1.0),
    }
}
