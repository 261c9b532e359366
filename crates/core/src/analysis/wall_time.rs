//! How long a run took.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ResolvedScope;
use crate::coop::{YIELD_INTERVAL, pause};
use crate::model::forest::Frame;
use crate::model::time::Time;

impl ResolvedScope {
    /// The time during which any track has a frame, ignoring [summed](crate::Track::is_summed)
    /// tracks.
    ///
    /// If only summed tracks have frames, the result is the total width of their roots. If some
    /// roots are `NOT_WORK`, such as the span of a whole query, only those roots are used: they
    /// give elapsed time, while the other roots add up time across threads.
    pub async fn wall_time(&self) -> i64 {
        let lanes = |is_summed: bool| {
            let tracks = self.tracks().filter(move |(_, track)| track.is_summed == is_summed);
            tracks.flat_map(|(track, _)| {
                let forest = self.filtered.frames(track);
                forest.root_rows().map(move |number| {
                    let row = forest.row(number);
                    self.inside(row, row.all()).map(move |index| &row.frames[index])
                })
            })
        };
        if lanes(false).flatten().next().is_some() {
            return self.union_length(lanes(false).collect()).await;
        }
        let is_stated = |root: &&Frame| !self.labels().is_work(root.label);
        let has_stated = lanes(true).flatten().any(|root| is_stated(&root));
        let roots = lanes(true).flatten().filter(|root| is_stated(root) == has_stated);
        roots.fold(0, |sum, root| self.clip(root).saturating_add(sum))
    }

    /// The length of the union of the frames. Each lane is sorted, so a k-way merge needs no copy.
    async fn union_length<'a>(&self, mut lanes: Vec<impl Iterator<Item = &'a Frame>>) -> i64 {
        let head = |lanes: &mut Vec<_>, lane: usize| {
            Iterator::next(&mut lanes[lane]).map(|it: &Frame| Reverse((it.start, it.end, lane)))
        };
        let mut heads: BinaryHeap<_> =
            (0..lanes.len()).filter_map(|it| head(&mut lanes, it)).collect();
        let (mut length, mut covered_until): (i64, Time) = (0, self.window.start);
        for count in 1.. {
            let Some(Reverse((start, end, lane))) = heads.pop() else { break };
            let end = end.min(self.window.end).max(covered_until);
            length += end - start.max(covered_until);
            covered_until = end;
            heads.extend(head(&mut lanes, lane));
            if count % YIELD_INTERVAL == 0 {
                pause().await;
            }
        }
        length
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coop::block_on;
    use crate::testing::{for_seeds, random_scope, time};

    #[test]
    fn agrees_with_asking_each_tick_whether_anything_runs() {
        for_seeds(300, |rng| {
            let scope = ResolvedScope { min_duration: 0, ..random_scope(rng) };
            let is_busy = |&tick: &i64| {
                let covers = |start, end| start <= time(tick) && time(tick) < end;
                let mut frames =
                    scope.tracks.iter().flat_map(|&it| scope.filtered.frames(it).frames());
                covers(scope.window.start, scope.window.end)
                    && frames.any(|frame| covers(frame.start, frame.end))
            };
            assert_eq!(block_on(scope.wall_time()), (-100..600).filter(is_busy).count() as i64);
        });
    }
}
