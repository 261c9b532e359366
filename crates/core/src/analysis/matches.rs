//! The frames and instants that pass a test, such as a search. Each match takes four bytes.

use std::ops::Range;
use std::sync::Arc;

use crate::model::forest::FrameId;
use crate::model::label::LabelId;
use crate::model::time::Time;
use crate::model::trace::{FrameRef, Layer};
use crate::store::Blocks;
use crate::transform::filtered::FilteredTrace;

#[derive(Debug)]
pub struct Matches {
    filtered: Arc<FilteredTrace>,
    /// The rows that have at least one match, sorted by key.
    rows: Vec<MatchedRow>,
    /// Each match's index in its row.
    indexes: Blocks<u32>,
    /// Indexed by label: how many matches have it.
    labels: Vec<u32>,
}

#[derive(Debug)]
struct MatchedRow {
    key: (u32, Layer, u32),
    hits: Range<usize>,
}

impl Matches {
    pub(super) fn empty(filtered: Arc<FilteredTrace>) -> Matches {
        let labels = vec![0; filtered.trace().labels().iter().len()];
        Matches { filtered, rows: Vec::new(), indexes: Blocks::default(), labels }
    }

    /// The frames must be in ascending order.
    pub fn of(filtered: Arc<FilteredTrace>, frames: &mut dyn Iterator<Item = FrameRef>) -> Matches {
        let mut matches = Matches::empty(filtered.clone());
        frames.for_each(|it| {
            matches.push((it.track, it.layer, it.frame.row), it.frame.index, filtered[it].label)
        });
        matches
    }

    /// Adds the matches of later tracks.
    pub(super) fn followed_by(mut self, later: Matches) -> Matches {
        let earlier = self.indexes.len();
        let moved = |MatchedRow { key, hits }| MatchedRow {
            key,
            hits: earlier + hits.start..earlier + hits.end,
        };
        self.rows.extend(later.rows.into_iter().map(moved));
        self.labels.iter_mut().zip(later.labels).for_each(|(count, later)| *count += later);
        later.indexes.drain().for_each(|index| self.indexes.push(index));
        self
    }

