//! A stable sort that is compiled only once.
//!
//! Each use of a slice's own sort adds about 3 kB to the page's download. These methods sort a list
//! of indexes instead, which takes about twice as long. Use them for all but the hottest sorts.

use std::cmp::Ordering;

pub trait CompactSort<T> {
    fn sort_compactly(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn sort_compactly_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.sort_compactly(|a, b| key(a).cmp(&key(b)))
    }
}

impl<T> CompactSort<T> for [T] {
    fn sort_compactly(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let mut sources = order(self.len(), &|a, b| compare(&self[a], &self[b]));
        for start in 0..self.len() {
            let mut at = start;
            while let source = std::mem::replace(&mut sources[at], at)
                && source != start
            {
                self.swap(at, source);
                at = source;
            }
        }
    }
}

#[inline(never)]
fn order(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indexes = Vec::from_iter(0..len);
    indexes.sort_by(|&a, &b| compare(a, b));
    indexes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_seeds;

    #[test]
    fn agrees_with_the_stable_sort_of_slices() {
        for_seeds(200, |rng| {
            let mut items = Vec::from_iter((0..rng.usize(..60)).map(|at| (rng.u8(..9), at)));
            let mut expected = items.clone();
            expected.sort_by_key(|it| it.0);
            items.sort_compactly_by_key(|it| it.0);
            assert_eq!(items, expected);
        });
    }
}
