//! What the tooltip and the side panel say about a frame.

use serde::{Deserialize, Serialize};

use super::code::SourcePlace;
use super::compare::{FrameDiff, StatsDelta};
use super::gpu::GpuDetails;
use crate::frame::{FrameHandle, Function, Kind, Outcome};

/// The facts about a frame, or a node of a merged graph, that are cheap to look up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HoverInfo {
    pub handle: FrameHandle,
    pub function: Function,
    /// For a node: how many frames it stands for.
    pub count: Option<u64>,
    pub kind: Kind,
    pub outcome: Option<Outcome>,
    pub reason: Option<String>,
    pub input: Option<String>,
    pub output: Option<String>,
    pub start: i64,
    /// `None` for an instant.
    pub duration: Option<i64>,
    /// `None` for an instant, on an overflow track, for a frame that only marks a time range, and
    /// in a callers or bottom-up graph.
    pub self_time: Option<i64>,
    /// True for a node of a callers or bottom-up graph, where a node's parent is its callee.
    pub is_towards_callers: bool,
    pub unfinished: bool,
    /// The change between runs. Set only for a node of a differential graph.
    pub delta: Option<StatsDelta>,
}

impl HoverInfo {
    /// The number of calls merged into a node. `None` for a single frame and for sampled frames.
    pub fn calls(&self) -> Option<u64> {
        self.count.filter(|_| self.function.origin.has_calls())
    }

    /// The duration, clipped to `range` if given. `None` for an instant or a frame outside `range`.
    pub fn length_within(&self, range: Option<(i64, i64)>) -> Option<i64> {
        let ((from, to), end) = (range.unwrap_or((0, i64::MAX)), self.start + self.duration?);
        Some(end.min(to) - self.start.max(from))
            .filter(|&length| length > 0 || length == end - self.start)
    }
}

/// What a page on a slow connection learns of a frame before the user reaches it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prefetched {
    pub hover_info: HoverInfo,
    /// Where each arrow key leads, in the order of [`Direction::ALL`](crate::Direction::ALL).
    pub neighbours: Option<[FrameHandle; 4]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub hover_info: HoverInfo,
    /// The frame's name without the value that it is labelled by, if it has such a value.
    pub name_without_value: Option<String>,
    /// If two runs number the frame's name differently: that name with stars, as in `Step#*`.
    pub normalized_name: Option<String>,
    /// `None` for an instant.
    pub path: Option<String>,
    pub category: String,
    /// Outermost first. For a very deep frame, only the nearest ancestors are included.
    pub ancestors: Vec<Ancestor>,
    pub line: Option<u64>,
    pub scope_path: Option<String>,
    pub status: Option<String>,
    /// For a decision: its location in the program that was optimized.
    pub location: Option<String>,
    pub source: Option<SourcePlace>,
    /// The frame has a text before and after it.
    pub has_rewrite: bool,
    pub args: Vec<Arg>,
    pub flows: Vec<FlowEnd>,
    /// How many flows out of the frame, and into it, are not in `flows`, because their other end is
    /// hidden or the list is full.
    pub unlisted_flows: [u64; 2],
    /// The name in the file, whatever the frame is labelled by.
    pub true_name: String,
    /// Each is empty if it has no name, and the file is if the trace has only one.
    pub process: String,
    pub file: String,
    /// The frame's position among the search's matches, counted from 0.
    pub match_rank: Option<u64>,
    /// Set once two runs have been compared.
    pub frame_diff: Option<FrameDiff>,
    pub gpu: Option<GpuDetails>,
}

impl Details {
    /// Whether an idle gap is selected, which is no frame.
    pub fn is_gap(&self) -> bool {
        matches!(self.gpu, Some(GpuDetails::Gap(_)))
    }

    /// The names from the root down to this frame. `None` if `ancestors` was truncated.
    pub fn stack(&self) -> Option<Vec<String>> {
        let is_rooted = self.ancestors.first().is_none_or(|outermost| outermost.depth == 0);
        let above = self.ancestors.iter().map(|ancestor| &ancestor.name);
        is_rooted.then(|| above.chain([&self.hover_info.function.name]).cloned().collect())
    }

    /// The details of a node of a merged graph, which has only its statistics and its stack.
    pub fn of_node(hover_info: HoverInfo, ancestors: Vec<Ancestor>) -> Details {
        Details {
            hover_info,
            name_without_value: None,
            normalized_name: None,
            path: None,
            category: String::new(),
            ancestors,
            line: None,
            scope_path: None,
            status: None,
            location: None,
            source: None,
            has_rewrite: false,
            args: Vec::new(),
            flows: Vec::new(),
            unlisted_flows: [0; 2],
            true_name: String::new(),
            process: String::new(),
            file: String::new(),
            match_rank: None,
            frame_diff: None,
            gpu: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ancestor {
    pub handle: FrameHandle,
    pub depth: u32,
    pub name: String,
    pub duration: i64,
}

/// The other end of an arrow into or out of a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlowEnd {
    pub is_cause: bool,
    pub handle: FrameHandle,
    pub name: String,
    /// The times at which the arrow meets the other frame (`there`) and this frame (`here`).
    pub there: i64,
    pub here: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arg {
    /// A key, or an index in a list.
    pub name: String,
    pub value: ArgValue,
    /// The value as compact JSON, unless that is long.
    pub json: Option<String>,
    pub is_numeric: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ArgValue {
    Text(String),
    Branch {
        summary: String,
        members: Vec<Arg>,
    },
    /// A placeholder for this many members that were left out to keep the list short.
    Omitted(u64),
}
