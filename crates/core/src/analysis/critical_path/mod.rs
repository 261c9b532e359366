//! The chain of work that decided when something ended.
//!
//! The walk starts at the end and goes back in time. Wherever several things had to happen first,
//! it follows the one that happened last, so it finds the longest path through the dependencies.

mod neighbours;
#[cfg(test)]
mod tests;

use std::collections::BinaryHeap;
use std::ops::Range;

use self::neighbours::WorkTree;
use super::scope::ResolvedScope;
use crate::coop::{YIELD_INTERVAL, pause, sort_by};
use crate::model::forest::FrameId;
use crate::model::time::{Time, Window};
use crate::model::trace::{FrameRef, Role};
use crate::sort::CompactSort;

/// `to` could not go on at `arrives` before `from` had got as far as `leaves`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub from: FrameRef,
    pub leaves: Time,
    pub to: FrameRef,
    pub arrives: Time,
    /// The file does not state it, but the times suggest it.
    pub is_inferred: bool,
}

/// What a root frame waited for if it has no dependency.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrackOrder {
    /// The root before it, unless a root of another thread of its file ended later.
    Thread,
    /// The same, but the frames were put on the track only to be drawn, so every link is inferred.
    Lane,
    /// Always the root before it.
    Queue,
    /// Nothing.
    Unordered,
}

/// What the path is made from besides nesting.
pub trait Dependencies {
    fn order(&self, track: u32) -> TrackOrder;

    /// The dependencies of the frames on this source's tracks. It is asked once the path gets there.
    fn of_source(&self, source: usize) -> Vec<Dependency>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathFrame {
    pub frame: FrameRef,
    /// When the path first runs in the frame.
    pub start: Time,
    /// How long the path runs in the frame and in none of its children.
    pub on_path: i64,
}

#[derive(Debug)]
pub struct CriticalPath {
    pub window: Window,
    /// In ascending order of their frames. Each has some time on the path.
    pub frames: Vec<PathFrame>,
    /// The dependencies that the path follows, in time order.
    pub links: Vec<Dependency>,
}

impl CriticalPath {
    /// Walks back from `end` or, with `None`, from the last frame, until the scope's window starts.
    pub async fn of(
        scope: &ResolvedScope,
        end: Option<FrameRef>,
        dependencies: &dyn Dependencies,
    ) -> Option<CriticalPath> {
        let last = end.or_else(|| neighbours::last_root(scope))?;
        let time = scope.filtered[last].end.min(scope.window.end);
        let mut walk = BackwardWalk {
            scope,
            dependencies,
            sources: scope.filtered.trace().sources().iter().map(|_| None).collect(),
            track: last.track,
            open: Vec::new(),
            time,
            pending: Vec::new(),
            path: CriticalPath {
                window: Window { start: time, end: time },
                frames: Vec::new(),
                links: Vec::new(),
            },
        };
        walk.enter(walk.tree(last.track).innermost(Some(last.frame), time));
        while walk.advance() {
            pause().await;
        }
        walk.leave_all();
        let mut path = walk.path;
        path.links.reverse();
        sort_by(&mut path.frames, |a, b| (a.frame, a.start).cmp(&(b.frame, b.start))).await;
        path.frames.dedup_by(|later, first| {
            first.on_path += if later.frame == first.frame { later.on_path } else { 0 };
            later.frame == first.frame
        });
        path.window.start = path.frames.iter().map(|it| it.start).min()?;
        Some(path)
    }
}

struct BackwardWalk<'a> {
    scope: &'a ResolvedScope,
    dependencies: &'a dyn Dependencies,
    sources: Vec<Option<SourceState>>,
    track: u32,
    /// The frames that the walk has entered since it came to this track, innermost last. If there
    /// are none, it is between two roots.
    open: Vec<PathFrame>,
    time: Time,
    /// The indexes of the dependencies of the frames whose starts the walk has just passed.
    pending: Vec<usize>,
    path: CriticalPath,
}

struct SourceState {
    /// Sorted by target and arrival. Each is followed only once, so that no circle can trap the walk.
    dependencies: Vec<(Dependency, bool)>,
    /// For each thread and lane: the end of a root, no later one of which has ended by now.
    ends: BinaryHeap<(Time, FrameRef)>,
}

impl<'a> BackwardWalk<'a> {
    /// Returns whether there is more to do.
    #[inline(never)]
    fn advance(&mut self) -> bool {
        (0..YIELD_INTERVAL.div_ceil(4)).all(|_| self.time > self.scope.window.start && self.step())
    }

    /// Goes back to the previous start or end of a frame, or along a dependency.
    fn step(&mut self) -> bool {
        let Some(&PathFrame { frame, .. }) = self.open.last() else {
            return self.step_between_roots();
        };
        let (tree, start, time) =
            (self.tree(frame.track), self.scope.filtered[frame].start, self.time);
        let child = tree.last_ended(Some(frame.frame), time);
        let previous = child.map_or(start, |it| tree.forest[it].end).min(time);
        let (carried, arriving) = (self.pending.len(), self.arriving(frame, previous, time));
        self.pending.extend(arriving);
        if self.follow_latest(Some(previous)) {
            return true;
        }
        self.go_back_to(previous);
        if child.is_some() {
            self.pending.clear();
            self.enter(child);
        } else {
            // The parent started earlier, so what this frame waited for may be what that waited for.
            let at_start = self.arriving(frame, Time::MIN, start);
            self.pending.truncate(carried);
            self.pending.extend(at_start);
            self.leave();
            if self.open.is_empty() {
                self.enter(tree.parent(frame.frame));
            }
        }
        true
    }

