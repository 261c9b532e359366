//! Lays out frames that have no times: a frame's width is one step plus its children's widths.

use super::nested::NestedFrames;
use crate::model::forest::{Frame, Lane};
use crate::model::label::LabelId;
use crate::model::time::Time;
use crate::store::EventId;

#[derive(Clone, Copy, Debug)]
pub struct OutlineNode {
    /// The parent's index, which must be the previous node or one of that node's ancestors.
    pub parent: Option<u32>,
    pub label: LabelId,
    pub event: EventId,
    /// An event for arguments that were learned only after `event` had been stored.
    pub second_event: Option<EventId>,
}

pub(super) fn lay_out(nodes: impl IntoIterator<Item = OutlineNode>) -> NestedFrames {
    let mut lane = StepLane::default();
    let mut ancestors: Vec<u32> = Vec::new();
    for (position, node) in (0..).zip(nodes) {
        while ancestors.pop_if(|ancestor| Some(*ancestor) != node.parent).is_some() {}
        let mut frame = Frame::new(Time::default(), Time::default(), node.label, node.event);
        frame.end_event = node.second_event.unwrap_or(node.event);
        lane.push(ancestors.len(), frame);
        ancestors.push(position);
    }
    lane.frames.end_down_to(0, lane.now);
    lane.frames
}

/// A [`Lane`] that sets the times of its frames itself.
#[derive(Default)]
pub(crate) struct StepLane {
    frames: NestedFrames,
    now: Time,
}

impl StepLane {
    pub(crate) fn push(&mut self, depth: usize, mut frame: Frame) {
        self.frames.end_down_to(depth, self.now);
        (frame.start, self.now) = (self.now, self.now + 1);
        self.frames.push(frame);
    }

    pub(crate) fn finish(mut self) -> Lane {
        self.frames.end_down_to(0, self.now);
        self.frames.lane
    }
}
