//! A counter's samples. Each value holds until the next sample.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::detail::LevelOfDetail;
use super::time::{Time, Window};
use crate::store::{Blocks, Keyed, RangeMaxTree};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub(crate) time: Time,
    pub(crate) value: f64,
}

impl Keyed for Sample {
    type Key = Time;

    fn key(&self) -> Time {
        self.time
    }
}

#[derive(Clone, Debug, Default)]
pub struct Series {
    samples: Blocks<Sample>,
    highs: RangeMaxTree<f64>,
    /// A maximum tree over the negated values, which gives minimums.
    lows: RangeMaxTree<f64>,
}

/// A summary of the samples in one grain, a time bucket about a pixel wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    /// The time of the first sample.
    pub start: Time,
    pub low: f64,
    pub high: f64,
    /// The last sample's value, which holds until the next level.
    pub last: f64,
}

impl Series {
    pub(crate) fn from_sorted(sorted: impl Iterator<Item = Sample>) -> Series {
        let mut samples = Blocks::default();
        sorted.for_each(|sample| samples.push(sample));
        let highs = RangeMaxTree::new(samples.len(), |at| samples[at].value);
        let lows = RangeMaxTree::new(samples.len(), |at| -samples[at].value);
        Series { samples, highs, lows }
    }

    /// The times must be in order, and the values finite.
    pub fn of(samples: &mut dyn Iterator<Item = (Time, f64)>) -> Series {
        Series::from_sorted(samples.map(|(time, value)| Sample { time, value }))
    }

    /// The index of the first sample with the highest value that holds at any time in the window.
    pub fn peak(&self, window: Window) -> Option<usize> {
        let [first, end] = [window.start, window.end]
            .map(|time| self.samples.partition_point(0..self.len(), |it| it.time <= time));
        let (range, value) = (first.saturating_sub(1)..end, |at: usize| self.samples[at].value);
        self.highs.first_at_least(range.clone(), self.highs.max(range, value)?, value)
    }

    pub(crate) fn shift(&mut self, by: i64) {
        self.samples.iter_mut().for_each(|sample| sample.time = sample.time + by);
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All the samples as one level.
    pub fn overall(&self) -> Option<Level> {
        self.level(0..self.len())
    }

    /// The samples in `window`, preceded by the last earlier sample with its time clamped to the
    /// window's start.
    pub fn within(&self, window: Window) -> impl Iterator<Item = (Time, f64)> {
        let first =
            self.samples.partition_point(0..self.len(), |sample| sample.time < window.start);
        let samples = (first.saturating_sub(1)..self.len()).map(|at| self.samples[at]);
        samples
            .take_while(move |sample| sample.time <= window.end)
            .map(move |sample| (sample.time.max(window.start), sample.value))
    }

    /// At most one level for each grain of the window, preceded by a level for the last earlier
    /// sample.
    pub fn levels(&self, detail: LevelOfDetail) -> impl Iterator<Item = Level> {
        let (window, all) = (detail.window, 0..self.len());
        let first = self.samples.partition_point(all.clone(), |sample| sample.time < window.start);
        let end = self.samples.partition_point(all, |sample| sample.time <= window.end);
        let mut next = first;
        let inside = std::iter::from_fn(move || {
            let start = next;
            let grain_end = detail.last_of_bucket(self.samples.get(start)?.time);
            next = self.samples.gallop(start..end, |sample| sample.time <= grain_end);
            self.level(start..next)
        });
        self.level(first.saturating_sub(1)..first).into_iter().chain(inside)
    }

    fn level(&self, range: Range<usize>) -> Option<Level> {
        Some(Level {
            high: self.highs.max(range.clone(), |at| self.samples[at].value)?,
            low: -self.lows.max(range.clone(), |at| -self.samples[at].value)?,
            start: self.samples[range.start].time,
            last: self.samples[range.end - 1].value,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_seeds, random_detail, time};

    #[test]
    fn levels_agree_with_grouping_every_sample() {
        for_seeds(500, |rng| {
            let mut samples: Vec<_> = (0..rng.usize(0..80))
                .map(|_| Sample { time: time(rng.i64(-50..250)), value: rng.i8(..).into() })
                .collect();
            samples.sort_by_key(Sample::key);
            let detail = random_detail(rng);

            let summarise = |group: &[Sample]| Level {
                start: group[0].time,
                low: group.iter().map(|sample| sample.value).fold(f64::MAX, f64::min),
                high: group.iter().map(|sample| sample.value).fold(f64::MIN, f64::max),
                last: group[group.len() - 1].value,
            };
            let (before, mut inside): (Vec<Sample>, Vec<Sample>) =
                samples.iter().partition(|sample| sample.time < detail.window.start);
            inside.retain(|sample| sample.time <= detail.window.end);
            let bucket_width =
                |sample: &Sample| sample.time.ticks().div_euclid(detail.bucket_width);
            let groups = before
                .rchunks(1)
                .take(1)
                .chain(inside.chunk_by(|a, b| bucket_width(a) == bucket_width(b)));
            let expected: Vec<Level> = groups.map(summarise).collect();

            let series = Series::from_sorted(samples.into_iter());
            assert_eq!(series.levels(detail).collect::<Vec<_>>(), expected);
        });
    }
}
