//! A list that grows a block at a time.
//!
//! A `Vec` that doubles needs three times its size while it moves, and leaves holes that nothing
//! else fits. Blocks never move, and the next stage reuses the blocks that one stage frees.

use std::ops::{Index, IndexMut, Range};

use serde::{Deserialize, Serialize};

/// Blocks of every type have one size, so that any block can take the place of one that was freed.
const SIZE_IN_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Blocks<T> {
    /// Each holds exactly `BLOCK` items.
    full: Vec<Vec<T>>,
    tail: Vec<T>,
}

impl<T> Default for Blocks<T> {
    fn default() -> Self {
        Blocks { full: Vec::new(), tail: Vec::new() }
    }
}

impl<T> Blocks<T> {
    /// Tests use tiny blocks, so that small inputs cross many boundaries.
    const BLOCK: usize = if cfg!(test) { 8 } else { SIZE_IN_BYTES / size_of::<T>() };

    pub(crate) fn len(&self) -> usize {
        self.full.len() * Self::BLOCK + self.tail.len()
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        if self.tail.len() == self.tail.capacity().min(Self::BLOCK) {
            self.grow();
        }
        self.tail.push(item);
    }

    /// The first block doubles up from a single item, since most rows of a deep trace stay tiny.
    #[cold]
    fn grow(&mut self) {
        match self.tail.len() {
            len if len == Self::BLOCK => {
                self.full.push(std::mem::replace(&mut self.tail, Vec::with_capacity(Self::BLOCK)))
            }
            len => self.tail.reserve_exact(len.clamp(1, Self::BLOCK - len)),
        }
    }

    pub(crate) fn get(&self, index: usize) -> Option<&T> {
        (index < self.len()).then(|| &self[index])
    }

    /// The items of `range` up to the end of the block that it starts in.
    #[inline]
    pub(crate) fn run(&self, range: Range<usize>) -> &[T] {
        let block = self.full.get(range.start / Self::BLOCK).unwrap_or(&self.tail);
        let rest = &block[range.start % Self::BLOCK..];
        &rest[..rest.len().min(range.len())]
    }

    pub(crate) fn last_mut(&mut self) -> Option<&mut T> {
        self.tail.last_mut()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.full.iter().flatten().chain(&self.tail)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.blocks_mut().flatten()
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.tail.shrink_to_fit();
    }

    pub(super) fn blocks_mut(&mut self) -> impl Iterator<Item = &mut Vec<T>> {
        self.full.iter_mut().chain([&mut self.tail])
    }

    pub(super) fn into_blocks(self) -> impl Iterator<Item = Vec<T>> {
        self.full.into_iter().chain([self.tail])
    }

    /// Yields every item, freeing each block as soon as it has been consumed.
    pub(crate) fn drain(self) -> impl Iterator<Item = T> {
        self.into_blocks().flatten()
    }

    /// Binary search: the first index in `range` where `before` is false. `before` must be true for
    /// a prefix of the range and false for the rest.
    pub(crate) fn partition_point(
        &self,
        range: Range<usize>,
        before: impl Fn(&T) -> bool,
    ) -> usize {
        let Range { start: mut low, end: mut high } = range;
        while low < high {
            let middle = low + (high - low) / 2;
            if before(&self[middle]) { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// Like [`Self::partition_point`], but an exponential search: faster near the start of `range`.
    pub(crate) fn gallop(&self, range: Range<usize>, before: impl Fn(&T) -> bool) -> usize {
        let (mut low, mut stride) = (range.start, 1);
        while low + stride <= range.end && before(&self[low + stride - 1]) {
            low += stride;
            stride *= 2;
        }
        self.partition_point(low..range.end.min(low + stride - 1), before)
    }
}

impl<T> Index<usize> for Blocks<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        match self.full.get(index / Self::BLOCK) {
            Some(block) => &block[index % Self::BLOCK],
            None => &self.tail[index - self.full.len() * Self::BLOCK],
        }
    }
}

impl<T> IndexMut<usize> for Blocks<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        let in_full = self.full.len() * Self::BLOCK;
        match self.full.get_mut(index / Self::BLOCK) {
            Some(block) => &mut block[index % Self::BLOCK],
            None => &mut self.tail[index - in_full],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::for_seeds;

    #[test]
    fn searches_agree_with_a_slice() {
        for_seeds(300, |rng| {
            let mut plain: Vec<u8> = (0..rng.usize(0..70)).map(|_| rng.u8(..40)).collect();
            plain.sort();
            let mut blocks = Blocks::default();
            plain.iter().for_each(|&item| blocks.push(item));
            let (start, pivot) = (rng.usize(..=plain.len()), rng.u8(..42));
            let range = start..rng.usize(start..=plain.len());

            let expected = start + plain[range.clone()].partition_point(|&item| item < pivot);
            assert_eq!(blocks.partition_point(range.clone(), |&item| item < pivot), expected);
            assert_eq!(blocks.gallop(range, |&item| item < pivot), expected);
            assert_eq!(blocks.drain().collect::<Vec<_>>(), plain);
        });
    }
}
