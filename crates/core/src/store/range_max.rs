//! Range maxima over a column that is stored elsewhere.
//!
//! ```text
//! levels[1]  [       9       |   6   ]
//! levels[0]  [   4   |   9   |   6   ]     (drawn with a fan-out of 2)
//! column     [ 4 | 1 | 2 | 9 | 6 | 3 ]
//! ```

use std::ops::Range;

/// A fan-out of 16 costs half a byte for each item. Tests use 2, to reach many levels.
const SHIFT: usize = if cfg!(test) { 1 } else { 4 };
const FAN_OUT: usize = 1 << SHIFT;

/// Every method takes `column`, which must give the values that this was built from.
#[derive(Clone, Debug, Default)]
pub(crate) struct RangeMaxTree<K> {
    levels: Vec<Vec<K>>,
}

impl<K: Copy + PartialOrd> RangeMaxTree<K> {
    pub(crate) fn new(mut len: usize, column: impl Fn(usize) -> K) -> Self {
        let mut range_max = RangeMaxTree { levels: Vec::new() };
        while len > FAN_OUT {
            let groups = (0..len).step_by(FAN_OUT).map(|first| first..len.min(first + FAN_OUT));
            let mut level = Vec::with_capacity(groups.len());
            level.extend(
                groups.filter_map(|group| range_max.scan(range_max.levels.len(), group, &column)),
            );
            len = level.len();
            range_max.levels.push(level);
        }
        range_max
    }

    pub(crate) fn max(&self, mut range: Range<usize>, column: impl Fn(usize) -> K) -> Option<K> {
        let (mut best, mut height) = (None, 0);
        while height < self.levels.len() && range.len() >= 2 * FAN_OUT {
            let whole = range.start.div_ceil(FAN_OUT)..range.end / FAN_OUT;
            let before = self.scan(height, range.start..whole.start * FAN_OUT, &column);
            let after = self.scan(height, whole.end * FAN_OUT..range.end, &column);
            best = greater(best, greater(before, after));
            (range, height) = (whole, height + 1);
        }
        greater(best, self.scan(height, range, &column))
    }

    pub(crate) fn first_at_least(
        &self,
        range: Range<usize>,
        floor: K,
        column: impl Fn(usize) -> K,
    ) -> Option<usize> {
        let (mut at, mut height) = (range.start, 0);
        while at << (SHIFT * height) < range.end {
            if self.value(height, at, &column) >= floor {
                if height == 0 {
                    return Some(at);
                }
                (at, height) = (at * FAN_OUT, height - 1);
            } else {
                at += 1;
                while at % FAN_OUT == 0 && height < self.levels.len() {
                    (at, height) = (at / FAN_OUT, height + 1);
                }
            }
        }
        None
    }

    /// Height 0 is the column itself.
    #[inline]
    fn value(&self, height: usize, at: usize, column: impl Fn(usize) -> K) -> K {
        if height == 0 { column(at) } else { self.levels[height - 1][at] }
    }

    fn scan(&self, height: usize, range: Range<usize>, column: impl Fn(usize) -> K) -> Option<K> {
        let values = range.map(|at| self.value(height, at, &column));
        values.reduce(|best, value| if value > best { value } else { best })
    }
}

fn greater<K: PartialOrd>(one: Option<K>, other: Option<K>) -> Option<K> {
    if other > one { other } else { one }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_seeds;

    #[test]
    fn queries_agree_with_a_scan() {
        for_seeds(1000, |rng| {
            let column: Vec<u8> = (0..rng.usize(0..100)).map(|_| rng.u8(..)).collect();
            let range_max = RangeMaxTree::new(column.len(), |at| column[at]);
            let (start, floor) = (rng.usize(..=column.len()), rng.u8(150..));
            let range = start..rng.usize(start..=column.len());

            let max = column[range.clone()].iter().copied().max();
            assert_eq!(range_max.max(range.clone(), |at| column[at]), max);
            let first = range.clone().find(|&at| column[at] >= floor);
            assert_eq!(range_max.first_at_least(range, floor, |at| column[at]), first);
        });
    }
}
