//! The frames or stacks that are merged into a graph node, and how to find those of its children.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::call_tree::CallTree;
use super::scope::ResolvedScope;
use super::sweep::Call;
use crate::model::forest::FrameId;
use crate::model::label::{Flags, LabelAttrs, NameId};

/// A frame or stack that is merged into a node.
#[derive(Clone, Copy, Debug)]
pub(super) enum NodeMember {
    /// In a top-down or callees graph: a track index and a frame of that track.
    Frame(u32, FrameId),
    /// In a callers or bottom-up graph: `from` is the stack that supplies the count and weight, and
    /// `at` is the stack reached so far on the way up, which supplies the name.
    Stack { from: u32, at: u32 },
}

/// What a member adds to its node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contribution {
    pub(super) name: NameId,
    pub(super) attrs: LabelAttrs,
    pub(super) count: u32,
    pub(super) width: i64,
    pub(super) is_before: bool,
}

/// The data that a [`NodeMember`] refers to.
#[derive(Debug)]
pub(super) struct MemberSource {
    pub(super) scope: ResolvedScope,
    pub(super) tree: Arc<CallTree>,
    /// In a top-down graph restricted by [`ResolvedScope::only`]: each ancestor of a counted frame,
    /// with the total time of the counted frames under it.
    ancestors: HashMap<(u32, FrameId), i64>,
}

impl MemberSource {
    pub(super) fn new(scope: &ResolvedScope, tree: Arc<CallTree>) -> MemberSource {
        MemberSource { scope: scope.clone(), tree, ancestors: HashMap::default() }
    }

    /// Fills `ancestors` for one track. A restricted top-down graph needs this before it is built.
    pub(super) async fn find_ancestors(&mut self, track: u32) {
        let MemberSource { scope, ancestors, .. } = self;
        // The open uncounted frames, each with the time of the counted frames under it, if any.
        let mut open: Vec<(FrameId, Option<i64>)> = Vec::new();
        let mut close_down_to = |open: &mut Vec<(FrameId, Option<i64>)>, depth: usize| {
            while open.len() > depth {
                let Some((frame, Some(time))) = open.pop() else { continue };
                ancestors.insert((track, frame), time);
                open.last_mut().into_iter().for_each(|(_, sum)| *sum.get_or_insert(0) += time);
            }
        };
        let take = |calls: &[Call]| {
            for call in calls.iter().filter(|call| call.is_work && !call.is_left_out) {
                close_down_to(&mut open, call.work_depth as usize);
                let is_inside_one_that_counts = open.len() < call.work_depth as usize;
                match open.last_mut() {
                    _ if is_inside_one_that_counts => {}
                    _ if !scope.counts(track, call.frame) => open.push((call.frame, None)),
                    Some((_, sum)) => *sum.get_or_insert(0) += call.duration,
                    None => {}
                }
            }
        };
        scope.sweep(track, take).await;
        close_down_to(&mut open, 0);
    }

    /// Whether a frame is counted or has a counted descendant. Call this only for a frame that has
    /// no counted ancestor.
    pub(super) fn leads_to_any(&self, member: NodeMember) -> bool {
        let NodeMember::Frame(track, id) = member else { return true };
        self.scope.counts(track, id) || self.ancestors.contains_key(&(track, id))
    }

    #[inline]
    pub(super) fn contribution(&self, member: NodeMember) -> Contribution {
        match member {
            NodeMember::Frame(track, id) => {
                let (frame, labels) = (&self.scope.filtered.frames(track)[id], self.scope.labels());
                let mut contribution = Contribution {
                    name: self.scope.name(frame.label),
                    is_before: self.scope.filtered.trace().side(track) == 0,
                    attrs: labels.attrs(frame.label),
                    count: 1,
                    width: self.scope.clip(frame),
                };
                if self.scope.only.is_some() {
                    match self.ancestors.get(&(track, id)) {
                        Some(&time) => contribution.width = time,
                        None if self.scope.counts(track, id) => {
                            contribution.attrs.flags |= Flags::MATCHED
                        }
                        None => {}
                    }
                }
                contribution
            }
            NodeMember::Stack { from, at } => {
                let (from, at) = (&self.tree.stacks[from as usize], &self.tree.stacks[at as usize]);
                Contribution {
                    name: at.name,
                    attrs: at.attrs,
                    count: from.count,
                    width: from.weight,
                    is_before: false,
                }
            }
        }
    }

    /// Calls `next` with each member of the next row: a frame's children, or a stack's caller.
    /// Returns the time in children that were skipped for being under the minimum duration.
    #[inline]
    pub(super) fn follow(&self, member: NodeMember, mut next: impl FnMut(NodeMember)) -> i64 {
        match member {
            NodeMember::Frame(track, id) => {
                let children = self.scope.filtered.frames(track).child_range(id);
                if children.is_empty() {
                    0
                } else if self.scope.only.is_some() && self.ancestors.contains_key(&(track, id)) {
                    self.frames(track, id.row + 1, children, |child| {
                        if self.leads_to_any(child) {
                            next(child);
                        }
                    });
                    0
                } else {
                    self.frames(track, id.row + 1, children, next)
                }
            }
            NodeMember::Stack { from, at } => {
                self.tree
                    .parent(at)
                    .into_iter()
                    .for_each(|at| next(NodeMember::Stack { from, at }));
                0
            }
        }
    }

    /// Like [`Self::follow`], but calls `next` with the frames in `range` of row `number`.
    #[inline]
    pub(super) fn frames(
        &self,
        track: u32,
        number: u32,
        range: Range<usize>,
        mut next: impl FnMut(NodeMember),
    ) -> i64 {
        let (forest, labels) = (self.scope.filtered.frames(track), self.scope.labels());
        // A `NOT_WORK` frame is replaced by its children.
        let (mut left_out, mut siblings, mut pending) = (0, Some((number, range)), Vec::new());
        while let Some((number, range)) = siblings {
            let row = forest.row(number);
            for index in self.scope.inside(row, range) {
                let (id, frame) = (FrameId::at(number, index), &row.frames[index]);
                let is_shown = frame.duration() >= self.scope.min_duration;
                match (labels.is_work(frame.label), is_shown) {
                    (true, true) => next(NodeMember::Frame(track, id)),
                    (true, false) => left_out += self.scope.clip(frame),
                    (false, true) => pending.push((number + 1, forest.child_range(id))),
                    (false, false) => {}
                }
            }
            siblings = std::iter::from_fn(|| pending.pop()).find(|(_, range)| !range.is_empty());
        }
        left_out
    }
}