    pub fn len(&self) -> usize {
        self.indexes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn count_with_label(&self, label: LabelId) -> u64 {
        self.labels[label.index()].into()
    }

    /// How many matches are on the tracks and layers that pass the test.
    pub fn count_on(&self, test: impl Fn(u32, Layer) -> bool) -> u64 {
        let rows = self.rows.iter().filter(|row| test(row.key.0, row.key.1));
        rows.map(|row| row.hits.len() as u64).sum()
    }

    /// Cuts the trace's extent into equal columns, and tells which of them a match reaches into.
    pub fn columns(&self, count: usize) -> Vec<bool> {
        let (extent, mut columns) = (self.filtered.extent(), vec![false; count]);
        let scale = count as f64 / extent.duration().max(1) as f64;
        let column = |time| (((time - extent.start) as f64 * scale) as usize).min(count - 1);
        for row in &self.rows {
            let frame = |index: &u32| &self.filtered[row.frame_ref(*index)];
            let mut hit = row.hits.start;
            while hit < row.hits.end {
                let [first, last] =
                    [frame(&self.indexes[hit]).start, frame(&self.indexes[hit]).end].map(column);
                columns[first..=last].fill(true);
                hit =
                    self.indexes.gallop(hit + 1..row.hits.end, |it| column(frame(it).end) <= last);
            }
        }
        columns
    }

    /// Every match, row by row.
    pub fn frame_refs(&self) -> impl Iterator<Item = FrameRef> {
        self.rows.iter().flat_map(|row| row.hits.clone().map(|hit| self.frame_ref(row, hit)))
    }

    /// The first match whose index in the row is within `among`.
    pub fn first_among(
        &self,
        track: u32,
        layer: Layer,
        row: u32,
        among: Range<u32>,
    ) -> Option<FrameId> {
        let found = self.rows.binary_search_by_key(&(track, layer, row), |row| row.key).ok()?;
        let hits = self.rows[found].hits.clone();
        let hit = self.indexes.partition_point(hits.clone(), |&index| index < among.start);
        (hit < hits.end && self.indexes[hit] < among.end)
            .then(|| FrameId { row, index: self.indexes[hit] })
    }

    pub fn contains(
        &self,
        FrameRef { track, layer, frame: FrameId { row, index } }: FrameRef,
    ) -> bool {
        self.first_among(track, layer, row, index..index + 1).is_some()
    }

    /// How many matches come before this frame in start order. `None` if the frame is not a match.
    pub fn rank(&self, frame_ref: FrameRef) -> Option<usize> {
        let order = self.contains(frame_ref).then(|| self.order(frame_ref))?;
        Some(
            self.rows
                .iter()
                .map(|row| self.split(row, |other| other < order) - row.hits.start)
                .sum(),
        )
    }

    /// The match after or before `frame_ref`, which need not be a match itself. Wraps around if
    /// `frame_ref` is `None` or there is no further match.
    pub fn step(&self, frame_ref: Option<FrameRef>, forwards: bool) -> Option<FrameRef> {
        if forwards { self.next(frame_ref) } else { self.previous(frame_ref) }
    }

    fn next(&self, frame_ref: Option<FrameRef>) -> Option<FrameRef> {
        let after = |order: Option<Order>| {
            let hits =
                self.rows.iter().map(|row| (row, self.split(row, |other| Some(other) <= order)));
            let later = hits
                .filter(|&(row, hit)| hit < row.hits.end)
                .map(|(row, hit)| self.frame_ref(row, hit));
            later.min_by_key(|&frame_ref| self.order(frame_ref))
        };
        after(frame_ref.map(|frame_ref| self.order(frame_ref))).or_else(|| after(None))
    }

    fn previous(&self, frame_ref: Option<FrameRef>) -> Option<FrameRef> {
        let before = |order: Option<Order>| {
            let hits = self
                .rows
                .iter()
                .map(|row| (row, self.split(row, |other| order.is_none_or(|order| other < order))));
            let earlier = hits
                .filter(|&(row, hit)| hit > row.hits.start)
                .map(|(row, hit)| self.frame_ref(row, hit - 1));
            earlier.max_by_key(|&frame_ref| self.order(frame_ref))
        };
        before(frame_ref.map(|frame_ref| self.order(frame_ref))).or_else(|| before(None))
    }

    #[inline]
    pub(super) fn push(&mut self, key: (u32, Layer, u32), index: u32, label: LabelId) {
        self.labels[label.index()] += 1;
        let hit = self.indexes.len();
        self.indexes.push(index);
        match self.rows.last_mut().filter(|row| row.key == key) {
            Some(row) => row.hits.end += 1,
            None => self.rows.push(MatchedRow { key, hits: hit..hit + 1 }),
        }
    }

    fn frame_ref(&self, row: &MatchedRow, hit: usize) -> FrameRef {
        row.frame_ref(self.indexes[hit])
    }

    fn order(&self, frame_ref: FrameRef) -> Order {
        (self.filtered[frame_ref].start, frame_ref)
    }

    /// The position in `indexes` of the row's first match for which `before` is false.
    fn split(&self, row: &MatchedRow, before: impl Fn(Order) -> bool) -> usize {
        self.indexes
            .partition_point(row.hits.clone(), |&index| before(self.order(row.frame_ref(index))))
    }
}

type Order = (Time, FrameRef);

impl MatchedRow {
    fn frame_ref(&self, index: u32) -> FrameRef {
        let (track, layer, row) = self.key;
        FrameRef { track, layer, frame: FrameId { row, index } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coop::block_on;
    use crate::testing::{for_seeds, naive_calls, random_scope};
    use crate::{Frame, FrameTest};

    #[test]
    fn agrees_with_a_sorted_list() {
        for_seeds(300, |rng| {
            let scope = random_scope(rng);
            let is_sought = |frame: &Frame| scope.labels().name(frame.label) == "a";
            let test =
                FrameTest::of_labels(scope.labels(), |label| scope.labels().name(label) == "a");
            let matches = block_on(scope.find(&[Layer::Frames], &test));
            let mut all: Vec<FrameRef> =
                naive_calls(&scope).iter().map(|call| call.frame_ref).collect();
            all.sort_by_key(|&frame_ref| (scope.filtered[frame_ref].start, frame_ref));
            let sought = |frame_refs: &[FrameRef]| -> Vec<FrameRef> {
                frame_refs
                    .iter()
                    .copied()
                    .filter(|&frame_ref| is_sought(&scope.filtered[frame_ref]))
                    .collect()
            };
            let hits = sought(&all);
            let extent = scope.filtered.extent();
            let column = |time| {
                (((time - extent.start) as f64 * (16.0 / extent.duration().max(1) as f64)) as usize)
                    .min(15)
            };
            let reaches = |at| {
                hits.iter()
                    .map(|&it| scope.filtered[it])
                    .any(|it| (column(it.start)..=column(it.end)).contains(&at))
            };
            assert_eq!(matches.columns(16), Vec::from_iter((0..16).map(reaches)));
            assert_eq!((matches.len(), matches.frame_refs().count()), (hits.len(), hits.len()));
            assert_eq!(
                (matches.next(None), matches.previous(None)),
                (hits.first().copied(), hits.last().copied())
            );
            for (at, &frame_ref) in all.iter().enumerate() {
                let (earlier, later) = (sought(&all[..at]), sought(&all[at + 1..]));
                assert_eq!(matches.rank(frame_ref), hits.iter().position(|&hit| hit == frame_ref));
                assert_eq!(matches.next(Some(frame_ref)), later.first().or(hits.first()).copied());
                assert_eq!(
                    matches.previous(Some(frame_ref)),
                    earlier.last().or(hits.last()).copied()
                );

                let (FrameId { row, index }, track) = (frame_ref.frame, frame_ref.track);
                let near = hits.iter().filter(|hit| (hit.track, hit.frame.row) == (track, row));
                let first =
                    near.map(|hit| hit.frame).find(|id| (index..index + 3).contains(&id.index));
                assert_eq!(matches.first_among(track, Layer::Frames, row, index..index + 3), first);
            }
        });
    }
}
