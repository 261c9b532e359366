//! Frames that a reader already has as a tree, which need no sorting, pairing or nesting.

use crate::model::forest::{Frame, Lane};
use crate::model::label::LabelId;
use crate::model::time::Time;
use crate::store::EventId;

/// Frames come parents first, and in the order of their starts.
#[derive(Clone, Debug, Default)]
pub struct NestedFrames {
    pub(super) lane: Lane,
    open: usize,
    pub(super) len: usize,
}

impl NestedFrames {
    /// Begins a frame inside the innermost one that is open.
    #[inline]
    pub fn begin(&mut self, time: Time, label: LabelId, event: EventId) {
        self.push(Frame::new(time, time, label, event));
    }

    /// Ends every open frame but the outermost `depth`.
    #[inline]
    pub fn end_down_to(&mut self, depth: usize, time: Time) {
        (depth..self.open).for_each(|closed| self.lane.end_last(closed, time));
        self.open = depth;
    }

    #[inline]
    pub(super) fn push(&mut self, frame: Frame) {
        self.lane.push(self.open, frame);
        (self.open, self.len) = (self.open + 1, self.len + 1);
    }
}
