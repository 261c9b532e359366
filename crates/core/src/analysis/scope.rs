//! The set of frames that an analysis covers.

use std::ops::Range;
use std::sync::Arc;

use super::matches::Matches;
use crate::model::forest::{Forest, Frame, FrameId, Row};
use crate::model::label::{LabelId, Labels, NameId};
use crate::model::time::Window;
use crate::model::trace::{FrameRef, Layer, Origin, Track};
use crate::model::walk::Walk;
use crate::parallel;
use crate::transform::filtered::FilteredTrace;

/// The frames that a [`Walk`](crate::Walk) would visit on some tracks, clipped to a window.
///
/// Unlike in a walk, a frame that only touches the window's edge is left out with its subtree, so
/// that it is not counted as a zero-length call.
#[derive(Clone, Debug)]
pub struct ResolvedScope {
    pub filtered: Arc<FilteredTrace>,
    pub window: Window,
    /// Frames whose unclipped duration is shorter are left out. Their time is not added to the
    /// parent's self time.
    pub min_duration: i64,
    /// Track indexes, in ascending order.
    pub tracks: Vec<u32>,
    /// If true, totals and top-down graphs group by [normalized
    /// name](crate::Trace::normalized_name).
    pub by_normalized_name: bool,
    /// If set, totals and graphs count only these frames.
    pub only: Option<Arc<Matches>>,
}

impl ResolvedScope {
    /// A scope that covers all of the filtered trace.
    pub fn whole(filtered: Arc<FilteredTrace>) -> ResolvedScope {
        let tracks = (0..filtered.trace().tracks().len() as u32).collect();
        ResolvedScope {
            filtered,
            window: Window::ALL,
            min_duration: 0,
            tracks,
            by_normalized_name: false,
            only: None,
        }
    }

    /// Whether the scope leaves out nothing but what the filtered trace's resolution hides.
    pub fn is_whole(&self) -> bool {
        self.window == Window::ALL
            && self.min_duration <= 0
            && self.tracks.len() == self.filtered.trace().tracks().len()
            && !self.filtered.is_transformed()
    }

