//! The frames of one track, stored row by row just as they are drawn.
//!
//! ```text
//! lane 0  row 0  [ a              ] [ b     ]      first_child: a → 0, b → 2
//!         row 1   [ c  ] [ d     ]   [ e ]
//! lane 1  row 2        [ f               ]         roots that overlap take another lane
//! ```
//!
//! Invariant: the frames of a row are sorted and never overlap, so both starts and ends can be
//! binary searched. A frame's children are neighbours in the next row, from its `first_child` to
//! that of the frame after it. Parent, depth and self time follow from this and take no space.

use std::ops::{Index, Range};

use super::label::LabelId;
use super::time::{Time, Window};
use crate::coop::pause;
use crate::sort::CompactSort;
use crate::store::{Blocks, EventId, RangeMaxTree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub(crate) start: Time,
    pub(crate) end: Time,
    pub(crate) label: LabelId,
    pub(crate) event: EventId,
    /// The same as `event` unless a separate event ended the frame.
    pub(crate) end_event: EventId,
    first_child: u32,
}

const _: () = assert!(size_of::<Frame>() == 32);

impl Frame {
    pub(crate) fn new(start: Time, end: Time, label: LabelId, event: EventId) -> Frame {
        Frame { start, end, label, event, end_event: event, first_child: 0 }
    }

    pub fn window(&self) -> Window {
        Window { start: self.start, end: self.end }
    }

    #[inline]
    pub fn duration(&self) -> i64 {
        self.end - self.start
    }

    pub fn label(&self) -> LabelId {
        self.label
    }

    /// The one or two events whose raw arguments describe this frame.
    pub fn events(&self) -> impl Iterator<Item = EventId> + use<> {
        [self.event].into_iter().chain((self.end_event != self.event).then_some(self.end_event))
    }
}

/// A frame's position in its [`Forest`]. Meaningful for that forest only, so never put it in a
/// link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameId {
    pub row: u32,
    pub index: u32,
}

impl FrameId {
    pub(crate) fn at(row: u32, index: usize) -> FrameId {
        FrameId { row, index: index as u32 }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) frames: Blocks<Frame>,
    durations: RangeMaxTree<i64>,
    /// The start of every [`INDEX_STRIDE`]th frame after the first.
    start_index: Box<[Time]>,
    /// Prefix sums: for each entry of `start_index`, the total duration of the frames before it.
    sums: Box<[i64]>,
    depth: u32,
}

/// The sampling interval of `start_index`. Searching that index touches a few cache lines, while
/// searching the frames themselves touches dozens.
const INDEX_STRIDE: usize = if cfg!(test) { 2 } else { 16 };

impl Row {
    pub(crate) fn all(&self) -> Range<usize> {
        0..self.frames.len()
    }

    /// Whether this is the first row of a lane, which holds root frames.
    pub(crate) fn is_top(&self) -> bool {
        self.depth == 0
    }

    /// The part of `range` whose frames touch `window`.
    pub(crate) fn touching(&self, range: Range<usize>, window: Window) -> Range<usize> {
        let first = self.frames.gallop(range.clone(), |frame| frame.end < window.start);
        first..self.frames.partition_point(first..range.end, |frame| frame.start <= window.end)
    }

    /// The first frame in `range` that starts after `time`, or `range.end` if there is no such
    /// frame. It is fastest when the result is near `range.start`.
    pub(crate) fn first_after(&self, range: Range<usize>, time: Time) -> usize {
        const NEAR: usize = if cfg!(test) { 2 } else { 64 };
        let later = &self.start_index[(range.start / INDEX_STRIDE).min(self.start_index.len())..];
        let near = later.iter().take(NEAR).position(|&start| start > time);
        let passed = range.start / INDEX_STRIDE
            + near.unwrap_or_else(|| later.partition_point(|&start| start <= time));
        let mut candidates = (passed * INDEX_STRIDE).max(range.start)..range.end;
        candidates.find(|&at| self.frames[at].start > time).unwrap_or(range.end)
    }

