//! Pairs the decisions of one key in two runs, though their code may have moved, grown or shrunk.
//!
//! The first pass aligns the two sequences in order, maximizing the total evidence. The second pass
//! pairs leftovers that are clearly the same, which finds code that was reordered.

use std::cmp::Ordering;
use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use flamewalk_core::CompactSort;

/// What distinguishes a decision from others with the same key. Strings are stored as hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DecisionFeatures {
    /// The file, the line or offset, and a position within that line, such as the column.
    pub(super) place: Option<(u64, i64, i64)>,
    pub(super) match_hints: [Option<u64>; 2],
    /// The outcome and the arguments.
    pub(super) state: u64,
}

/// The weights of evidence. An equal state outweighs an equal shift, so that a new decision
/// inserted at an old decision's location is not mistaken for the old one.
const SAME_STATE: u32 = 5;
const SAME_LANDMARK: u32 = 2;
/// The decision has moved as far as the previous pair did.
const SAME_SHIFT: u32 = 4;
/// A penalty: the decision moved up although decisions were added, or down although some were
/// removed.
const CONTRARY_SHIFT: u32 = 2;
const ANY_PAIR: u32 = CONTRARY_SHIFT + 1;

/// How many decisions from each run are aligned at once, which keeps the time linear.
const WINDOW: usize = if cfg!(test) { 16 } else { 128 };

/// Each side must be sorted by location. Returns every index of both, with its partner if any.
pub(super) fn pair(sides: [Vec<DecisionFeatures>; 2]) -> Vec<[Option<usize>; 2]> {
    // Ties must break alike whichever run is called the first.
    let is_swapped = sides[0] > sides[1];
    let [one, other] = if is_swapped { [&sides[1], &sides[0]] } else { [&sides[0], &sides[1]] };
    let mut pairs = if one.iter().map(|it| it.state).eq(other.iter().map(|it| it.state)) {
        (0..one.len()).map(|at| [Some(at); 2]).collect()
    } else {
        settle([one, other], in_order(one, other))
    };
    pairs.iter_mut().filter(|_| is_swapped).for_each(|pair| pair.reverse());
    pairs.sort_compactly_by_key(|&[before, after]| (before.is_none(), before, after));
    pairs
}

fn shift(one: &DecisionFeatures, other: &DecisionFeatures) -> i64 {
    one.place.zip(other.place).map_or(0, |(one, other)| other.1.wrapping_sub(one.1))
}

fn evidence(one: &DecisionFeatures, other: &DecisionFeatures, last_shift: i64) -> u32 {
    let match_hints =
        one.match_hints.iter().zip(&other.match_hints).filter(|(a, b)| a.is_some() && a == b);
    SAME_STATE * u32::from(one.state == other.state)
        + SAME_LANDMARK * match_hints.count() as u32
        + SAME_SHIFT * u32::from(shift(one, other) == last_shift)
}

fn in_order(one: &[DecisionFeatures], other: &[DecisionFeatures]) -> Vec<[usize; 2]> {
    let (mut pairs, mut from) = (Vec::<[usize; 2]>::new(), [0, 0]);
    while from[0] < one.len() && from[1] < other.len() {
        let ends = [one.len().min(from[0] + WINDOW), other.len().min(from[1] + WINDOW)];
        let last_shift = pairs.last().map_or(0, |&[a, b]| shift(&one[a], &other[b]));
        let mut found = best_pairs(
            &one[from[0]..ends[0]],
            &other[from[1]..ends[1]],
            last_shift,
            other.len().cmp(&one.len()),
        );
        let is_last = ends == [one.len(), other.len()];
        // Pairs near the end of a window are dropped, since better partners may lie beyond it.
        let sure = found
            .iter()
            .take_while(|pair| is_last || pair.iter().all(|&at| at < WINDOW / 2))
            .count();
        found.truncate(sure.max(1));
        pairs.extend(found.iter().map(|&[a, b]| [from[0] + a, from[1] + b]));
        from = match pairs.last() {
            Some(&[a, b]) if !is_last && !found.is_empty() => [a + 1, b + 1],
            _ => ends,
        };
    }
    pairs
}

/// A sequence of pairs in order: one candidate alignment.
#[derive(Clone, Copy)]
struct Chain {
    score: u32,
    last_shift: i64,
    /// The index of the chain's last pair among all the pairs that were tried.
    last: Option<usize>,
}

