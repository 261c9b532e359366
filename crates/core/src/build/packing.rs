//! Spans that may overlap in any way are packed into lanes, in O(log lanes) each.
//!
//! A span goes under the tightest open span of its family that contains it. If there is none, it
//! becomes a root in the first lane that is free.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::nesting::{Span, Stack};
use crate::forest::Forest;
use crate::time::Time;

#[derive(Default)]
pub(super) struct Packer {
    /// Each with the family of its open root.
    lanes: Vec<(Stack, u32)>,
    free: BinaryHeap<Reverse<usize>>,
    /// The lanes in use, by when their innermost span ends: overall, and within each family.
    by_end: BTreeSet<(Time, usize)>,
    by_family: BTreeSet<(u32, Time, usize)>,
}

impl Packer {
    /// Spans must come in order of start, parents first.
    pub(super) fn push(&mut self, family: u32, span: &Span) {
        let (start, end) = (span.frame.start, span.frame.end);
        // An empty span may be the last child of one that ends here, which `close_before` settles.
        while let Some(&(_, lane)) =
            self.by_end.first().filter(|&&(over, _)| over <= start && over < end)
        {
            self.update(lane, Stack::close_innermost);
        }
        let around =
            self.by_family.range((family, end, 0)..=(family, Time::MAX, usize::MAX)).next();
        let lane = match around {
            Some(&(_, _, lane)) => lane,
            None => self.take_free_lane(family),
        };
        self.update(lane, |stack| {
            stack.close_before(span);
            let fitted = stack.try_push(span);
            debug_assert!(fitted, "the lane was chosen for its room");
        });
    }

    pub(super) fn finish(self) -> Forest {
        Forest::from_lanes(self.lanes.into_iter().map(|(stack, _)| stack.lane))
    }

    fn take_free_lane(&mut self, family: u32) -> usize {
        let Reverse(lane) = self.free.pop().unwrap_or_else(|| {
            self.lanes.push(Default::default());
            Reverse(self.lanes.len() - 1)
        });
        self.lanes[lane].1 = family;
        lane
    }

    /// Changes a lane and keeps the indexes in step.
    fn update(&mut self, lane: usize, change: impl FnOnce(&mut Stack)) {
        let (stack, family) = &mut self.lanes[lane];
        if let Some(end) = stack.room() {
            self.by_end.remove(&(end, lane));
            self.by_family.remove(&(*family, end, lane));
        }
        change(stack);
        match stack.room() {
            Some(end) => {
                self.by_end.insert((end, lane));
                self.by_family.insert((*family, end, lane));
            }
            None => self.free.push(Reverse(lane)),
        }
    }
}
