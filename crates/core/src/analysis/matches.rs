//! The frames and instants that pass some test, at four bytes each.

use std::ops::Range;
use std::sync::Arc;

use crate::model::forest::FrameId;
use crate::model::time::Time;
use crate::model::trace::{Layer, Spot};
use crate::store::Blocks;
use crate::transform::view::View;

#[derive(Debug)]
pub struct Matches {
    view: Arc<View>,
    /// The rows that have any, in order.
    rows: Vec<MatchedRow>,
    /// Each match's place in its row.
    indexes: Blocks<u32>,
}

#[derive(Debug)]
struct MatchedRow {
    key: (u32, Layer, u32),
    hits: Range<usize>,
}

impl Matches {
    pub(super) fn empty(view: Arc<View>) -> Matches {
        Matches { view, rows: Vec::new(), indexes: Blocks::default() }
    }

    pub fn len(&self) -> usize {
        self.indexes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Row by row.
    pub fn spots(&self) -> impl Iterator<Item = Spot> {
        self.rows.iter().flat_map(|row| row.hits.clone().map(|hit| self.spot(row, hit)))
    }

    /// The first among some neighbours in a row.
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

    pub fn contains(&self, Spot { track, layer, frame: FrameId { row, index } }: Spot) -> bool {
        self.first_among(track, layer, row, index..index + 1).is_some()
    }

    /// How many come before this one, if it is a match. They are in order of their starts.
    pub fn rank(&self, spot: Spot) -> Option<usize> {
        let order = self.contains(spot).then(|| self.order(spot))?;
        Some(
            self.rows
                .iter()
                .map(|row| self.split(row, |other| other < order) - row.hits.start)
                .sum(),
        )
    }

    /// The one after or before `spot`, which need not be a match. From nothing, or past the end, it
    /// starts over.
    pub fn step(&self, spot: Option<Spot>, forwards: bool) -> Option<Spot> {
        if forwards { self.next(spot) } else { self.previous(spot) }
    }

    fn next(&self, spot: Option<Spot>) -> Option<Spot> {
        let after = |order: Option<Order>| {
            let hits =
                self.rows.iter().map(|row| (row, self.split(row, |other| Some(other) <= order)));
            let later =
                hits.filter(|&(row, hit)| hit < row.hits.end).map(|(row, hit)| self.spot(row, hit));
            later.min_by_key(|&spot| self.order(spot))
        };
        after(spot.map(|spot| self.order(spot))).or_else(|| after(None))
    }

    fn previous(&self, spot: Option<Spot>) -> Option<Spot> {
        let before = |order: Option<Order>| {
            let hits = self
                .rows
                .iter()
                .map(|row| (row, self.split(row, |other| order.is_none_or(|order| other < order))));
            let earlier = hits
                .filter(|&(row, hit)| hit > row.hits.start)
                .map(|(row, hit)| self.spot(row, hit - 1));
            earlier.max_by_key(|&spot| self.order(spot))
        };
        before(spot.map(|spot| self.order(spot))).or_else(|| before(None))
    }

    #[inline]
    pub(super) fn push(&mut self, key: (u32, Layer, u32), index: u32) {
        let hit = self.indexes.len();
        self.indexes.push(index);
        match self.rows.last_mut().filter(|row| row.key == key) {
            Some(row) => row.hits.end += 1,
            None => self.rows.push(MatchedRow { key, hits: hit..hit + 1 }),
        }
    }

    fn spot(&self, row: &MatchedRow, hit: usize) -> Spot {
        row.spot(self.indexes[hit])
    }

    fn order(&self, spot: Spot) -> Order {
        (self.view[spot].start, spot)
    }

    /// The first hit of the row that is not `before`.
    fn split(&self, row: &MatchedRow, before: impl Fn(Order) -> bool) -> usize {
        self.indexes.partition_point(row.hits.clone(), |&index| before(self.order(row.spot(index))))
    }
}

type Order = (Time, Spot);

impl MatchedRow {
    fn spot(&self, index: u32) -> Spot {
        let (track, layer, row) = self.key;
        Spot { track, layer, frame: FrameId { row, index } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Frame;
    use crate::slices::finish;
    use crate::testing::{for_seeds, naive_calls, random_portion};

    #[test]
    fn agrees_with_a_sorted_list() {
        for_seeds(300, |rng| {
            let portion = random_portion(rng);
            let is_sought = |frame: &Frame| portion.labels().name(frame.label) == "a";
            let matches = finish(portion.find(&[Layer::Frames], is_sought));
            let mut all: Vec<Spot> = naive_calls(&portion).iter().map(|call| call.spot).collect();
            all.sort_by_key(|&spot| (portion.view[spot].start, spot));
            let sought = |spots: &[Spot]| -> Vec<Spot> {
                spots.iter().copied().filter(|&spot| is_sought(&portion.view[spot])).collect()
            };
            let hits = sought(&all);
            assert_eq!((matches.len(), matches.spots().count()), (hits.len(), hits.len()));
            assert_eq!(
                (matches.next(None), matches.previous(None)),
                (hits.first().copied(), hits.last().copied())
            );
            for (at, &spot) in all.iter().enumerate() {
                let (earlier, later) = (sought(&all[..at]), sought(&all[at + 1..]));
                assert_eq!(matches.rank(spot), hits.iter().position(|&hit| hit == spot));
                assert_eq!(matches.next(Some(spot)), later.first().or(hits.first()).copied());
                assert_eq!(matches.previous(Some(spot)), earlier.last().or(hits.last()).copied());

                let (FrameId { row, index }, track) = (spot.frame, spot.track);
                let near = hits.iter().filter(|hit| (hit.track, hit.frame.row) == (track, row));
                let first =
                    near.map(|hit| hit.frame).find(|id| (index..index + 3).contains(&id.index));
                assert_eq!(matches.first_among(track, Layer::Frames, row, index..index + 3), first);
            }
        });
    }
}
