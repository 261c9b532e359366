//! What the nodes of a merged graph are made of, and how they lead on to the next row.

use std::ops::Range;
use std::sync::Arc;

use super::call_tree::CallTree;
use super::portion::Portion;
use crate::forest::FrameId;
use crate::label::{NameId, Traits};

/// Something that passes through a node.
#[derive(Clone, Copy, Debug)]
pub(super) enum Strand {
    /// On the way down: a frame of a track.
    Frame(u32, FrameId),
    /// On the way up: the stack whose figures it carries, and the one whose name it has reached.
    Stack { from: u32, at: u32 },
}

/// What a strand adds to its node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Share {
    pub(super) name: NameId,
    pub(super) traits: Traits,
    pub(super) count: u32,
    pub(super) width: i64,
    pub(super) is_before: bool,
}

/// Where strands come from.
#[derive(Debug)]
pub(super) struct Skein {
    pub(super) portion: Portion,
    pub(super) tree: Arc<CallTree>,
}

impl Skein {
    #[inline]
    pub(super) fn share(&self, strand: Strand) -> Share {
        match strand {
            Strand::Frame(track, id) => {
                let (frame, labels) = (&self.portion.view.frames(track)[id], self.portion.labels());
                Share {
                    name: self.portion.name(frame.label),
                    is_before: self.portion.view.trace().side(track) == 0,
                    traits: labels.traits(frame.label),
                    count: 1,
                    width: self.portion.clip(frame),
                }
            }
            Strand::Stack { from, at } => {
                let (from, at) = (&self.tree.stacks[from as usize], &self.tree.stacks[at as usize]);
                Share {
                    name: at.name,
                    traits: at.traits,
                    count: from.count,
                    width: from.weight,
                    is_before: false,
                }
            }
        }
    }

    /// Gives the strands that this one leads to. Returns how much of a frame's time is in children
    /// that are under the minimum duration, and so give none.
    #[inline]
    pub(super) fn follow(&self, strand: Strand, mut next: impl FnMut(Strand)) -> i64 {
        match strand {
            Strand::Frame(track, id) => {
                let children = self.portion.view.frames(track).child_range(id);
                if children.is_empty() { 0 } else { self.frames(track, id.row + 1, children, next) }
            }
            Strand::Stack { from, at } => {
                self.tree.parent(at).into_iter().for_each(|at| next(Strand::Stack { from, at }));
                0
            }
        }
    }

    /// Likewise for some neighbours in a row.
    #[inline]
    pub(super) fn frames(
        &self,
        track: u32,
        number: u32,
        range: Range<usize>,
        mut next: impl FnMut(Strand),
    ) -> i64 {
        let (forest, labels) = (self.portion.view.frames(track), self.portion.labels());
        // The children of a frame that is no work take its place.
        let (mut left_out, mut siblings, mut pending) = (0, Some((number, range)), Vec::new());
        while let Some((number, range)) = siblings {
            let row = forest.row(number);
            for index in self.portion.inside(row, range) {
                let (id, frame) = (FrameId::at(number, index), &row.frames[index]);
                let is_shown = frame.duration() >= self.portion.min_duration;
                match (labels.is_work(frame.label), is_shown) {
                    (true, true) => next(Strand::Frame(track, id)),
                    (true, false) => left_out += self.portion.clip(frame),
                    (false, true) => pending.push((number + 1, forest.child_range(id))),
                    (false, false) => {}
                }
            }
            siblings = std::iter::from_fn(|| pending.pop()).find(|(_, range)| !range.is_empty());
        }
        left_out
    }
}
