//! Connects flow points into arrows between frames.

use std::cell::OnceCell;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::TrackId;
use crate::model::forest::FrameId;
use crate::model::lookup::MAX_TIES;
use crate::model::time::Time;
use crate::model::trace::{Flow, FrameRef, Layer, Track};
use crate::model::warning::{WarningKind, Warnings};
use crate::store::{BlockSorter, EventId, Keyed};

static DANGLING: WarningKind = WarningKind {
    id: "dangling-flow",
    is_data_loss: false,
    one: "flow event connects nothing",
    many: "flow events connect nothing",
    explanation: "A flow event makes no arrow if its other end was not recorded, or if its thread \
        has no frame or instant at that time. No frame is affected.",
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FlowRole {
    Start,
    Step,
    /// A flow may finish many times. For example, one CUDA graph launch starts many kernels.
    Finish,
}

/// Which frame of its thread a flow point belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Binding {
    /// The innermost frame around the point's time, or an instant at that time.
    Enclosing,
    /// The next frame to start.
    Next,
    /// The frame that was begun by the point's own event.
    Own,
    /// The frame or instant, on any track, that was begun by the event with this index in the file.
    /// If that frame does not cover the point's time, the file has been edited, and
    /// [`Binding::Enclosing`] is used instead.
    Event(u32),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FlowPoint {
    /// The points of one flow share this number.
    pub flow: u32,
    pub time: Time,
    pub track: TrackId,
    pub event: EventId,
    pub role: FlowRole,
    pub binding: Binding,
    /// The flow is a correlation id, which the producer gives to every call, even a call that
    /// launches nothing. Such a flow starts only once, and an unconnected point is not a warning.
    pub is_correlation: bool,
}

impl Keyed for FlowPoint {
    type Key = (u32, Time);

    fn key(&self) -> Self::Key {
        // Sort a correlation's start first, since its two ends may use clocks that disagree.
        let is_first = self.is_correlation && self.role == FlowRole::Start;
        (self.flow, if is_first { Time::MIN } else { self.time })
    }
}

/// The point that the next arrow of a flow will leave from.
struct Source {
    point: FlowPoint,
    frame_ref: FrameRef,
    connected: bool,
    has_finished: bool,
}

/// Builds the arrows. `position` maps a builder's track id to an index in `tracks`.
pub(super) fn connect(
    points: BlockSorter<FlowPoint>,
    tracks: &[Track],
    position: impl Fn(TrackId) -> Option<u32>,
    warnings: &mut Warnings,
) -> Vec<Flow> {
    let (mut flows, by_event) = (Vec::new(), find_events(&points, tracks));
    let mut dangle = |point: FlowPoint| {
        if !point.is_correlation {
            warnings.add_at_event(&DANGLING, point.event.ordinal(), "");
        }
    };
    let mut source: Option<Source> = None;
    let (mut points, mut put_off) = (points.into_sorted().peekable(), None);
    let binders: Vec<Binder> =
        tracks.iter().map(|track| Binder { track, by_start: OnceCell::new() }).collect();
    while let Some(mut point) = put_off.take().or_else(|| points.next()) {
        // Threads flush in any order, so a finish can be written before a start of the same time.
        let may_be_early = point.role != FlowRole::Start
            && source
                .as_ref()
                .is_none_or(|from| from.point.flow != point.flow || from.has_finished);
        if let Some(start) = points.next_if(|next| {
            may_be_early && next.role == FlowRole::Start && next.key() == point.key()
        }) {
            put_off = Some(std::mem::replace(&mut point, start));
        }
        let named = if let Binding::Event(event) = point.binding { by_event[&event] } else { None };
        let is_at_its_time = |&FrameRef { track, layer, frame }: &FrameRef| {
            let frame = &tracks[track as usize].layer(layer)[frame];
            (frame.start..=frame.end).contains(&point.time)
        };
        let frame_ref = named.filter(is_at_its_time).or_else(|| {
            let track = position(point.track)?;
            let (layer, frame) = binders[track as usize].bind(&point)?;
            Some(FrameRef { track, layer, frame })
        });
        let is_other =
            |from: &mut Source| from.point.flow != point.flow || point.role == FlowRole::Start;
        if let Some(from) = source.take_if(is_other).filter(|from| !from.connected) {
            dangle(from.point);
        }
        let Some(frame_ref) = frame_ref else {
            dangle(point);
            continue;
        };
        let connected = source.is_some();
        if let Some(from) = &mut source {
            let after = |FrameRef { track, layer, frame }: FrameRef, time: Time| {
                let frame = &tracks[track as usize].layer(layer)[frame];
                (time - frame.start).clamp(0, frame.duration())
            };
            flows.push(Flow {
                from: from.frame_ref,
                to: frame_ref,
                leaves_after: after(from.frame_ref, from.point.time),
                arrives_after: after(frame_ref, point.time),
            });
            (from.connected, from.has_finished) = (true, point.role == FlowRole::Finish);
        }
        match point.role {
            FlowRole::Start | FlowRole::Step => {
                source = Some(Source { point, frame_ref, connected, has_finished: false })
            }
            FlowRole::Finish if !connected => dangle(point),
            FlowRole::Finish => {}
        }
    }
    if let Some(from) = source.filter(|from| !from.connected) {
        dangle(from.point);
    }
    flows
}

/// Finds the frame of each event that a [`Binding::Event`] refers to.
fn find_events(
    points: &BlockSorter<FlowPoint>,
    tracks: &[Track],
) -> HashMap<u32, Option<FrameRef>> {
    let named = points.iter().filter_map(|point| match point.binding {
        Binding::Event(event) => Some((event, None)),
        _ => None,
    });
    let mut frame_refs: HashMap<u32, Option<FrameRef>> = named.collect();
    for (track, source) in
        (0..).zip(tracks).take(if frame_refs.is_empty() { 0 } else { usize::MAX })
    {
        for layer in [Layer::Frames, Layer::Marks] {
            for frame in source.layer(layer).ids() {
                let event = source.layer(layer)[frame].event;
                frame_refs
                    .entry(event.0)
                    .and_modify(|frame_ref| *frame_ref = Some(FrameRef { track, layer, frame }));
            }
        }
    }
    frame_refs
}

struct Binder<'a> {
    track: &'a Track,
    /// Every frame, by start and then outermost first. Most traces never need it.
    by_start: OnceCell<Vec<FrameId>>,
}

