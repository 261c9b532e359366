//! The critical path, as the timeline and its side panel show it.

use serde::{Deserialize, Serialize};

use crate::frame::{FrameAddress, FrameHandle};

/// What the path leads to the end of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PathTarget {
    /// The whole trace, or its range.
    Whole,
    /// A frame. For a step, the work that it launched counts too.
    Frame(FrameAddress),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PathSummary {
    pub span: (i64, i64),
    /// How much of the span the path spends in frames. The rest is latency between them.
    pub in_frames: i64,
    /// The heaviest names, heaviest first.
    pub names: Vec<PathName>,
    pub name_count: u64,
    /// The first links, in time order.
    pub links: Vec<PathLink>,
    pub link_count: u64,
    pub inferred_count: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathName {
    pub name: String,
    pub on_path: i64,
    /// The frame of this name that adds the most.
    pub heaviest: FrameHandle,
}

/// A place where the path follows a dependency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathLink {
    pub from: (FrameHandle, i64),
    pub to: (FrameHandle, i64),
    /// The file does not state the dependency, but its times suggest it.
    pub is_inferred: bool,
}
