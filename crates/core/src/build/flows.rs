//! Flow points become arrows between frames.

use super::TrackId;
use crate::forest::{Forest, FrameId};
use crate::store::{EventId, Keyed};
use crate::time::Time;
use crate::trace::{Flow, Layer, Spot, Track};
use crate::warning::{WarningKind, Warnings};

static DANGLING: WarningKind = WarningKind {
    id: "dangling-flow",
    one: "flow event connects nothing",
    many: "flow events connect nothing",
    explanation: "A flow event makes no arrow if its other end was not recorded, or if its thread \
        has no frame or instant at that time. No frame is affected.",
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FlowRole {
    Start,
    Step,
    Finish,
}

/// Which frame of its thread a flow point belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// The innermost frame around its time, or an instant at that time.
    Enclosing,
    /// The next frame to start.
    Next,
    /// The frame that its own event began. Such a flow may finish many times.
    Own,
}

#[derive(Clone, Copy, Debug)]
pub struct FlowPoint {
    /// The points of one flow share this number.
    pub flow: u32,
    pub time: Time,
    pub track: TrackId,
    pub event: EventId,
    pub role: FlowRole,
    pub binding: Binding,
}

impl Keyed for FlowPoint {
    type Key = (u32, Time, FlowRole);

    fn key(&self) -> Self::Key {
        (self.flow, self.time, self.role)
    }
}

/// The point that the next arrow of a flow will leave from.
struct Source {
    point: FlowPoint,
    spot: Spot,
    connected: bool,
}

/// `position` says where a builder's track went in `tracks`.
pub(super) fn connect(
    sorted: impl Iterator<Item = FlowPoint>,
    tracks: &[Track],
    position: impl Fn(TrackId) -> Option<u32>,
    warnings: &mut Warnings,
) -> Vec<Flow> {
    let mut flows = Vec::new();
    let mut dangle = |point: FlowPoint| warnings.add_at_event(&DANGLING, point.event.ordinal(), "");
    let mut source: Option<Source> = None;
    for point in sorted {
        let spot =
            position(point.track).and_then(|track| bind(&point, track, &tracks[track as usize]));
        let is_other =
            |from: &mut Source| from.point.flow != point.flow || point.role == FlowRole::Start;
        if let Some(from) = source.take_if(is_other).filter(|from| !from.connected) {
            dangle(from.point);
        }
        let Some(spot) = spot else {
            dangle(point);
            continue;
        };
        let connected = source.is_some();
        if let Some(from) = &mut source {
            flows.push(Flow { from: from.spot, to: spot });
            from.connected = true;
        }
        match point.role {
            FlowRole::Start | FlowRole::Step => source = Some(Source { point, spot, connected }),
            FlowRole::Finish if !connected => dangle(point),
            FlowRole::Finish if point.binding == Binding::Own => {}
            FlowRole::Finish => source = None,
        }
    }
    if let Some(from) = source.filter(|from| !from.connected) {
        dangle(from.point);
    }
    flows
}

fn bind(point: &FlowPoint, position: u32, track: &Track) -> Option<Spot> {
    let (forest, time) = (&track.frames, point.time);
    let spot = |layer, frame| Spot { track: position, layer, frame };
    let innermost = innermost_at(forest, time);
    let instant = innermost_at(&track.marks, time).map(|mark| spot(Layer::Marks, mark));
    let frame = match point.binding {
        Binding::Enclosing => innermost.filter(|&id| instant.is_none() || forest[id].start == time),
        Binding::Next => next_to_start(forest, time, innermost.map_or(0, |id| id.row + 1)),
        Binding::Own => std::iter::successors(innermost, |&id| forest.parent(id))
            .take_while(|&id| forest[id].start == time)
            .find(|&id| forest[id].event == point.event)
            .or(innermost.filter(|_| instant.is_none())),
    };
    frame.map(|frame| spot(Layer::Frames, frame)).or(instant)
}

/// In a forest of one lane. Where one frame ends and another starts, it is the one that starts.
fn innermost_at(forest: &Forest, time: Time) -> Option<FrameId> {
    let last_begun = |row: u32, range| {
        let after = forest.row(row).frames.partition_point(range, |frame| frame.start <= time);
        after
            .checked_sub(1)
            .map(|index| FrameId::at(row, index))
            .filter(|&id| time <= forest[id].end)
    };
    let root = forest.root_rows().next().and_then(|row| last_begun(row, forest.row(row).all()));
    let descent = std::iter::successors(root, |&id| {
        let children = Some(forest.child_range(id)).filter(|children| !children.is_empty())?;
        last_begun(id.row + 1, children.clone())
            .filter(|child| child.index as usize >= children.start)
    });
    descent.last()
}

/// The outermost of the frames that start first from `time` on. None is deeper than `last_row`.
fn next_to_start(forest: &Forest, time: Time, last_row: u32) -> Option<FrameId> {
    let candidates = (0..forest.row_count().min(last_row + 1)).filter_map(|number| {
        let row = forest.row(number);
        let index = row.frames.partition_point(row.all(), |frame| frame.start < time);
        Some((row.frames.get(index)?.start, FrameId::at(number, index)))
    });
    candidates.min().map(|(_, id)| id)
}