impl Binder<'_> {
    fn bind(&self, point: &FlowPoint) -> Option<(Layer, FrameId)> {
        let (forest, time) = (&self.track.frames, point.time);
        let instant = self.track.marks.innermost_at(time);
        let enclosing = || {
            forest.innermost_at(time).filter(|&id| instant.is_none() || forest[id].start == time)
        };
        let frame = match point.binding {
            Binding::Enclosing | Binding::Event(_) => enclosing(),
            Binding::Next => self.starting_from(time).next(),
            Binding::Own => {
                let mut starting_now = self
                    .starting_from(time)
                    .take(MAX_TIES)
                    .take_while(|&id| forest[id].start == time);
                let is_own_instant =
                    instant.is_some_and(|it| self.track.marks[it].event == point.event);
                let own = starting_now.find(|&id| forest[id].event == point.event);
                own.or_else(|| enclosing().filter(|_| !is_own_instant))
            }
        };
        frame.map(|frame| (Layer::Frames, frame)).or(instant.map(|mark| (Layer::Marks, mark)))
    }

    fn starting_from(&self, time: Time) -> impl Iterator<Item = FrameId> {
        let forest = &self.track.frames;
        let ids = self.by_start.get_or_init(|| {
            let mut ids: Vec<FrameId> = forest.ids().collect();
            forest.sort_by_start(&mut ids);
            ids
        });
        ids[ids.partition_point(|&id| forest[id].start < time)..].iter().copied()
    }
}
