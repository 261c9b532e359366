//! Spans that may overlap in any way are packed into lanes, in O(log lanes) each.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::nesting::{Span, Stack};
use crate::model::forest::Forest;
use crate::model::time::Time;

/// Spans must come in order of start, parents first.
#[derive(Default)]
pub(super) struct Packer {
    lanes: Vec<Stack>,
    free: BinaryHeap<Reverse<usize>>,
    /// The lanes in use, by when their innermost open span ends.
    busy: BTreeSet<(Time, usize)>,
}

impl Packer {
    /// Puts the span under the tightest open span that contains it, or else in the first free lane.
    pub(super) fn nest(&mut self, span: &Span) {
        self.close_until(span.frame.start);
        let around = self.busy.range((span.frame.end, 0)..).next().copied();
        around.inspect(|entry| _ = self.busy.remove(entry));
        let lane = around.map_or_else(|| self.take_free_lane(), |(_, lane)| lane);
        self.open(lane, span);
    }

    /// Puts the span in the first free lane, and returns the lane for adding the span's
    /// descendants.
    pub(super) fn add_root(&mut self, span: &Span) -> usize {
        self.close_until(span.frame.start);
        let lane = self.take_free_lane();
        self.open(lane, span);
        lane
    }

    pub(super) fn add_descendant(&mut self, lane: usize, depth: u32, span: &Span) {
        self.lanes[lane].lane.push(depth as usize, span.frame);
    }

    pub(super) fn finish(self) -> Forest {
        drop((self.free, self.busy));
        Forest::from_lanes(self.lanes.into_iter().map(|stack| stack.lane))
    }

    fn open(&mut self, lane: usize, span: &Span) {
        let fitted = self.lanes[lane].try_push(span);
        debug_assert!(fitted, "the lane was chosen for its room");
        self.busy.insert((span.frame.end, lane));
    }

    fn close_until(&mut self, time: Time) {
        while let Some(&(_, lane)) = self.busy.first().filter(|&&(end, _)| end <= time) {
            self.busy.pop_first();
            self.lanes[lane].close_innermost();
            match self.lanes[lane].room() {
                Some(end) => _ = self.busy.insert((end, lane)),
                None => self.free.push(Reverse(lane)),
            }
        }
    }

    fn take_free_lane(&mut self) -> usize {
        self.free.pop().map(|Reverse(lane)| lane).unwrap_or_else(|| {
            self.lanes.push(Stack::default());
            self.lanes.len() - 1
        })
    }
}
