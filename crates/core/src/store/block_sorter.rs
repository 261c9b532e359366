//! Sorting without a second copy: sort each block in place, then merge the blocks while freeing
//! them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::vec;

use serde::{Deserialize, Serialize};

use super::Blocks;

/// A record with a sort key.
pub(crate) trait Keyed: Copy {
    type Key: Ord + Copy;

    fn key(&self) -> Self::Key;
}

/// Collects records in any order, and yields them sorted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BlockSorter<T>(Blocks<T>);

impl<T> Default for BlockSorter<T> {
    fn default() -> Self {
        BlockSorter(Blocks::default())
    }
}

impl<T: Keyed> BlockSorter<T> {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// In no particular order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    #[inline]
    pub(crate) fn push(&mut self, record: T) {
        self.0.push(record);
    }

    /// Sorts each block now, so that this thread does most of the sorting work.
    pub(crate) fn sort_blocks(&mut self) {
        self.0.blocks_mut().for_each(|block| block.sort_by_key(T::key));
    }

    /// Appends the records of `later`, applying `change` to each.
    pub(crate) fn append(&mut self, later: BlockSorter<T>, change: impl Fn(T) -> T) {
        later.0.drain().for_each(|record| self.push(change(record)));
    }

    /// Equal keys keep the order in which they were pushed.
    pub(crate) fn into_sorted(mut self) -> impl Iterator<Item = T> {
        self.sort_blocks();
        let mut merge = Merge { runs: Vec::new(), heads: BinaryHeap::new() };
        for block in self.0.into_blocks() {
            merge.heads.extend(block.first().map(|first| Reverse((first.key(), merge.runs.len()))));
            merge.runs.push(block.into_iter());
        }
        merge
    }
}

/// A k-way merge of sorted blocks. Traces are nearly sorted, so the same block usually stays on top
/// of the heap, and a record costs about two comparisons.
struct Merge<T: Keyed> {
    runs: Vec<vec::IntoIter<T>>,
    heads: BinaryHeap<Reverse<(T::Key, usize)>>,
}

impl<T: Keyed> Iterator for Merge<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let mut head = self.heads.peek_mut()?;
        let run = &mut self.runs[head.0.1];
        let record = run.next();
        match run.as_slice().first() {
            Some(next) => head.0.0 = next.key(),
            None => {
                *run = vec::IntoIter::default();
                PeekMut::pop(head);
            }
        }
        record
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_seeds;

    impl Keyed for (u8, usize) {
        type Key = u8;

        fn key(&self) -> u8 {
            self.0
        }
    }

    #[test]
    fn merging_is_a_stable_sort() {
        for_seeds(200, |rng| {
            let mut plain: Vec<_> = (0..rng.usize(0..90)).map(|at| (rng.u8(..12), at)).collect();
            let mut runs = BlockSorter::default();
            plain.iter().for_each(|&record| runs.push(record));
            plain.sort_by_key(|record| record.0);
            assert_eq!(runs.into_sorted().collect::<Vec<_>>(), plain);
        });
    }
}