/// Finds a weighted longest common subsequence. A shift is scored only between neighbouring pairs,
/// so a pair may extend the chain ending just before it even if another chain scores more so far.
fn best_pairs(
    one: &[DecisionFeatures],
    other: &[DecisionFeatures],
    last_shift: i64,
    growth: Ordering,
) -> Vec<[usize; 2]> {
    let empty = Chain { score: 0, last_shift, last: None };
    // For the row above: the best chain up to each column, and the one that ends just there.
    let (mut above, mut tried) = (vec![[empty; 2]; other.len() + 1], Vec::new());
    for (a, left) in one.iter().enumerate() {
        let mut row = vec![[empty; 2]];
        for (b, right) in other.iter().enumerate() {
            let extend = |chain: Chain| {
                let gain = evidence(left, right, chain.last_shift);
                let is_contrary =
                    growth.is_ne() && chain.last_shift.cmp(&shift(left, right)) == growth;
                (gain > 0).then(|| {
                    (
                        chain.score + gain + ANY_PAIR - CONTRARY_SHIFT * u32::from(is_contrary),
                        chain.last,
                    )
                })
            };
            let ending =
                above[b].into_iter().filter_map(extend).max().map_or(empty, |(score, previous)| {
                    tried.push(([a, b], previous));
                    Chain { score, last_shift: shift(left, right), last: Some(tried.len() - 1) }
                });
            let best =
                [ending, row[b][0], above[b + 1][0]].into_iter().max_by_key(|chain| chain.score);
            row.push([best.unwrap_or(empty), ending]);
        }
        above = row;
    }
    let backwards = std::iter::successors(above[other.len()][0].last, |&at| tried[at].1);
    let mut pairs: Vec<_> = backwards.map(|at| tried[at].0).collect();
    pairs.reverse();
    pairs
}

/// Makes the final pairs. An in-order pair that shares neither state nor landmarks is kept only if
/// neither decision finds a better match.
fn settle(sides: [&[DecisionFeatures]; 2], in_order: Vec<[usize; 2]>) -> Vec<[Option<usize>; 2]> {
    let mut pairs =
        Pairs { sides, is_taken: sides.map(|side| vec![false; side.len()]), pairs: Vec::new() };
    let is_sure = |&&[a, b]: &&[usize; 2]| {
        sides[0][a].state == sides[1][b].state || sides[0][a].match_hints == sides[1][b].match_hints
    };
    in_order.iter().filter(is_sure).for_each(|&pair| pairs.offer(pair));
    pairs.match_by(|it| Some(it.state));
    pairs.match_by(|it| it.match_hints[0].map(|_| it.match_hints));
    in_order.into_iter().for_each(|pair| pairs.offer(pair));
    let alone = [0, 1].map(|side| pairs.free(side).collect::<Vec<_>>());
    pairs.pairs.extend(alone[0].iter().map(|&at| [Some(at), None]));
    pairs.pairs.extend(alone[1].iter().map(|&at| [None, Some(at)]));
    pairs.pairs
}

struct Pairs<'a> {
    sides: [&'a [DecisionFeatures]; 2],
    is_taken: [Vec<bool>; 2],
    pairs: Vec<[Option<usize>; 2]>,
}

impl Pairs<'_> {
    fn offer(&mut self, [a, b]: [usize; 2]) {
        if !self.is_taken[0][a] && !self.is_taken[1][b] {
            (self.is_taken[0][a], self.is_taken[1][b]) = (true, true);
            self.pairs.push([Some(a), Some(b)]);
        }
    }

    fn free(&self, side: usize) -> impl Iterator<Item = usize> {
        (0..self.sides[side].len()).filter(move |&at| !self.is_taken[side][at])
    }

    fn match_by<K: Eq + Hash>(&mut self, key: impl Fn(&DecisionFeatures) -> Option<K>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (key, at) in self.free(1).filter_map(|at| Some((key(&self.sides[1][at])?, at))) {
            waiting.entry(key).or_default().push_back(at);
        }
        for a in self.free(0).collect::<Vec<_>>() {
            if let Some(b) =
                key(&self.sides[0][a]).and_then(|key| waiting.get_mut(&key)?.pop_front())
            {
                self.offer([a, b]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Builds decisions from `(line, state)`. All share landmarks, as a function's loops may.
    fn loops(loops: &[(i64, u64)]) -> Vec<DecisionFeatures> {
        let one = |&(line, state)| DecisionFeatures {
            place: Some((0, line, 3)),
            match_hints: [Some(0); 2],
            state,
        };
        loops.iter().map(one).collect()
    }

    #[test]
    fn an_insertion_hides_no_change_and_invents_none() {
        let before = loops(&[(10, 1), (20, 1), (30, 1)]);
        let after = loops(&[(10, 1), (13, 1), (24, 2), (34, 1)]);
        let pairs = [[Some(0), Some(0)], [Some(1), Some(2)], [Some(2), Some(3)], [None, Some(1)]];
        assert_eq!(pair([before, after]), pairs);
    }

    #[test]
    fn insertions_among_many_leave_all_others_paired_with_their_own() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut before, mut after, mut expected) = (Vec::new(), Vec::new(), Vec::new());
            let (mut line, mut inserted) = (0, 0);
            for state in 0..rng.u64(1..60) {
                line += rng.i64(3..30);
                if rng.u8(..5) == 0 {
                    after.push((line + inserted, 1000));
                    inserted += rng.i64(3..9);
                }
                expected.push([Some(before.len()), Some(after.len())]);
                before.push((line, state));
                after.push((line + inserted, state));
            }
            assert_eq!(
                pair([loops(&before), loops(&after)])[..expected.len()],
                expected,
                "seed {seed}"
            );
        }
    }
}
