//! Types that describe a frame in messages: its handle, kind, outcome and origin.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

/// Identifies a frame or mark under the current filters. Changing the filters invalidates it, so
/// never put it in a link. A merged graph has one track, and `index` alone identifies a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

/// How a frame was recorded. Frames of different origins are never totalled together.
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
    /// Whether each frame is one call. A sampled frame may be many calls, or part of a call.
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

/// The name to display. An empty name gets a placeholder, so that it does not look like a bug.
pub fn shown_name(name: &str) -> &str {
    if name.is_empty() { "(no name)" } else { name }
}
