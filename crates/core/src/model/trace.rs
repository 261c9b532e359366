//! A finished trace: groups of tracks on one axis.

use std::collections::BTreeMap;
use std::ops::{Index, Range};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::forest::{Forest, Frame, FrameId};
use super::label::{Flags, LabelId, Labels, NameId, OutcomeCounts};
use super::resolution::Resolution;
use super::series::Series;
use super::time::{Time, Unit, Window};
use super::warning::Warning;
use crate::store::{EventId, RawArgs, RawArgsReader};

#[derive(Clone, Debug)]
pub struct Trace {
    pub(crate) unit: Unit,
    pub(crate) extent: Window,
    pub(crate) sources: Vec<Source>,
    pub(crate) alignment: Option<Alignment>,
    /// When two runs are [compared](Trace::beside): how many of the tracks belong to the first run.
    pub(crate) tracks_before: Option<u32>,
    /// When two runs are compared: the normalized name of each name, indexed by [`NameId`].
    pub(crate) normalized_names: Vec<NameId>,
    pub(crate) groups: Vec<Group>,
    pub(crate) tracks: Vec<Track>,
    pub(crate) flows: Vec<Flow>,
    pub(crate) labels: Labels,
    /// Shared with any relabelled or realigned copy of the trace.
    pub(crate) raw_args: Arc<RawArgs>,
}

impl Trace {
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// From the first event to the last.
    pub fn extent(&self) -> Window {
        self.extent
    }

    /// The groups in display order. Each has at least one track.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The tracks in display order, group by group. No track is empty.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// Returns the track with this id, and its index.
    pub fn find_track(&self, id: &str) -> Option<(u32, &Track)> {
        (0..).zip(&self.tracks).find(|(_, track)| track.id == id)
    }

    /// Returns 0 for a track of the first of two [compared](Trace::beside) runs, and otherwise 1.
    #[inline]
    pub fn side(&self, track: u32) -> usize {
        usize::from(track >= self.tracks_before.unwrap_or(0))
    }

    /// The name used to match frames across two runs. It is the label's name, with any counter that
    /// differs between the runs replaced by a star: `Step#12` becomes `Step#*`.
    #[inline]
    pub fn normalized_name(&self, label: LabelId) -> NameId {
        self.normalize(self.labels.name_id(label))
    }

    /// Like [`Self::normalized_name`], for a name.
    #[inline]
    pub fn normalize(&self, name: NameId) -> NameId {
        self.normalized_names.get(name.index()).copied().unwrap_or(name)
    }

