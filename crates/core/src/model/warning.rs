//! Warnings about input that was skipped or repaired, counted by kind.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One kind of warning. Each reader declares its own kinds as statics.
#[derive(Debug, PartialEq, Eq)]
pub struct WarningKind {
    /// Scripts match on this, so it never changes.
    pub id: &'static str,
    /// True if part of the run is missing from the trace, for example because the file was cut
    /// short. Such a trace can be viewed, but it cannot pass a gate.
    pub is_data_loss: bool,
    /// The text after the count, in the singular (`one`) and plural (`many`): `frame never ended`.
    pub one: &'static str,
    pub many: &'static str,
    /// How the problem was handled, and what the user can do.
    pub explanation: &'static str,
}

/// A position in the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Place {
    Line(u64),
    /// A line and a byte offset in the decoded text, since many traces are a single line.
    Byte {
        line: u64,
        offset: u64,
    },
    Event {
        ordinal: u32,
        name: String,
    },
    /// A byte offset in a binary file, after decompression.
    Offset(u64),
    /// A named part of a document that is parsed whole, such as `thread 7`.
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
    /// `place` is called only for the first warning of a kind, so it may be slow.
    pub(crate) fn add(
        &mut self,
        kind: &'static WarningKind,
        count: u64,
        place: impl FnOnce() -> Place,
    ) {
        match self.0.iter_mut().find(|warning| warning.kind.id == kind.id) {
            // Two kinds can share an id. Report the kind that means data loss, and its place.
            Some(warning) if kind.is_data_loss && !warning.kind.is_data_loss => {
                *warning = Warning { kind, count: warning.count + count, first: place() }
            }
            Some(warning) => warning.count += count,
            None => self.0.push(Warning { kind, count, first: place() }),
        }
    }

    /// Adds a warning and keeps the earliest event as its place, for passes not in file order.
    pub(crate) fn add_at_event(&mut self, kind: &'static WarningKind, ordinal: u32, name: &str) {
        self.add_at_events(kind, 1, ordinal, name);
    }

    /// Adds the warnings that [`Self::add_at_event`] has collected on another thread.
    pub(crate) fn merge(&mut self, other: Warnings) {
        for Warning { kind, count, first } in other.0 {
            match first {
                Place::Event { ordinal, name } => self.add_at_events(kind, count, ordinal, &name),
                other => self.add(kind, count, || other),
            }
        }
    }

    fn add_at_events(&mut self, kind: &'static WarningKind, count: u64, ordinal: u32, name: &str) {
        let place = || Place::Event { ordinal, name: name.to_owned() };
        self.add(kind, count, place);
        for warning in self.0.iter_mut().filter(|warning| warning.kind.id == kind.id) {
            if matches!(warning.first, Place::Event { ordinal: first, .. } if ordinal < first) {
                warning.first = place();
            }
        }
    }
}
