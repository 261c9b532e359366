//! From events in file order to a [`Trace`](crate::Trace).
//!
//! While a file is read, the builder only appends: files are not in time order, so nothing can be
//! paired or nested before the end. [`TraceBuilder::finish`] then runs these stages on each track:
//!
//! ```text
//! begins, ends ──sort──> pairing ──┐
//!                                  ├──> nesting ──> the thread's forest
//! whole frames ──sort──────────────┘       └──misfits──> packing ──> its overflow track
//! async begins, ends ──sort──> pairing ──> families ───> packing ──> an async track
//! ```

mod assembly;
mod embedding;
mod families;
mod flows;
mod nested;
mod nesting;
mod ordering;
mod packing;
mod pairing;
mod partial;
pub(crate) mod spans;
mod steps;
#[cfg(test)]
mod tests;

pub use self::embedding::Embedded;
pub use self::flows::{Binding, FlowPoint, FlowRole};
pub use self::nested::NestedFrames;
pub use self::partial::PartialTrace;
pub use self::steps::OutlineNode;
pub(crate) use self::steps::StepLane;

use serde::{Deserialize, Serialize};

use self::nesting::CompleteEvent;
use self::pairing::{AsyncEdge, Edge};
use crate::model::label::{LabelAttrs, LabelId, Labels, OutcomeCounts};
use crate::model::resolution::Resolution;
use crate::model::series::Sample;
use crate::model::time::{Time, Unit, Window};
use crate::model::trace::{LineShares, Role};
use crate::model::warning::{Place, Warning, WarningKind, Warnings};
use crate::store::{BlockSorter, EventId, Interner, RawArgsWriter};

/// Meaningful only for the builder that issued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GroupId(u32);

/// Meaningful only for the builder that issued it, because the finished trace reorders its tracks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrackId(u32);

#[derive(Clone, Debug)]
pub struct TraceBuilder {
    unit: Unit,
    /// Inverted (`start > end`) until the first event is added.
    extent: Window,
    clock: Option<i64>,
    is_unterminated: bool,
    resolution: Option<Resolution>,
    file_metadata: Vec<(String, Vec<u8>)>,
    repeats: OutcomeCounts,
    sample_types: Vec<String>,
    line_shares: LineShares,
    groups: Vec<Heading>,
    group_keys: Interner,
    tracks: Vec<TrackDraft>,
    track_ids: Interner,
    /// Interns the keys of async families and flows.
    keys: Interner,
    async_edges: BlockSorter<AsyncEdge>,
    flow_points: BlockSorter<FlowPoint>,
    labels: Labels,
    raw_args: RawArgsWriter,
    warnings: Warnings,
}

/// The name of a group or track, and the fields that decide its display order.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Heading {
    default_name: String,
    rank: u64,
    /// The name that the file gave, which overrides `default_name`.
    name: Option<String>,
    subtitle: Option<String>,
    sort_index: Option<i64>,
    is_summed: bool,
    /// Set if this thread is really an exported sampled track: the id of that track.
    sampled_id: Option<String>,
}

impl Heading {
    fn new(default_name: String, rank: u64) -> Heading {
        Heading {
            default_name,
            rank,
            name: None,
            subtitle: None,
            sort_index: None,
            is_summed: false,
            sampled_id: None,
        }
    }