    pub(crate) fn first_at_least(&self, range: Range<usize>, duration: i64) -> Option<usize> {
        self.durations.first_at_least(range, duration, |at| self.frames[at].duration())
    }

    /// The total duration of the frames in `range`, in O(1).
    pub(crate) fn covered(&self, range: Range<usize>) -> i64 {
        let before = |index: usize| {
            let passed = (index / INDEX_STRIDE).min(self.sums.len());
            let rest = (passed * INDEX_STRIDE..index).map(|at| self.frames[at].duration());
            passed.checked_sub(1).map_or(0, |last| self.sums[last]) + rest.sum::<i64>()
        };
        before(range.end) - before(range.start)
    }

    /// The index of the longest frame in `range`. The earliest frame wins a tie.
    pub(crate) fn longest(&self, range: Range<usize>) -> Option<usize> {
        let duration = self.durations.max(range.clone(), |at| self.frames[at].duration())?;
        self.first_at_least(range, duration)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Forest {
    rows: Vec<Row>,
    len: usize,
}

impl Forest {
    pub(crate) fn from_lanes(lanes: impl IntoIterator<Item = Lane>) -> Forest {
        let mut forest = Forest::default();
        for (depth, mut frames) in lanes.into_iter().flat_map(|lane| (0..).zip(lane.rows)) {
            frames.shrink_to_fit();
            let durations = RangeMaxTree::new(frames.len(), |at| frames[at].duration());
            forest.len += frames.len();
            let start_index = (INDEX_STRIDE..frames.len())
                .step_by(INDEX_STRIDE)
                .map(|at| frames[at].start)
                .collect();
            let mut sum = 0;
            let sums = (INDEX_STRIDE..frames.len()).step_by(INDEX_STRIDE).map(|end| {
                sum += frames.run(end - INDEX_STRIDE..end).iter().map(Frame::duration).sum::<i64>();
                sum
            });
            let sums = sums.collect();
            forest.rows.push(Row { frames, durations, start_index, sums, depth });
        }
        forest
    }

    pub(crate) fn shift(&mut self, by: i64) {
        for row in &mut self.rows {
            row.start_index.iter_mut().for_each(|start| *start = *start + by);
            for frame in row.frames.iter_mut() {
                (frame.start, frame.end) = (frame.start + by, frame.end + by);
            }
        }
    }

    /// Prepares to merge into another trace: maps labels through `labels`, and adds `earlier` to
    /// every event number.
    pub(crate) fn renumber(&mut self, labels: &[LabelId], earlier: u32) {
        for frame in self.rows.iter_mut().flat_map(|row| row.frames.iter_mut()) {
            frame.label = labels[frame.label.index()];
            (frame.event, frame.end_event) =
                (frame.event.after(earlier), frame.end_event.after(earlier));
        }
    }

    /// A copy in which each frame has the label that `label_of` gives it.
    pub(crate) async fn relabelled(&self, mut label_of: impl FnMut(&Frame) -> LabelId) -> Forest {
        let mut rows = Vec::with_capacity(self.rows.len());
        for Row { frames: old, durations, start_index, sums, depth } in &self.rows {
            let mut frames = Blocks::default();
            while frames.len() < old.len() {
                let run = old.run(frames.len()..old.len());
                run.iter()
                    .for_each(|frame| frames.push(Frame { label: label_of(frame), ..*frame }));
                pause().await;
            }
            frames.shrink_to_fit();
            let (durations, start_index, sums) =
                (durations.clone(), start_index.clone(), sums.clone());
            rows.push(Row { frames, durations, start_index, sums, depth: *depth });
        }
        Forest { rows, len: self.len }
    }

    /// The number of frames.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn row_count(&self) -> u32 {
        self.rows.len() as u32
    }

    /// The number of frames in a row.
    pub fn row_len(&self, row: u32) -> usize {
        self.row(row).frames.len()
    }

    /// How many rows, from the top, it takes to show every frame at least this long.
    pub fn rows_needed(&self, min_duration: i64) -> u32 {
        let shows = |row: &Row| row.first_at_least(row.all(), min_duration).is_some();
        self.rows.iter().rposition(shows).map_or(0, |last| last as u32 + 1)
    }

    pub fn get(&self, id: FrameId) -> Option<&Frame> {
        self.rows.get(id.row as usize)?.frames.get(id.index as usize)
    }

    /// Every frame, row by row.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.rows.iter().flat_map(|row| row.frames.iter())
    }

