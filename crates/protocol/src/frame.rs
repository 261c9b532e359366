//! One frame, as the tooltip and the side panel show it.

use serde::{Deserialize, Serialize};

/// A frame or mark under the current filters. Meaningless under others, so never put it in a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub track: u32,
    pub row: u32,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Optimize,
    Rule,
    Execute,
    Kernel,
    Builder,
    Other,
}

impl Kind {
    pub const ALL: [Kind; 6] =
        [Kind::Optimize, Kind::Rule, Kind::Execute, Kind::Kernel, Kind::Builder, Kind::Other];

    pub fn word(self) -> &'static str {
        ["optimize", "rule", "execute", "kernel", "builder", "other"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Applied,
    Declined,
    NoMatch,
    Analysis,
}

impl Outcome {
    pub const ALL: [Outcome; 4] =
        [Outcome::Applied, Outcome::Declined, Outcome::NoMatch, Outcome::Analysis];

    pub fn word(self) -> &'static str {
        ["applied", "declined", "no-match", "analysis"][self as usize]
    }
}

/// What is quick to find out about a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Glance {
    pub spot: Spot,
    pub name: String,
    pub kind: Kind,
    pub outcome: Option<Outcome>,
    pub reason: Option<String>,
    pub input: Option<String>,
    pub output: Option<String>,
    pub start: i64,
    /// `None` for an instant.
    pub duration: Option<i64>,
    /// `None` for an instant, and on an overflow lane.
    pub self_time: Option<i64>,
    pub unfinished: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub glance: Glance,
    /// `None` for an instant.
    pub path: Option<String>,
    pub category: String,
    pub parent: Option<Parent>,
    pub line: Option<u64>,
    pub args: Vec<Arg>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parent {
    pub name: String,
    pub duration: i64,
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

/// A file may leave a frame unnamed, which must not look like a failure to draw it.
pub fn shown_name(name: &str) -> &str {
    if name.is_empty() { "(no name)" } else { name }
}
