//! Unions and intersections of intervals. Each interval is of one of a few classes, and the axis is
//! cut wherever the set of classes that cover it changes.

use crate::model::time::{Time, Window};

const CLASSES: usize = 4;
/// How many cuts lie between two running totals.
const STRIDE: usize = if cfg!(test) { 2 } else { 32 };

/// For each set of classes, how long exactly those cover the axis. Class `n` is bit `n` of a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lengths([i64; 1 << CLASSES]);

impl Lengths {
    /// How long a class of `any` covers the axis while none of `none` does.
    pub fn of(&self, any: u8, none: u8) -> i64 {
        let sets = (0..).zip(self.0).filter(|&(set, _)| set & any != 0 && set & none == 0);
        sets.map(|(_, length)| length).sum()
    }
}

#[derive(Debug, Default)]
pub struct Coverage {
    cuts: Vec<Time>,
    /// The set of classes from each cut to the next. The last is empty.
    sets: Vec<u8>,
    /// The lengths before every [`STRIDE`]th cut.
    totals: Vec<Lengths>,
}

impl Coverage {
    /// The intervals must come in the order of their starts, and each class must be under 4.
    pub fn of(intervals: &mut dyn Iterator<Item = (Window, u8)>) -> Coverage {
        let (mut coverage, mut ends) = (Coverage::default(), [Time::MIN; CLASSES]);
        let mut reached = Time::MIN;
        for (Window { start, end }, class) in intervals {
            coverage.cut_at_ends(std::mem::replace(&mut reached, start), start, &ends);
            ends[usize::from(class)] = end.max(ends[usize::from(class)]);
            coverage.cut(start, &ends);
        }
        coverage.cut_at_ends(reached, Time::MAX, &ends);
        let mut total = Lengths::default();
        for (index, pair) in coverage.cuts.windows(2).enumerate() {
            coverage.totals.extend((index % STRIDE == 0).then_some(total));
            total.0[usize::from(coverage.sets[index])] += pair[1] - pair[0];
        }
        coverage
    }

    /// Cuts at each end of a class that lies after `reached`, up to `time`.
    fn cut_at_ends(&mut self, mut reached: Time, time: Time, ends: &[Time; CLASSES]) {
        while let Some(&end) = ends.iter().filter(|&&end| reached < end && end <= time).min() {
            self.cut(end, ends);
            reached = end;
        }
    }

    fn cut(&mut self, time: Time, ends: &[Time; CLASSES]) {
        let set = (0..CLASSES).map(|class| u8::from(ends[class] > time) << class).sum();
        if self.sets.last().copied().unwrap_or(0) != set {
            self.cuts.push(time);
            self.sets.push(set);
        }
    }

    /// The lengths up to `time`, in O(log n).
    pub fn before(&self, time: Time) -> Lengths {
        let passed =
            self.cuts.partition_point(|&cut| cut < time).min(self.cuts.len().saturating_sub(1));
        let Some(block) = passed.checked_sub(1).map(|last| last / STRIDE) else {
            return Lengths::default();
        };
        let mut total = self.totals[block];
        for index in block * STRIDE..passed {
            total.0[usize::from(self.sets[index])] +=
                self.cuts[index + 1].min(time) - self.cuts[index];
        }
        total
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_seeds, random_spans, time};

    #[test]
    fn agrees_with_asking_each_tick_what_covers_it() {
        for_seeds(300, |rng| {
            let mut intervals =
                Vec::from_iter(random_spans(rng).into_iter().map(|it| (it, rng.u8(..4))));
            intervals.truncate(rng.usize(..40));
            intervals.sort_by_key(|it| it.0.start);
            let coverage = Coverage::of(&mut intervals.iter().copied());
            let (any, none, until) = (rng.u8(1..16), rng.u8(..16), rng.i64(-30..400));
            let counts = |&tick: &i64| {
                let covering =
                    intervals.iter().filter(|(it, _)| (it.start..it.end).contains(&time(tick)));
                let set = covering.fold(0, |set, (_, class)| set | 1 << class);
                set & any != 0 && set & none == 0
            };
            assert_eq!(
                coverage.before(time(until)).of(any, none),
                (-30..until).filter(counts).count() as i64
            );
        });
    }
}
