//! From events in file order to a [`Trace`](crate::Trace).
//!
//! While a file is read, the builder only appends: files are not in time order, so nothing can be
//! paired or nested before the end. [`TraceBuilder::finish`] then runs these stages on each track:
//!
//! ```text
//! begins, ends ──sort──> pairing ──┐
//!                                  ├──> nesting ──> the thread's forest
//! whole frames ──sort──────────────┘       └──misfits──> packing ──> its overflow track
//! async begins, ends ──sort──> pairing ────────────────> packing ──> an async track
//! ```

mod assembly;
mod flows;
mod nesting;
mod packing;
mod pairing;
mod steps;
#[cfg(test)]
mod tests;

pub use flows::{Binding, FlowPoint, FlowRole};
pub use steps::OutlineNode;
pub(crate) use steps::StepLane;

use self::nesting::Timed;
use self::pairing::{AsyncEdge, Edge};
use crate::forest::Forest;
use crate::label::{LabelId, Labels, Traits};
use crate::series::Sample;
use crate::store::{EventId, NoteWriter, Runs};
use crate::time::{Time, Unit, Window};
use crate::trace::Role;
use crate::warning::{Place, WarningKind, Warnings};

/// Meaningful only for the builder that issued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupId(u32);

/// Meaningful only for the builder that issued it: the finished trace orders its tracks anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrackId(u32);

#[derive(Clone, Debug)]
pub struct TraceBuilder {
    unit: Unit,
    /// Inside out until the first event.
    extent: Window,
    groups: Vec<Heading>,
    tracks: Vec<TrackDraft>,
    async_edges: Runs<AsyncEdge>,
    flow_points: Runs<FlowPoint>,
    labels: Labels,
    notes: NoteWriter,
    warnings: Warnings,
}

/// The name of a group or track, and what decides its place.
#[derive(Clone, Debug)]
struct Heading {
    name: String,
    sort_index: i64,
    rank: u64,
}

#[derive(Clone, Debug)]
struct TrackDraft {
    id: String,
    heading: Heading,
    group: GroupId,
    role: Role,
    timed: Runs<Timed>,
    edges: Runs<Edge>,
    marks: Runs<Timed>,
    samples: Runs<Sample>,
    outline: Option<Forest>,
}

impl TraceBuilder {
    pub fn new(unit: Unit) -> Self {
        TraceBuilder {
            unit,
            extent: Window { start: Time::MAX, end: Time::MIN },
            groups: Vec::new(),
            tracks: Vec::new(),
            async_edges: Runs::default(),
            flow_points: Runs::default(),
            labels: Labels::default(),
            notes: NoteWriter::default(),
            warnings: Warnings::default(),
        }
    }

    /// `rank`, such as a process id, orders groups that nothing else tells apart.
    pub fn add_group(&mut self, name: String, rank: u64) -> GroupId {
        self.groups.push(Heading { name, sort_index: 0, rank });
        GroupId(self.groups.len() as u32 - 1)
    }

    /// `id` must be unique. A track that gets no events is left out of the trace.
    pub fn add_track(
        &mut self,
        group: GroupId,
        role: Role,
        id: String,
        name: String,
        rank: u64,
    ) -> TrackId {
        self.tracks.push(TrackDraft {
            id,
            heading: Heading { name, sort_index: 0, rank },
            group,
            role,
            timed: Runs::default(),
            edges: Runs::default(),
            marks: Runs::default(),
            samples: Runs::default(),
            outline: None,
        });
        TrackId(self.tracks.len() as u32 - 1)
    }

    pub fn rename_group(&mut self, group: GroupId, name: String) {
        self.groups[group.0 as usize].name = name;
    }

    pub fn rename_track(&mut self, track: TrackId, name: String) {
        self.draft(track).heading.name = name;
    }

    /// Lower goes first. It is 0 until set.
    pub fn sort_group(&mut self, group: GroupId, sort_index: i64) {
        self.groups[group.0 as usize].sort_index = sort_index;
    }

