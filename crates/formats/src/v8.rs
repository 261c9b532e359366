//! V8's sampled profiles: a `.cpuprofile`, or the same in pieces inside a trace.

use std::collections::HashMap;

use flamewalk_core::{TraceBuilder, TrackId};
use serde::Deserialize;

use crate::json::has_key;
use crate::stacks::{Pace, Sample, Stacks, bad_sample, is_counted, sampled_track, time_of};
use crate::whole::{self, Whole, malformed};
use crate::{Format, ReadError, trace_event};

pub(crate) static FORMAT: Format = Format {
    id: "cpuprofile",
    name: "V8 CPU profile",
    recognises: |head| {
        has_key(head, "functionName") && (has_key(head, "nodes") || has_key(head, "head"))
            || has_key(head, "timeDeltas")
    },
    new_reader: || Whole::reader(read),
    scan_slice: None,
    ..trace_event::FORMAT
};

/// Times are in microseconds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Profile {
    pub(crate) start_time: Option<f64>,
    pub(crate) nodes: Vec<Node>,
    /// Each is a node's id.
    pub(crate) samples: Vec<i64>,
    /// Each from the sample before. Some are negative.
    pub(crate) time_deltas: Vec<f64>,
    /// Before Node.js 10 there were these two instead.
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
    children: Vec<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CallFrame {
    function_name: String,
    url: String,
    /// From 0.
    line_number: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OldNode {
    id: i64,
    function_name: String,
    url: String,
    /// From 1.
    line_number: i64,
    children: Vec<OldNode>,
}

fn read(bytes: &[u8], wanted: Option<&str>, out: &mut TraceBuilder) -> Result<(), ReadError> {
    let mut profile: Profile = whole::value(bytes)?;
    let mut pending = Vec::from_iter(profile.head.take().map(|head| (None, head)));
    while let Some((parent, OldNode { id, function_name, url, line_number, children })) =
        pending.pop()
    {
        let call_frame = CallFrame { function_name, url, line_number: line_number.checked_sub(1) };
        profile.nodes.push(Node { id, call_frame, parent, children: Vec::new() });
        pending.extend(children.into_iter().map(|child| (Some(id), child)));
    }
    if let Some(&first) = profile.timestamps.first() {
        profile.time_deltas = profile
            .timestamps
            .iter()
            .scan(first, |last, &time| Some(time - std::mem::replace(last, time)))
            .collect();
        profile.start_time = Some(first);
    }
    if profile.nodes.is_empty() || profile.samples.is_empty() {
        return Err(malformed("the profile", "it has no `nodes` or no `samples`"));
    }
    let pace = if is_counted(wanted, out) { Pace::Counted } else { Pace::Continuous };
    profile.draw(sampled_track("0", "0", "JavaScript", out), pace, &mut Stacks::default(), out)
}

impl Profile {
    pub(crate) fn draw(
        self,
        track: TrackId,
        pace: Pace,
        stacks: &mut Stacks,
        out: &mut TraceBuilder,
    ) -> Result<(), ReadError> {
        let parents: HashMap<i64, i64> = self
            .nodes
            .iter()
            .flat_map(|node| node.children.iter().map(|&child| (child, node.id)))
            .collect();
        let mut tree = HashMap::new();
        for Node {
            id, call_frame: CallFrame { function_name, url, line_number }, parent, ..
        } in &self.nodes
        {
            let name = if function_name.is_empty() { "(anonymous)" } else { function_name };
            let function = (name != "(root)").then(|| {
                stacks.function(name, url, line_number.map(|it| it.saturating_add(1)), out)
            });
            tree.insert(*id, (parent.or(parents.get(id).copied()), function));
        }
        for lost in self.nodes.iter().filter_map(|node| node.parent) {
            tree.entry(lost)
                .or_insert_with(|| (None, Some(stacks.function("(lost callers)", "", None, out))));
        }
        let (of_node, mut now, mut samples) =
            (stacks.of_tree(&tree), self.start_time.unwrap_or(0.0), Vec::new());
        for (number, id) in self.samples.iter().enumerate() {
            let time = self.time_deltas.get(number).and_then(|delta| {
                now += delta;
                // In two parts, since a float has no room for the nanoseconds of an epoch time.
                time_of(now.fract() * 1e3)?.checked_add((now as i64).checked_mul(1000)?)
            });
            match time.zip(of_node.get(id)) {
                Some((time, &stack)) => samples.push(Sample { time, stack, weight: 1.0 }),
                None => bad_sample("a V8 profile", number, out),
            }
        }
        stacks.draw(track, samples, pace, out)
    }
}
