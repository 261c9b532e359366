//! Lays out frames that have no times: a frame's width is one step plus its children's widths.

use crate::model::forest::{Forest, Frame, Lane};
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

pub(super) fn lay_out(nodes: impl IntoIterator<Item = OutlineNode>) -> Forest {
    let mut lane = StepLane::default();
    let mut ancestors: Vec<u32> = Vec::new();
    for (position, node) in (0..).zip(nodes) {
        while ancestors.pop_if(|ancestor| Some(*ancestor) != node.parent).is_some() {}
        let mut frame = Frame::new(Time::default(), Time::default(), node.label, node.event);
        frame.end_event = node.second_event.unwrap_or(node.event);
        lane.push(ancestors.len(), frame);
        ancestors.push(position);
    }
    Forest::from_lanes([lane.finish()])
}

/// A [`Lane`] that sets the times of its frames itself.
#[derive(Default)]
pub(crate) struct StepLane {
    lane: Lane,
    open: usize,
    now: Time,
}

impl StepLane {
    pub(crate) fn push(&mut self, depth: usize, mut frame: Frame) {
        self.close_down_to(depth);
        frame.start = self.now;
        self.lane.push(depth, frame);
        (self.open, self.now) = (depth + 1, self.now + 1);
    }

    pub(crate) fn finish(mut self) -> Lane {
        self.close_down_to(0);
        self.lane
    }

    fn close_down_to(&mut self, depth: usize) {
        for closed in depth..self.open {
            self.lane.end_last(closed, self.now);
        }
    }
}