    fn title(&self) -> String {
        let name = self.name.as_ref().unwrap_or(&self.default_name);
        self.subtitle
            .as_ref()
            .map_or_else(|| name.clone(), |subtitle| format!("{name} · {subtitle}"))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct TrackDraft {
    heading: Heading,
    group: GroupId,
    role: Role,
    timed: BlockSorter<CompleteEvent>,
    edges: BlockSorter<Edge>,
    marks: BlockSorter<CompleteEvent>,
    samples: BlockSorter<Sample>,
    /// Each is one lane. A track that has any ignores `timed` and `edges`.
    #[serde(skip)]
    nested: Vec<NestedFrames>,
}

impl TrackDraft {
    fn nested_len(&self) -> usize {
        self.nested.iter().map(|frames| frames.len).sum()
    }
}

impl TraceBuilder {
    pub fn new(unit: Unit) -> Self {
        TraceBuilder {
            unit,
            extent: Window { start: Time::MAX, end: Time::MIN },
            clock: None,
            is_unterminated: false,
            resolution: None,
            file_metadata: Vec::new(),
            repeats: OutcomeCounts::default(),
            sample_types: Vec::new(),
            line_shares: LineShares::new(),
            groups: Vec::new(),
            group_keys: Interner::default(),
            tracks: Vec::new(),
            track_ids: Interner::default(),
            keys: Interner::default(),
            async_edges: BlockSorter::default(),
            flow_points: BlockSorter::default(),
            labels: Labels::default(),
            raw_args: RawArgsWriter::default(),
            warnings: Warnings::default(),
        }
    }

    /// Changes the unit, for a file that declares its unit after reading has begun.
    pub fn set_unit(&mut self, unit: Unit) {
        self.unit = unit;
    }

    /// Sets the wall-clock time of the file's time zero, which is used to align it with other
    /// files.
    pub fn set_clock(&mut self, zero: i64) {
        self.clock = Some(zero);
    }

    /// Records that the file lacks its terminator, in a format that allows that. Frames that are
    /// still open then mean that the file was cut short.
    pub fn set_lacks_ending(&mut self) {
        self.is_unterminated = true;
    }

    /// Records the resolution at which the producer was asked to trace.
    pub fn set_resolution(&mut self, resolution: Resolution) {
        self.resolution = Some(resolution);
    }

    /// See [`Source::file_metadata`](crate::Source::file_metadata).
    pub fn add_file_metadata(&mut self, key: String, value: Vec<u8>) {
        self.file_metadata.push((key, value));
    }

    /// See [`Source::sample_types`](crate::Source::sample_types).
    pub fn set_sample_types(&mut self, chosen_first: Vec<String>) {
        self.sample_types = chosen_first;
    }

    pub fn set_line_shares(&mut self, shares: LineShares) {
        self.line_shares = shares;
    }

    /// Counts a duplicate decision, which shares the frame of an identical decision.
    pub fn count_repeat(&mut self, attrs: LabelAttrs) {
        self.repeats.count(attrs);
    }

    /// The group with this key. `name` and `rank` are used only if it is new.
    /// `rank`, such as a process id, orders groups that nothing else tells apart.
    pub fn group(&mut self, key: &[u8], name: String, rank: u64) -> GroupId {
        let number = self.group_keys.intern(key);
        if number as usize == self.groups.len() {
            self.groups.push(Heading::new(name, rank));
        }
        GroupId(number)
    }

    /// The track with this id. The other arguments are used only if it is new.
    /// A track that gets no events is left out of the trace.
    pub fn track(
        &mut self,
        id: &[u8],
        group: GroupId,
        role: Role,
        name: String,
        rank: u64,
    ) -> TrackId {
        let number = self.track_ids.intern(id);
        if number as usize == self.tracks.len() {
            self.tracks.push(TrackDraft {
                heading: Heading::new(name, rank),
                group,
                role,
                timed: BlockSorter::default(),
                edges: BlockSorter::default(),
                marks: BlockSorter::default(),
                samples: BlockSorter::default(),
                nested: Vec::new(),
            });
        }
        TrackId(number)
    }

    #[inline]
    pub fn find_track(&self, id: &[u8]) -> Option<TrackId> {
        self.track_ids.find(id).map(TrackId)
    }

    pub fn track_name(&self, track: TrackId) -> String {
        self.tracks[track.0 as usize].heading.title()
    }

    pub fn rename_group(&mut self, group: GroupId, name: String) {
        self.groups[group.0 as usize].name = Some(name);
    }

    /// Sets text to show after the group's name.
    pub fn subtitle_group(&mut self, group: GroupId, subtitle: String) {
        self.groups[group.0 as usize].subtitle = Some(subtitle);
    }

    pub fn rename_track(&mut self, track: TrackId, name: String) {
        self.draft(track).heading.name = Some(name);
    }

    /// Groups with a lower index come first. The default is 0.
    pub fn sort_group(&mut self, group: GroupId, sort_index: i64) {
        self.groups[group.0 as usize].sort_index = Some(sort_index);
    }

    /// Tracks with a lower index come first. The default is 0.
    pub fn sort_track(&mut self, track: TrackId, sort_index: i64) {
        self.draft(track).heading.sort_index = Some(sort_index);
    }

    /// See [`Track::is_summed`](crate::Track::is_summed).
    pub fn mark_as_summed(&mut self, track: TrackId) {
        self.draft(track).heading.is_summed = true;
    }

    /// Turns a thread back into the sampled track `id`, which an export had written as a thread.
    pub fn mark_as_sampled(&mut self, track: TrackId, id: String) {
        self.draft(track).heading.sampled_id = Some(id);
    }

    /// Interns the key of an async family or a flow. `key` must hold every field that identifies
    /// it.
    pub fn key(&mut self, key: &[u8]) -> u32 {
        self.keys.intern(key)
    }

    /// Estimates the peak memory, in bytes, that the builder needs from now until it is finished.
    pub fn footprint(&self) -> u64 {
        let tracks = self.tracks.iter().map(|track| {
            let frames = track.timed.len() + track.marks.len() + track.nested_len();
            1000 + 33 * frames as u64 + 20 * (track.edges.len() + track.samples.len()) as u64
        });
        let loose = 48 * (self.async_edges.len() + self.flow_points.len()) as u64;
        tracks.sum::<u64>()
            + loose
            + self.keys.footprint()
            + self.labels.footprint()
            + self.raw_args.footprint()
    }

    #[inline]
    pub fn label(&mut self, name: &[u8], category: &[u8], attrs: LabelAttrs) -> LabelId {
        self.labels.intern(name, category, attrs)
    }

    /// The first label that was made with this name, if it also has this category.
    #[inline(always)]
    pub fn first_label(&self, name: &[u8], category: &[u8]) -> Option<LabelId> {
        self.labels.first(name, category)
    }

    /// Stores the next event's raw arguments and returns its id. The caller must stop at
    /// [`MAX_EVENTS`](crate::MAX_EVENTS).
    #[inline]
    pub fn event(&mut self, raw_args: &[u8]) -> EventId {
        self.raw_args.push(raw_args)
    }

    pub fn event_count(&self) -> u32 {
        self.raw_args.events()
    }

    /// Counts a warning. `place` is called only for the first warning of each kind.
    pub fn warn(&mut self, kind: &'static WarningKind, place: impl FnOnce() -> Place) {
        self.warnings.add(kind, 1, place);
    }

    /// Adds a warning that was counted while reading a [`PartialTrace`].
    pub fn add_warning(&mut self, Warning { kind, count, first }: Warning) {
        self.warnings.add(kind, count, || first);
    }

    /// Extends the trace's extent to include `time`. Methods that add an event call this
    /// themselves.
    #[inline]
    pub fn cover(&mut self, time: Time) {
        self.extent = Window { start: self.extent.start.min(time), end: self.extent.end.max(time) };
    }

    /// Adds a frame with a known start and end. If it ends before it starts, its length is zero.
    #[inline]
    pub fn complete(&mut self, track: TrackId, window: Window, label: LabelId, event: EventId) {
        let (start, end) = (window.start, window.end.max(window.start));
        self.cover(start);
        self.cover(end);
        self.draft(track).timed.push(CompleteEvent { start, end, label, event });
    }

    #[inline]
    pub fn begin(&mut self, track: TrackId, time: Time, label: LabelId, event: EventId) {
        self.cover(time);
        self.draft(track).edges.push(Edge::begin(time, label, event));
    }

    /// Ends the innermost open frame with the label's name, or with any name if the label's name is
    /// empty. The frame takes on the label's outcome and flags.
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

    /// Like [`Self::end`], for an async span. The span stays on the track where it began.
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
        self.draft(track).marks.push(CompleteEvent { start: time, end: time, label, event });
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

    /// Sets all the frames of a track whose unit is [`Unit::Steps`]. Parents must come first.
    pub fn outline(&mut self, track: TrackId, nodes: impl IntoIterator<Item = OutlineNode>) {
        self.cover(Time::default());
        self.nested(track, steps::lay_out(nodes));
    }

    /// Adds a lane of frames, all of which have ended. The track must get its frames in no other way.
    pub fn nested(&mut self, track: TrackId, frames: NestedFrames) {
        if let Some(Window { start, end }) = frames.lane.extent() {
            self.cover(start);
            self.cover(end);
            self.draft(track).nested.push(frames);
        }
    }

    #[inline]
    fn draft(&mut self, track: TrackId) -> &mut TrackDraft {
        &mut self.tracks[track.0 as usize]
    }
}
