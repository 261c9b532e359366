//! The words that every message uses for a frame: its place, kind, outcome and origin.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

/// A frame or mark under the current filters. Meaningless under others, so never put it in a link.
/// A merged graph is a chart of one track, in which `index` alone tells a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrameHandle {
    pub track: u32,
    pub row: u32,
    pub index: u32,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    Optimize,
    Rule,
    Execute,
    Kernel,
    Builder,
    Other,
}

variants!(Kind, word);

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, VariantArray, IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    Applied,
    Declined,
    NoMatch,
    Analysis,
}

variants!(Outcome, word);

/// Frames of different origins are never totalled together.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    VariantArray,
    IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Origin {
    Sync,
    Async,
    Sampled,
    /// A copy of a CPU range, which a profiler draws over the GPU work that it launched.
    Annotation,
}

variants!(Origin, word);

impl Origin {
    /// A sampled frame is a run of samples, which may be many calls or a part of one.
    pub fn has_calls(self) -> bool {
        self != Origin::Sampled
    }
}

/// All the frames of one name and origin.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub origin: Origin,
}

/// A file may leave a frame unnamed, which must not look like a failure to draw it.
pub fn shown_name(name: &str) -> &str {
    if name.is_empty() { "(no name)" } else { name }
}
