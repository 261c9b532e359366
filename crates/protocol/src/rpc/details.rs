//! What the tooltip and the side panel say about a frame.

use serde::{Deserialize, Serialize};

use super::compare::{FrameDiff, StatsDelta};
use crate::frame::{FrameHandle, Function, Kind, Outcome};

/// What is quick to find out about a frame, or about a node of a merged graph.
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
    /// `None` for an instant, on an overflow lane, for a frame that is no work, and in a graph of callers.
    pub self_time: Option<i64>,
    /// It is a node of a graph in which what is above a node is what it calls.
    pub is_towards_callers: bool,
    pub unfinished: bool,
    /// For a node of a differential graph.
    pub delta: Option<StatsDelta>,
}

impl HoverInfo {
    /// For a node whose frames are calls: how many.
    pub fn calls(&self) -> Option<u64> {
        self.count.filter(|_| self.function.origin.has_calls())
    }

    /// Its duration, clipped to a range if there is one. `None` if it lies outside.
    pub fn length_within(&self, range: Option<(i64, i64)>) -> Option<i64> {
        let ((from, to), end) = (range.unwrap_or((0, i64::MAX)), self.start + self.duration?);
        Some(end.min(to) - self.start.max(from))
            .filter(|&length| length > 0 || length == end - self.start)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub hover_info: HoverInfo,
    /// `None` for an instant.
    pub path: Option<String>,
    pub category: String,
    /// Outermost first. Of a great many, only the nearest.
    pub ancestors: Vec<Ancestor>,
    pub line: Option<u64>,
    pub scope_path: Option<String>,
    pub status: Option<String>,
    /// Of a decision, in the program that was optimized.
    pub location: Option<String>,
    pub args: Vec<Arg>,
    pub flows: Vec<FlowEnd>,
    /// Those whose other end is filtered out, and those past the most that are listed.
    pub unlisted_flows: u64,
    /// Its place among the search's matches, from 0.
    pub match_rank: Option<u64>,
    /// Once two runs have been compared.
    pub frame_diff: Option<FrameDiff>,
}

impl Details {
    /// The names from the root down to it. `None` if it is too deep for all of them to be here.
    pub fn stack(&self) -> Option<Vec<String>> {
        let is_rooted = self.ancestors.first().is_none_or(|outermost| outermost.depth == 0);
        let above = self.ancestors.iter().map(|ancestor| &ancestor.name);
        is_rooted.then(|| above.chain([&self.hover_info.function.name]).cloned().collect())
    }

    /// A node of a merged graph has only its figures and its stack.
    pub fn of_node(hover_info: HoverInfo, ancestors: Vec<Ancestor>) -> Details {
        Details {
            hover_info,
            path: None,
            category: String::new(),
            ancestors,
            line: None,
            scope_path: None,
            status: None,
            location: None,
            args: Vec::new(),
            flows: Vec::new(),
            unlisted_flows: 0,
            match_rank: None,
            frame_diff: None,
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
    /// Where the arrow meets that frame, and where it meets this one.
    pub there: i64,
    pub here: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arg {
    /// A key, or an index in a list.
    pub name: String,
    pub value: ArgValue,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ArgValue {
    Text(String),
    Branch {
        summary: String,
        members: Vec<Arg>,
    },
    /// Stands for this many members that are too many to show.
    Omitted(u64),
}
