//! A finished trace: groups of tracks on one axis.

use serde::{Deserialize, Serialize};

use crate::forest::{Forest, FrameId};
use crate::label::Labels;
use crate::series::Series;
use crate::store::{NoteReader, Notes};
use crate::time::{Unit, Window};
use crate::warning::Warning;

#[derive(Debug)]
pub struct Trace {
    pub(crate) unit: Unit,
    pub(crate) extent: Window,
    pub(crate) groups: Vec<Group>,
    pub(crate) tracks: Vec<Track>,
    pub(crate) flows: Vec<Flow>,
    pub(crate) labels: Labels,
    pub(crate) notes: Notes,
    pub(crate) warnings: Vec<Warning>,
}

impl Trace {
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// From the first event to the last.
    pub fn extent(&self) -> Window {
        self.extent
    }

    /// In display order. Each has at least one track.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// In display order, group by group. None is empty.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    pub fn flows(&self) -> &[Flow] {
        &self.flows
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    pub fn notes(&self) -> NoteReader<'_> {
        NoteReader::new(&self.notes)
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// A process.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    pub name: String,
}

/// What a track holds. Within a group, tracks come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Thread,
    /// The frames of the thread before it that cannot nest there. They are ranges over work that
    /// the thread counts already, so they have no self time.
    Overflow,
    /// Spans that belong to no thread.
    Async,
    Counter,
    /// Instants of a whole process or trace.
    Marks,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Track {
    /// Unique, and taken from the file: never from a name, nor from how lanes were packed.
    pub id: String,
    pub name: String,
    /// An index into [`Trace::groups`].
    pub group: usize,
    pub role: Role,
    pub frames: Forest,
    /// Instants, as one row of empty frames.
    pub marks: Forest,
    pub samples: Series,
}

impl Track {
    pub fn layer(&self, layer: Layer) -> &Forest {
        match layer {
            Layer::Frames => &self.frames,
            Layer::Marks => &self.marks,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Frames,
    Marks,
}

/// One frame or instant of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spot {
    /// An index into [`Trace::tracks`].
    pub track: u32,
    pub layer: Layer,
    pub frame: FrameId,
}

/// An arrow from a cause to its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    pub from: Spot,
    pub to: Spot,
}