    /// The normalized form of a name, so that a filter on the name applies to both compared runs.
    pub fn normalized_text<'a>(&'a self, name: &'a str) -> &'a str {
        self.labels.find_name(name).map_or(name, |name| self.labels.text(self.normalize(name)))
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

    /// The files that the trace was read from. There are several if it was [joined](Trace::join).
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The index in [`Self::sources`] of the file that the frame came from. For an [attached
    /// remark](Trace::attach_remarks) or an [embedded](Trace::embed) frame, this differs from its track's source.
    pub fn source_of(&self, frame: &Frame) -> usize {
        self.sources.partition_point(|source| source.events.end <= frame.event.0)
    }

    /// The file that a frame is shown as being from. An attached remark counts as a part of its timed
    /// file, but an embedded trace is a file of its own.
    #[inline]
    pub fn file_of(&self, track: u32, frame: &Frame) -> &Source {
        let own = &self.sources[self.source_of(frame)];
        if own.is_embedded { own } else { &self.sources[self.tracks[track as usize].source] }
    }

    /// The name of a track's process. It is empty if the track's own name starts with it, as it does
    /// where a file of several processes has been joined with others.
    pub fn process_of(&self, track: u32) -> &str {
        let track = &self.tracks[track as usize];
        let is_joined = self.alignment.is_some() || self.tracks_before.is_some();
        if is_joined { &self.sources[track.source].process } else { &self.groups[track.group].name }
    }

    /// Cuts the events into consecutive parts, a few for each core. A part is a list of runs of
    /// events, each with the index of its source.
    pub fn event_parts(&self) -> Vec<Vec<(usize, impl ExactSizeIterator<Item = EventId> + use<>)>> {
        const RUN: u32 = 1 << 12;
        let runs = self.sources.iter().enumerate().flat_map(|(index, Source { events, .. })| {
            let run = move |start: u32| (index, (start..events.end.min(start + RUN)).map(EventId));
            events.clone().step_by(RUN as usize).map(run)
        });
        crate::parallel::split(runs.collect(), |(_, events)| events.len())
    }

    /// Takes over the labels and raw arguments of another trace. Returns the new id of each of its
    /// labels, and the number to add to its events.
    pub(crate) fn absorb(&mut self, labels: Labels, raw_args: Arc<RawArgs>) -> (Vec<LabelId>, u32) {
        let earlier = Arc::make_mut(&mut self.raw_args).append(Arc::unwrap_or_clone(raw_args));
        (self.labels.absorb(&labels.into_list()), earlier)
    }

    pub fn event_count(&self) -> u32 {
        self.raw_args.events()
    }

    /// A copy with no tracks or flows.
    pub(crate) fn without_frames(&self) -> Trace {
        Trace {
            sources: self.sources.clone(),
            normalized_names: self.normalized_names.clone(),
            groups: self.groups.clone(),
            tracks: Vec::new(),
            flows: Vec::new(),
            labels: self.labels.clone(),
            raw_args: self.raw_args.clone(),
            ..*self
        }
    }
}

impl Index<FrameRef> for Trace {
    type Output = Frame;

    #[inline]
    fn index(&self, FrameRef { track, layer, frame }: FrameRef) -> &Frame {
        &self.tracks[track as usize].layer(layer)[frame]
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Source {
    /// The file's name. It is empty if the trace has only one source.
    pub name: String,
    /// The name of its process, if it has only one and has been joined with other files.
    pub process: String,
    /// The offset that was added to the file's own times to put it on the trace's axis.
    pub shift: i64,
    pub warnings: Vec<Warning>,
    /// The file's time range, before `shift` is added.
    pub extent: Window,
    /// The wall-clock time of the file's time zero, if the file gives it.
    pub clock: Option<i64>,
    /// The resolution at which the producer was asked to trace, if the file shows it.
    pub resolution: Option<Resolution>,
    /// The file's metadata about the whole run, as keys and raw values. Exports pass it on.
    pub file_metadata: Vec<(String, Vec<u8>)>,
    /// The sample types that the profile offers, such as CPU time or bytes. The first is in use.
    pub sample_types: Vec<String>,
    /// For a profile that says which line each sample was at.
    pub line_shares: Arc<LineShares>,
    /// Counts of duplicate decisions, which share the frame of an identical decision.
    pub(crate) repeats: OutcomeCounts,
    /// Whether the file is [inside a frame](Trace::embed) of another.
    pub is_embedded: bool,
    pub(crate) has_tracks: bool,
    pub(crate) events: Range<u32>,
}

impl Source {
    /// Where the file starts on the trace's axis.
    pub fn start(&self) -> Time {
        self.extent.start + self.shift
    }
}

/// For each source file and line: the fraction of the profile's weight whose innermost call was there.
pub type LineShares = BTreeMap<String, BTreeMap<u32, f64>>;

/// A group of tracks: a process, or a file if several files are joined.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    pub name: String,
}

/// What a track holds. Within a group, tracks come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Thread,
    /// Frames that do not nest on their thread, which is the preceding track. They overlap work
    /// that the thread already counts, so they have no self time.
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
    /// A unique id taken from the file. It never depends on a name or on how lanes were packed.
    pub id: String,
    pub name: String,
    /// An index into [`Trace::groups`].
    pub group: usize,
    /// An index into [`Trace::sources`].
    pub source: usize,
    pub role: Role,
    /// The frames' widths are sums, as in a flame graph, so their positions are not clock times.
    pub is_summed: bool,
    pub frames: Forest,
    /// Instants, stored as one row of zero-length frames.
    pub marks: Forest,
    pub samples: Series,
}

/// How a frame was recorded. Frames of different origins are never totalled together.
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

    /// The origin of the tracks that hold frames of this origin.
    pub fn of_track(self) -> Origin {
        if self == Origin::Annotation { Origin::Sync } else { self }
    }

    /// Given a track's origin (`self`), returns the origin of a frame with `label` on that track.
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

impl FrameRef {
    /// A frame, as opposed to an instant.
    pub fn frame(track: u32, frame: FrameId) -> FrameRef {
        FrameRef { track, layer: Layer::Frames, frame }
    }
}

/// An arrow from a cause to its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    pub from: FrameRef,
    pub to: FrameRef,
    /// The arrow leaves `leaves_after` ticks into `from`, and arrives `arrives_after` ticks into
    /// `to`.
    pub leaves_after: i64,
    pub arrives_after: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    /// Files keep their own times, offset by their wall-clock zero if they give one.
    Clock,
    /// Files are shifted so that they all start together.
    Start,
}