    /// Lower goes first. It is 0 until set.
    pub fn sort_track(&mut self, track: TrackId, sort_index: i64) {
        self.draft(track).heading.sort_index = sort_index;
    }

    #[inline]
    pub fn label(&mut self, name: &[u8], category: &[u8], traits: Traits) -> LabelId {
        self.labels.intern(name, category, traits)
    }

    /// Numbers the next event and keeps its note. The caller stops at [`MAX_EVENTS`](crate::MAX_EVENTS).
    #[inline]
    pub fn event(&mut self, note: &[u8]) -> EventId {
        self.notes.push(note)
    }

    pub fn event_count(&self) -> u32 {
        self.notes.events()
    }

    /// Counts an anomaly. `place` is called for the first of its kind only.
    pub fn warn(&mut self, kind: &'static WarningKind, place: impl FnOnce() -> Place) {
        self.warnings.add(kind, place);
    }

    /// Stretches the trace's extent to `time`. The methods that add something do so themselves.
    #[inline]
    pub fn cover(&mut self, time: Time) {
        self.extent = Window { start: self.extent.start.min(time), end: self.extent.end.max(time) };
    }

    /// A frame known only by its times. One that ends before it starts is empty.
    #[inline]
    pub fn complete(&mut self, track: TrackId, window: Window, label: LabelId, event: EventId) {
        let (start, end) = (window.start, window.end.max(window.start));
        self.cover(start);
        self.cover(end);
        self.draft(track).timed.push(Timed { start, end, label, event });
    }

    #[inline]
    pub fn begin(&mut self, track: TrackId, time: Time, label: LabelId, event: EventId) {
        self.cover(time);
        self.draft(track).edges.push(Edge::begin(time, label, event));
    }

    /// Ends the innermost open frame of the label's name, or of any name if that is empty.
    /// The frame takes on the label's outcome and flags.
    #[inline]
    pub fn end(&mut self, track: TrackId, time: Time, label: LabelId, event: EventId) {
        self.cover(time);
        self.draft(track).edges.push(Edge::end(time, label, event));
    }

    /// Begins a span on an async track. Spans of one `family` pair and nest as on a thread.
    pub fn begin_async(
        &mut self,
        track: TrackId,
        family: u32,
        time: Time,
        label: LabelId,
        event: EventId,
    ) {
        self.cover(time);
        self.async_edges.push(AsyncEdge { edge: Edge::begin(time, label, event), family, track });
    }

    /// As [`Self::end`]. The span stays on the track where it began.
    pub fn end_async(
        &mut self,
        track: TrackId,
        family: u32,
        time: Time,
        label: LabelId,
        event: EventId,
    ) {
        self.cover(time);
        self.async_edges.push(AsyncEdge { edge: Edge::end(time, label, event), family, track });
    }

    pub fn mark(&mut self, track: TrackId, time: Time, label: LabelId, event: EventId) {
        self.cover(time);
        self.draft(track).marks.push(Timed { start: time, end: time, label, event });
    }

    /// `value` must be finite.
    pub fn sample(&mut self, track: TrackId, time: Time, value: f64) {
        self.cover(time);
        self.draft(track).samples.push(Sample { time, value });
    }

    pub fn flow(&mut self, point: FlowPoint) {
        self.cover(point.time);
        self.flow_points.push(point);
    }

    /// All the frames of a track on a step axis, parents first.
    pub fn outline(&mut self, track: TrackId, nodes: impl IntoIterator<Item = OutlineNode>) {
        let forest = steps::lay_out(nodes);
        self.cover(Time::default());
        self.cover(Time::default() + forest.len() as i64);
        self.draft(track).outline = Some(forest);
    }

    #[inline]
    fn draft(&mut self, track: TrackId) -> &mut TrackDraft {
        &mut self.tracks[track.0 as usize]
    }
}
