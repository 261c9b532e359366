//! The frames next to a point of the path. Empty frames do not count, and the children of a frame
//! that is no work take its place.

use std::cmp::Reverse;
use std::iter::successors;

use crate::analysis::scope::ResolvedScope;
use crate::model::forest::{Forest, FrameId};
use crate::model::label::Labels;
use crate::model::time::Time;
use crate::model::trace::FrameRef;

#[derive(Clone, Copy)]
pub(super) struct WorkTree<'a> {
    pub(super) forest: &'a Forest,
    labels: &'a Labels,
}

impl<'a> WorkTree<'a> {
    pub(super) fn of(scope: &'a ResolvedScope, track: u32) -> Self {
        WorkTree { forest: scope.filtered.frames(track), labels: scope.labels() }
    }

    pub(super) fn parent(self, frame: FrameId) -> Option<FrameId> {
        successors(self.forest.parent(frame), |&it| self.forest.parent(it))
            .find(|&it| self.labels.is_work(self.forest[it].label))
    }

    /// The last child that has ended by `time`. With no parent, the roots of the first lane count.
    pub(super) fn last_ended(self, parent: Option<FrameId>, time: Time) -> Option<FrameId> {
        self.last_started(parent.ok_or(0), time, true)
    }

    /// The innermost frame that runs just before `time`, from `frame` down.
    pub(super) fn innermost(self, frame: Option<FrameId>, time: Time) -> Option<FrameId> {
        let running = |parent: Option<FrameId>| {
            self.last_started(parent.ok_or(0), time, false)
                .filter(|&it| self.forest[it].end >= time)
        };
        successors(frame.or_else(|| running(None)), |&it| running(Some(it))).last()
    }

    /// `among` is a parent, or else the first row of a lane.
    fn last_started(
        self,
        among: Result<FrameId, u32>,
        time: Time,
        must_have_ended: bool,
    ) -> Option<FrameId> {
        let started = |among: Result<FrameId, u32>| {
            let number = among.map_or_else(|row| row, |parent| parent.row + 1);
            let row = (number < self.forest.row_count()).then(|| self.forest.row(number))?;
            let all = among.map_or_else(|_| row.all(), |parent| self.forest.child_range(parent));
            Some((number, all.start..row.frames.partition_point(all, |it| it.start < time)))
        };
        let (mut siblings, mut outer) = (started(among)?, Vec::new());
        loop {
            let Some(id) = siblings.1.next_back().map(|index| FrameId::at(siblings.0, index))
            else {
                siblings = outer.pop()?;
                continue;
            };
            let frame = &self.forest[id];
            if !self.labels.is_work(frame.label) {
                outer.extend(started(Ok(id)).map(|inner| std::mem::replace(&mut siblings, inner)));
            } else if frame.duration() > 0 && (frame.end <= time || !must_have_ended) {
                return Some(id);
            }
        }
    }
}

/// The root that ends last within the scope's window. The longest wins a tie.
pub(super) fn last_root(scope: &ResolvedScope) -> Option<FrameRef> {
    let (origin, end) = (scope.main_origin(), scope.window.end);
    let timed = scope
        .tracks()
        .filter(|(_, it)| it.origin() == origin && it.has_self_time() && !it.is_summed);
    let roots = timed.flat_map(|(track, _)| {
        let tree = WorkTree::of(scope, track);
        tree.forest.root_rows().filter_map(move |row| {
            Some(FrameRef::frame(track, tree.last_started(Err(row), end, false)?))
        })
    });
    roots.max_by_key(|&it| (scope.filtered[it].end.min(end), Reverse(scope.filtered[it].start)))
}
