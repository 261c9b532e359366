//! Whatever was skipped or repaired on the way in, counted by kind.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One kind of anomaly. Readers declare theirs as statics.
#[derive(Debug, PartialEq, Eq)]
pub struct WarningKind {
    /// Scripts match on this, so it never changes.
    pub id: &'static str,
    /// True if part of the run is missing from the trace, for example because the file was cut
    /// short. Such a trace can be viewed, but it cannot pass a gate.
    pub is_data_loss: bool,
    /// The words after a count of one, and after any other count.
    pub one: &'static str,
    pub many: &'static str,
    /// What was done about it, and what the user can do.
    pub explanation: &'static str,
}

/// Where in the input something is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Place {
    Line(u64),
    /// Many traces are a single line, so the offset in the decoded text comes too.
    Byte {
        line: u64,
        offset: u64,
    },
    Event {
        ordinal: u32,
        name: String,
    },
    /// In a binary file, once it is unpacked.
    Offset(u64),
    /// In a document that is read whole, such as `thread 7`.
    Part(String),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Place::Line(line) => write!(f, "line {line}"),
            Place::Offset(offset) => write!(f, "byte {offset}"),
            Place::Part(part) => write!(f, "{part:.80}"),
            Place::Byte { line, offset } => write!(f, "line {line}, byte {offset}"),
            Place::Event { ordinal, name } if name.is_empty() => write!(f, "event {ordinal}"),
            Place::Event { ordinal, name } => write!(f, "event {ordinal}, “{name:.80}”"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub kind: &'static WarningKind,
    pub count: u64,
    pub first: Place,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Warnings(pub(crate) Vec<Warning>);

impl Warnings {
    /// `place` is called for the first of a kind only, so it may be slow.
    pub(crate) fn add(
        &mut self,
        kind: &'static WarningKind,
        count: u64,
        place: impl FnOnce() -> Place,
    ) {
        match self.0.iter_mut().find(|warning| warning.kind.id == kind.id) {
            // Kinds can share an id. The one that lost data is the one to point at.
            Some(warning) if kind.is_data_loss && !warning.kind.is_data_loss => {
                *warning = Warning { kind, count: warning.count + count, first: place() }
            }
            Some(warning) => warning.count += count,
            None => self.0.push(Warning { kind, count, first: place() }),
        }
    }

    /// For passes that do not go in file order, and must still report the first in the file.
    pub(crate) fn add_at_event(&mut self, kind: &'static WarningKind, ordinal: u32, name: &str) {
        let place = || Place::Event { ordinal, name: name.to_owned() };
        self.add(kind, 1, place);
        for warning in self.0.iter_mut().filter(|warning| warning.kind.id == kind.id) {
            if matches!(warning.first, Place::Event { ordinal: first, .. } if ordinal < first) {
                warning.first = place();
            }
        }
    }
}