    fn step_between_roots(&mut self) -> bool {
        let (track, time, order) = (self.track, self.time, self.dependencies.order(self.track));
        let has_order = matches!(order, TrackOrder::Thread | TrackOrder::Queue);
        let previous = self.tree(track).last_ended(None, time).map(|it| FrameRef::frame(track, it));
        let end = previous.filter(|_| has_order).map(|it| self.scope.filtered[it].end);
        let is_explained = !self.pending.is_empty() || order == TrackOrder::Queue;
        if self.follow_latest(end) {
            return true;
        }
        self.pending.clear();
        if self.scope.filtered.trace().tracks()[track as usize].role == Role::Overflow && track > 0
        {
            self.track -= 1;
            self.enter(self.tree(self.track).innermost(None, time));
            return true;
        } else if order == TrackOrder::Unordered {
            return false;
        }
        let latest = if is_explained { None } else { self.latest_root() };
        let is_later = |it: &FrameRef| {
            Some(self.scope.filtered[*it].end) > previous.map(|own| self.scope.filtered[own].end)
        };
        let Some(from) = latest.filter(is_later).or(previous) else { return false };
        let leaves = self.scope.filtered[from].end;
        if let Some(to) = self
            .path
            .frames
            .last()
            .filter(|_| leaves > self.scope.window.start && (from.track != track || !has_order))
        {
            self.path.links.push(Dependency {
                from,
                leaves,
                to: to.frame,
                arrives: time,
                is_inferred: true,
            });
        }
        (self.track, self.time) = (from.track, leaves);
        self.enter(Some(from.frame));
        true
    }

    /// Follows the pending dependency that was met last, if that was after `previous`.
    fn follow_latest(&mut self, previous: Option<Time>) -> bool {
        if self.pending.is_empty() {
            return false;
        }
        let (pending, time) = (std::mem::take(&mut self.pending), self.time);
        let all = &mut self.source().dependencies;
        let unused = pending.iter().copied().filter(|&it| !all[it].1);
        let latest = unused.max_by_key(|&it| (all[it].0.leaves.min(time), !all[it].0.is_inferred));
        let Some(latest) = latest.filter(|&it| Some(all[it].0.leaves.min(time)) > previous) else {
            self.pending = pending;
            return false;
        };
        all[latest].1 = true;
        let link = all[latest].0;
        self.go_back_to(link.leaves.min(time));
        self.leave_all();
        self.path.links.extend((self.time > self.scope.window.start).then_some(link));
        self.track = link.from.track;
        self.enter(Some(link.from.frame));
        true
    }

    /// The indexes of the frame's dependencies that arrive after `after` and by `until`.
    fn arriving(&mut self, frame: FrameRef, after: Time, until: Time) -> Range<usize> {
        let all = &self.source().dependencies;
        let [first, end] = [after, until]
            .map(|time| all.partition_point(|(it, _)| (it.to, it.arrives) <= (frame, time)));
        first..end
    }

    /// The root of a thread or lane of this source that ended last.
    fn latest_root(&mut self) -> Option<FrameRef> {
        loop {
            let (end, root) = *self.source().ends.peek()?;
            if end <= self.time {
                return Some(root);
            }
            let earlier = self.last_root_of(root.track);
            let ends = &mut self.source().ends;
            ends.pop();
            ends.extend(earlier);
        }
    }

    fn last_root_of(&self, track: u32) -> Option<(Time, FrameRef)> {
        let root = FrameRef::frame(track, self.tree(track).last_ended(None, self.time)?);
        Some((self.scope.filtered[root].end, root))
    }

    fn source(&mut self) -> &mut SourceState {
        let source = self.scope.filtered.trace().tracks()[self.track as usize].source;
        let state = self.sources[source].take().unwrap_or_else(|| {
            let mut dependencies = Vec::from_iter(
                self.dependencies.of_source(source).into_iter().map(|it| (it, false)),
            );
            dependencies.sort_compactly_by_key(|(it, _)| (it.to, it.arrives));
            let is_candidate = |track| {
                matches!(self.dependencies.order(track), TrackOrder::Thread | TrackOrder::Lane)
            };
            let own = self
                .scope
                .tracks()
                .filter(|&(index, it)| it.source == source && is_candidate(index));
            SourceState {
                dependencies,
                ends: own.filter_map(|(index, _)| self.last_root_of(index)).collect(),
            }
        });
        self.sources[source].insert(state)
    }

    fn go_back_to(&mut self, time: Time) {
        let start = time.max(self.scope.window.start);
        if let Some(open) = self.open.last_mut().filter(|_| start < self.time) {
            (open.on_path, open.start) = (open.on_path + (self.time - start), start);
        }
        self.time = time;
    }

    fn enter(&mut self, frame: Option<FrameId>) {
        self.open.extend(frame.map(|it| PathFrame {
            frame: FrameRef::frame(self.track, it),
            start: self.time,
            on_path: 0,
        }));
    }

    fn leave(&mut self) {
        self.path.frames.extend(self.open.pop().filter(|it| it.on_path > 0));
    }

    fn leave_all(&mut self) {
        while !self.open.is_empty() {
            self.leave();
        }
    }

    fn tree(&self, track: u32) -> WorkTree<'a> {
        WorkTree::of(self.scope, track)
    }
}
