//! A finished trace: groups of tracks on one axis.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::forest::{Forest, Frame, FrameId};
use super::label::{Flags, LabelId, Labels, NameId, OutcomeCounts};
use super::resolution::Resolution;
use super::series::Series;
use super::time::{Unit, Window};
use super::warning::Warning;
use crate::store::{EventId, RawArgs, RawArgsReader};

#[derive(Clone, Debug)]
pub struct Trace {
    pub(crate) unit: Unit,
    pub(crate) extent: Window,
    pub(crate) sources: Vec<Source>,
    pub(crate) alignment: Option<Alignment>,
    /// Of two runs [side by side](Trace::beside): how many of the tracks are the first's.
    pub(crate) tracks_before: Option<u32>,
    /// Of two runs: by name, the one that it is compared by.
    pub(crate) normalized_names: Vec<NameId>,
    pub(crate) groups: Vec<Group>,
    pub(crate) tracks: Vec<Track>,
    pub(crate) flows: Vec<Flow>,
    pub(crate) labels: Labels,
    pub(crate) raw_args: RawArgs,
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

    /// With its index.
    pub fn find_track(&self, id: &str) -> Option<(u32, &Track)> {
        (0..).zip(&self.tracks).find(|(_, track)| track.id == id)
    }

    /// 0 for the first of two runs [side by side](Trace::beside), and 1 for any other track.
    #[inline]
    pub fn side(&self, track: u32) -> usize {
        usize::from(track >= self.tracks_before.unwrap_or(0))
    }

    /// A label's name or, if two runs differ by a counter in that, the name without it.
    #[inline]
    pub fn normalized_name(&self, label: LabelId) -> NameId {
        self.normalize(self.labels.name_id(label))
    }

    #[inline]
    fn normalize(&self, name: NameId) -> NameId {
        self.normalized_names.get(name.index()).copied().unwrap_or(name)
    }

    /// What a filter on this name is about: its normalized name, so that it applies to both of two runs.
    pub fn find_normalized_name(&self, name: &str) -> Option<NameId> {
        self.labels.find_name(name).map(|name| self.normalize(name))
    }

    pub fn flows(&self) -> &[Flow] {
        &self.flows
    }

    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    pub fn raw_args(&self) -> RawArgsReader<'_> {
        RawArgsReader::new(&self.raw_args)
    }

    /// The files that it was read from: one, unless it was [joined](Trace::join).
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Which of them describes the frame. For a [attached](Trace::attach_remarks) one it is not its track's.
    pub fn source_of(&self, frame: &Frame) -> usize {
        self.sources.partition_point(|source| source.events.end <= frame.event.0)
    }

    pub fn event_count(&self) -> u32 {
        self.raw_args.events()
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// Empty if it is the only one.
    pub name: String,
    /// What was added to the file's own times to put it on the trace's axis.
    pub shift: i64,
    pub warnings: Vec<Warning>,
    /// In the file's own times.
    pub(crate) extent: Window,
    /// Where their zero is on the wall clock, if the file says.
    pub clock: Option<i64>,
    /// What its producer was asked to record, if the file shows.
    pub resolution: Option<Resolution>,
    /// What the file says of the whole run, as keys and their raw values, for an export to pass on.
    pub file_metadata: Vec<(String, Vec<u8>)>,
    /// What else its samples could have been weighed by. The first is the one that they are.
    pub sample_types: Vec<String>,
    /// The decisions that were folded into the frame of an identical one.
    pub(crate) repeats: OutcomeCounts,
    pub(crate) has_tracks: bool,
    pub(crate) events: Range<u32>,
}

impl Source {
    /// In the order of the file.
    pub fn events(&self) -> impl Iterator<Item = EventId> + use<> {
        self.events.clone().map(EventId)
    }
}

/// A process or, among several, a file.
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
    /// Frames that were inferred from samples of a stack.
    Sampled,
    /// Spans that belong to no thread.
    Async,
    Counter,
    /// Instants of a whole process or trace.
    Marks,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Track {
    /// Unique, and taken from the file: never from a name, nor from how lanes were packed.
    pub id: String,
    pub name: String,
    /// An index into [`Trace::groups`].
    pub group: usize,
    /// An index into [`Trace::sources`].
    pub source: usize,
    pub role: Role,
    /// Its widths are sums, so its left to right is not the clock.
    pub is_summed: bool,
    pub frames: Forest,
    /// Instants, as one row of empty frames.
    pub marks: Forest,
    pub samples: Series,
}

/// Frames of different origins are never totalled together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Sync,
    Async,
    Sampled,
    /// Copies of a thread's ranges that a profiler draws over the work that they launched.
    Annotation,
}

impl Origin {
    pub(crate) const COUNT: usize = 4;

    /// That of the tracks which hold such frames.
    pub fn of_track(self) -> Origin {
        if self == Origin::Annotation { Origin::Sync } else { self }
    }

    /// Takes the origin of a track, and gives that of a frame on it.
    #[inline]
    pub fn of_frame(self, labels: &Labels, label: LabelId) -> Origin {
        if labels.has(label, Flags::ANNOTATION) { Origin::Annotation } else { self }
    }
}

impl Track {
    pub fn origin(&self) -> Origin {
        match self.role {
            Role::Async => Origin::Async,
            Role::Sampled => Origin::Sampled,
            _ => Origin::Sync,
        }
    }

    /// See [`Role::Overflow`].
    pub fn has_self_time(&self) -> bool {
        self.role != Role::Overflow
    }

    pub fn layer(&self, layer: Layer) -> &Forest {
        match layer {
            Layer::Frames => &self.frames,
            Layer::Marks => &self.marks,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    Frames,
    Marks,
}

/// One frame or instant of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameRef {
    /// An index into [`Trace::tracks`].
    pub track: u32,
    pub layer: Layer,
    pub frame: FrameId,
}

/// An arrow from a cause to its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    pub from: FrameRef,
    pub to: FrameRef,
    /// How long after the start of `from` it leaves, and after that of `to` it arrives.
    pub leaves_after: i64,
    pub arrives_after: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    /// At the times that the files give, from the clock's zero where they state one.
    Clock,
    /// So that they all start together.
    Start,
}