    /// Walks one layer of a track. The minimum duration does not apply to instants.
    pub fn walk(&self, track: u32, layer: Layer) -> Walk<'_> {
        let min_duration = if layer == Layer::Frames { self.min_duration } else { 0 };
        Walk::new(self.filtered.layer(track, layer), self.window, min_duration)
    }

    /// False if [`Self::only`] leaves the frame out.
    #[inline]
    pub fn counts(&self, track: u32, frame: FrameId) -> bool {
        self.only
            .as_ref()
            .is_none_or(|only| only.contains(FrameRef { track, layer: Layer::Frames, frame }))
    }

    pub fn labels(&self) -> &Labels {
        self.filtered.trace().labels()
    }

    #[inline]
    pub(super) fn name(&self, label: LabelId) -> NameId {
        if self.by_normalized_name {
            self.filtered.trace().normalized_name(label)
        } else {
            self.labels().name_id(label)
        }
    }

    /// This scope, restricted to the tracks of one [side](crate::Trace::side) of a comparison.
    pub fn side(&self, side: usize) -> ResolvedScope {
        let tracks =
            self.tracks.iter().copied().filter(|&it| self.filtered.trace().side(it) == side);
        ResolvedScope { tracks: tracks.collect(), ..self.clone() }
    }

    /// This scope cut into scopes of consecutive tracks, which can be analysed on separate cores.
    pub fn parts(&self) -> Vec<ResolvedScope> {
        let parts =
            parallel::split(self.tracks.clone(), |&track| self.filtered.frames(track).len());
        let (filtered, only) = (&self.filtered, &self.only);
        let part = |tracks| ResolvedScope {
            tracks,
            filtered: filtered.clone(),
            only: only.clone(),
            ..*self
        };
        parts.into_iter().map(part).collect()
    }

    pub fn tracks(&self) -> impl Iterator<Item = (u32, &Track)> {
        self.tracks.iter().map(|&index| (index, &self.filtered.trace().tracks()[index as usize]))
    }

    /// The origin that best represents the scope: thread frames, or else samples, or else async
    /// spans. Thread frames come first because the other two overlap the threads' work.
    pub fn main_origin(&self) -> Origin {
        let occurs = |origin: &Origin| {
            self.tracks().any(|(index, track)| {
                track.origin() == *origin && !self.filtered.frames(index).is_empty()
            })
        };
        [Origin::Sync, Origin::Sampled].into_iter().find(occurs).unwrap_or(Origin::Async)
    }

    /// The number of frames in the window, including frames under the minimum duration.
    pub fn frame_count(&self) -> usize {
        self.tracks.iter().map(|&track| self.frames_on(track)).sum()
    }

    /// Like [`Self::frame_count`], for one track.
    pub fn frames_on(&self, track: u32) -> usize {
        self.rows(self.filtered.frames(track)).map(|(_, frames)| frames.len()).sum()
    }

    /// The children of `parent` in time order, or the track's roots if `parent` is `None`.
    pub fn children(&self, track: u32, parent: Option<FrameId>) -> Vec<FrameId> {
        let forest = self.filtered.frames(track);
        let shown = |number: u32, siblings: Range<usize>| {
            let ids =
                self.inside(forest.row(number), siblings).map(move |at| FrameId::at(number, at));
            ids.filter(|&id| forest[id].duration() >= self.min_duration)
        };
        match parent.map(|parent| (parent.row + 1, forest.child_range(parent))) {
            Some((_, siblings)) if siblings.is_empty() => Vec::new(),
            Some((row, siblings)) => shown(row, siblings).collect(),
            None => {
                let lanes = forest.root_rows().flat_map(|row| shown(row, forest.row(row).all()));
                let mut roots: Vec<FrameId> = lanes.collect();
                forest.sort_by_start(&mut roots);
                roots
            }
        }
    }

    pub fn has_children(&self, FrameRef { track, frame, .. }: FrameRef) -> bool {
        let (forest, siblings) =
            (self.filtered.frames(track), self.filtered.frames(track).child_range(frame));
        !siblings.is_empty() && {
            let row = forest.row(frame.row + 1);
            row.first_at_least(self.inside(row, siblings), self.min_duration).is_some()
        }
    }

    /// How many levels, from the roots down, hold at most `frames` frames in total. Returns
    /// `u32::MAX` if all levels fit.
    pub fn levels_within(&self, frames: usize) -> u32 {
        let mut by_depth = Vec::new();
        for forest in self.tracks.iter().map(|&track| self.filtered.frames(track)) {
            for (row, inside) in self.rows(forest) {
                let depth = forest.depth(FrameId::at(row, 0)) as usize;
                by_depth.resize(by_depth.len().max(depth + 1), 0);
                by_depth[depth] += inside.len();
            }
        }
        let mut sum = 0;
        let overflows = |count: &usize| {
            sum += count;
            sum > frames
        };
        by_depth.iter().position(overflows).map_or(u32::MAX, |levels| levels as u32)
    }

    /// Narrows a range of siblings to the frames that are in the window.
    pub(super) fn inside(&self, row: &Row, siblings: Range<usize>) -> Range<usize> {
        let mut inside = row.touching(siblings, self.window);
        let borders = |at: usize| {
            self.clip(&row.frames[at]) == 0
                && row.frames[at].duration() > 0
                && self.window.duration() > 0
        };
        inside.start += usize::from(inside.clone().next().is_some_and(borders));
        inside.end -= usize::from(inside.clone().next_back().is_some_and(borders));
        inside
    }

    /// Each row's number, and the part of it that is in the window.
    pub(super) fn rows(&self, forest: &Forest) -> impl Iterator<Item = (u32, Range<usize>)> {
        let mut above = 0..0;
        (0..forest.row_count()).map(move |number| {
            let (row, children) =
                (forest.row(number), |at| forest.child_range(FrameId::at(number - 1, at)));
            let candidates = if row.is_top() {
                row.all()
            } else if above.is_empty() {
                0..0
            } else {
                children(above.start).start..children(above.end - 1).end
            };
            above = self.inside(row, candidates);
            (number, above.clone())
        })
    }

    /// The number of levels that the scope includes in the forest's deepest lane.
    pub(super) fn levels(&self, forest: &Forest) -> u32 {
        let shown = self.rows(forest).filter(|(row, frames)| {
            forest.row(*row).first_at_least(frames.clone(), self.min_duration).is_some()
        });
        shown.map(|(row, _)| forest.depth(FrameId::at(row, 0)) + 1).max().unwrap_or(0)
    }

    /// The tracks to merge into a graph. Overflow tracks are skipped, because their threads already
    /// count that time.
    pub(super) fn merged_tracks(&self, origin: Origin) -> impl Iterator<Item = u32> {
        self.tracks()
            .filter(move |(_, it)| it.origin() == origin && it.has_self_time())
            .map(|(index, _)| index)
    }

    /// How much of a frame that touches the window is inside it.
    #[inline]
    pub fn clip(&self, frame: &Frame) -> i64 {
        frame.window().overlap(self.window)
    }
}