    /// Every frame's id, in the order of [`Self::frames`].
    pub fn ids(&self) -> impl Iterator<Item = FrameId> {
        (0..)
            .zip(&self.rows)
            .flat_map(|(number, row)| row.all().map(move |at| FrameId::at(number, at)))
    }

    /// Finds the frame with the same start and event as `other`, which is from a forest that was
    /// built from a subset of this forest's events.
    pub fn find(&self, other: &Frame) -> Option<FrameId> {
        (0..).zip(&self.rows).find_map(|(number, row)| {
            let mut around =
                row.touching(row.all(), Window { start: other.start, end: other.start });
            around.find(|&at| row.frames[at].event == other.event).map(|at| FrameId::at(number, at))
        })
    }

    /// Roots are at depth 0.
    pub fn depth(&self, id: FrameId) -> u32 {
        self.row(id.row).depth
    }

    pub fn parent(&self, id: FrameId) -> Option<FrameId> {
        if self.depth(id) == 0 {
            return None;
        }
        let above = self.row(id.row - 1);
        let after =
            above.frames.partition_point(above.all(), |frame| frame.first_child <= id.index);
        Some(FrameId::at(id.row - 1, after - 1))
    }

    pub fn children(&self, id: FrameId) -> impl ExactSizeIterator<Item = FrameId> + use<> {
        self.child_range(id).map(move |index| FrameId::at(id.row + 1, index))
    }

    /// The first child that lasts at least `min_duration`.
    pub fn first_child(&self, id: FrameId, min_duration: i64) -> Option<FrameId> {
        let children = Some(self.child_range(id)).filter(|it| !it.is_empty())?;
        Some(FrameId::at(id.row + 1, self.row(id.row + 1).first_at_least(children, min_duration)?))
    }

    /// The frame and its descendants, one row at a time.
    pub fn subtree(
        &self,
        id: FrameId,
    ) -> impl Iterator<Item = impl ExactSizeIterator<Item = FrameId>> + Clone {
        let below = |(row, range): &(u32, Range<usize>)| {
            let children = |index| self.child_range(FrameId::at(*row, index));
            Some((row + 1, children(range.start).start..children(range.end - 1).end))
                .filter(|(_, range)| !range.is_empty())
        };
        let own = (id.row, id.index as usize..id.index as usize + 1);
        std::iter::successors(Some(own), below)
            .map(|(row, range)| range.map(move |index| FrameId::at(row, index)))
    }

    /// The frame's duration less that of its children.
    pub fn self_time(&self, id: FrameId) -> i64 {
        let children = self.child_range(id);
        self[id].duration()
            - if children.is_empty() { 0 } else { self.row(id.row + 1).covered(children) }
    }

    /// The first frame of the top row that is at least this long and has not ended before `time`.
    pub fn root_from(&self, time: Time, min_duration: i64) -> Option<FrameId> {
        let row = self.rows.first()?;
        let later = row.touching(row.all(), Window { start: time, end: Time::MAX });
        row.first_at_least(later, min_duration).map(|index| FrameId::at(0, index))
    }

    /// The next frame in the same row that lasts at least `min_duration`, under any parent.
    pub fn next_in_row(&self, id: FrameId, min_duration: i64) -> Option<FrameId> {
        let row = self.row(id.row);
        let next = row.first_at_least(id.index as usize + 1..row.frames.len(), min_duration)?;
        Some(FrameId::at(id.row, next))
    }

