//! Types that describe a frame in messages: its handle, kind, outcome and origin.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::field::{Field, FieldValue};

/// Identifies a frame or mark under the current filters. Changing the filters invalidates it, so
/// never put it in a link. A merged graph has one track, and `index` alone identifies a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FrameHandle {
    pub track: u32,
    pub row: u32,
    pub index: u32,
}

/// Identifies a frame as a link does, by its track's id and its path. `name` is only for display.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FrameAddress {
    pub track: String,
    pub path: String,
    pub name: String,
}

/// A name, with the frame that a click on it leads to, if there is one that the filters show.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrameLink {
    pub name: String,
    pub handle: Option<FrameHandle>,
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

/// What decisions are grouped or filtered by.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    VariantArray,
    IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Grouping {
    #[default]
    Rule,
    Pass,
    File,
    Function,
}

variants!(Grouping, word);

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

/// All the frames of one name and origin, or of one group of the Functions table.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub origin: Origin,
    /// If there are any, the frames are those with all these values, and `name` is only for display.
    pub group: Vec<FieldValue>,
}

impl Function {
    pub fn named(name: impl Into<String>, origin: Origin) -> Function {
        Function { name: name.into(), origin, group: Vec::new() }
    }

    /// Whether both stand for the same frames.
    pub fn is_same_as(&self, other: &Function) -> bool {
        self.origin == other.origin
            && match self.group.is_empty() || other.group.is_empty() {
                true => self.is_name() && other.is_name() && self.name == other.name,
                false => self.group == other.group,
            }
    }

    /// The groups that hold this one, outermost first. They have no names.
    pub fn outer_groups(&self) -> impl DoubleEndedIterator<Item = Function> {
        let outer = |len| Function {
            name: String::new(),
            origin: self.origin,
            group: self.group[..len].to_vec(),
        };
        (1..self.group.len()).map(outer)
    }

    /// Whether it stands for every frame of one name.
    pub fn is_name(&self) -> bool {
        matches!(&*self.group, [] | [FieldValue { field: Field::Label | Field::Name, .. }])
    }
}

/// The name to display. An empty name gets a placeholder, so that it does not look like a bug.
pub fn shown_name(name: &str) -> &str {
    if name.is_empty() { "(no name)" } else { name }
}