    /// Like [`Self::next_in_row`], but searches to the left.
    pub fn previous_in_row(&self, id: FrameId, min_duration: i64) -> Option<FrameId> {
        let (row, end) = (self.row(id.row), id.index as usize);
        let first_from = |start| row.first_at_least(start..end, min_duration);
        let (mut found, mut high) = (first_from(0)?, end);
        while found + 1 < high {
            let middle = (found + high).div_ceil(2);
            first_from(middle).map_or_else(|| high = middle, |later| found = later);
        }
        Some(FrameId::at(id.row, found))
    }

    pub(crate) fn row(&self, row: u32) -> &Row {
        &self.rows[row as usize]
    }

    /// The first row of each lane.
    pub(crate) fn root_rows(&self) -> impl Iterator<Item = u32> {
        (0..self.row_count()).filter(|&row| self.row(row).is_top())
    }

    /// The sort is stable: frames with the same start keep their order.
    pub(crate) fn sort_by_start(&self, ids: &mut [FrameId]) {
        ids.sort_compactly_by_key(|&id| self[id].start);
    }

    /// The indexes of the frame's children in the next row.
    #[inline]
    pub(crate) fn child_range(&self, id: FrameId) -> Range<usize> {
        self.children_of(id.row, self.row(id.row), id.index as usize)
    }

    /// Like [`Self::child_range`], for a caller that already has `row`, the row at `number`.
    #[inline(always)]
    pub(crate) fn children_of(&self, number: u32, row: &Row, index: usize) -> Range<usize> {
        let Some(below) = self.rows.get(number as usize + 1).filter(|row| !row.is_top()) else {
            return 0..0;
        };
        let next = row.frames.get(index + 1);
        row.frames[index].first_child as usize
            ..next.map_or(below.frames.len(), |next| next.first_child as usize)
    }
}

impl Index<FrameId> for Forest {
    type Output = Frame;

    #[inline]
    fn index(&self, id: FrameId) -> &Frame {
        &self.row(id.row).frames[id.index as usize]
    }
}

/// One lane of a forest that is being built.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lane {
    rows: Vec<Blocks<Frame>>,
}

impl Lane {
    /// Frames must come parents first, and siblings from left to right.
    #[inline]
    pub(crate) fn push(&mut self, depth: usize, mut frame: Frame) {
        frame.first_child = self.rows.get(depth + 1).map_or(0, Blocks::len) as u32;
        if depth == self.rows.len() {
            self.rows.reserve_exact(usize::from(depth == 0));
            self.rows.push(Blocks::default());
        }
        self.rows[depth].push(frame);
    }

    /// `None` if the lane is empty.
    pub(crate) fn extent(&self) -> Option<Window> {
        let roots = self.rows.first()?;
        Some(Window { start: roots[0].start, end: roots[roots.len() - 1].end })
    }

    /// Ends the frame that was pushed last at this depth.
    pub(crate) fn end_last(&mut self, depth: usize, end: Time) {
        if let Some(frame) = self.rows[depth].last_mut() {
            frame.end = end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn neighbours_and_self_time_equal_those_of_a_scan() {
        for_seeds(200, |rng| {
            let (scope, shortest) = (whole(random_trace(rng)), rng.i64(0..5));
            for forest in scope.tracks().map(|(track, _)| scope.filtered.frames(track)) {
                let is_long = |id: &FrameId| forest[*id].duration() >= shortest;
                for id in forest.ids() {
                    let earlier = (0..id.index).map(|index| FrameId { index, ..id });
                    assert_eq!(forest.previous_in_row(id, shortest), earlier.rev().find(is_long));
                    assert_eq!(forest.first_child(id, shortest), forest.children(id).find(is_long));
                    let inner: i64 = forest.children(id).map(|it| forest[it].duration()).sum();
                    assert_eq!(forest.self_time(id), forest[id].duration() - inner);
                }
            }
        });
    }
}
