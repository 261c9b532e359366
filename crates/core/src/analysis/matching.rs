//! Matches each frame of one run with its partner, the corresponding frame of the other run.
//!
//! Tracks are matched by name, then frames from the roots down. Among the children of two partners,
//! frames with the same normalized name are matched in order. If one run has more such frames, the
//! shapes of their subtrees tell which were inserted. Swapping the runs gives the same pairs.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::ResolvedScope;
use crate::coop::{YIELD_INTERVAL, pause};
use crate::model::forest::{Forest, FrameId};
use crate::model::label::{Flags, LabelId, NameId};
use crate::model::trace::{FrameRef, Layer, Track};
use crate::sort::CompactSort;
use crate::transform::normalized_names::normalized_name;

/// The longest run of inserted siblings that is detected. Past that, siblings are matched in order.
const LOOKAHEAD: usize = 64;
const UNMATCHED: FrameId = FrameId { row: u32::MAX, index: 0 };

pub struct FrameMatching {
    /// Indexed by track: the partner track, and the partner of each of the track's frames.
    tracks: Vec<Option<(u32, Table<FrameId>)>>,
}

/// A value for each frame of a forest, row by row.
type Table<T> = Vec<Vec<T>>;

struct Sibling<T> {
    normalized_name: u64,
    shape: u32,
    id: T,
}

impl FrameMatching {
    /// `scope` must cover two runs, combined by [`Trace::beside`](crate::Trace::beside).
    pub async fn of(scope: &ResolvedScope) -> FrameMatching {
        let mut tracks = vec![None; scope.filtered.trace().tracks().len()];
        for [before, after] in pair_tracks(scope) {
            let [of_before, of_after] = pair_frames(scope, [before, after]).await;
            tracks[before as usize] = Some((after, of_before));
            tracks[after as usize] = Some((before, of_after));
        }
        FrameMatching { tracks }
    }

    /// The frame's partner in the other run, if any. Instants have no partner.
    pub fn get(&self, FrameRef { track, layer, frame }: FrameRef) -> Option<FrameRef> {
        let (track, frames) =
            self.tracks[track as usize].as_ref().filter(|_| layer == Layer::Frames)?;
        let frame = frames[frame.row as usize][frame.index as usize];
        (frame != UNMATCHED).then_some(FrameRef { track: *track, layer, frame })
    }
}

/// Matches the tracks of two runs: first by process and track name, then by track name alone, then
/// any leftovers of the same role. Numeric ids in names are ignored.
pub fn pair_tracks(scope: &ResolvedScope) -> Vec<[u32; 2]> {
    let hasher = FixedState::default();
    let parts: [fn(&str) -> &str; 3] =
        [|name| name, |name| name.rsplit(" › ").next().unwrap_or(name), |_| ""];
    let mut left = [0, 1].map(|side| {
        let mut tracks: Vec<(u32, &Track)> = scope.tracks().collect();
        tracks.retain(|&(index, it)| {
            scope.filtered.trace().side(index) == side && !it.frames.is_empty()
        });
        // The threads of a pool may share a name, and get their ids in any order.
        let start = |track: &Track| track.frames[FrameId::at(0, 0)].window().start;
        tracks.sort_compactly_by_key(|(_, track)| (track.name.len(), &track.name, start(track)));
        tracks
    });
    let (mut pairs, mut is_paired) =
        (Vec::new(), vec![false; scope.filtered.trace().tracks().len()]);
    for part in parts {
        let sibling = |&(id, track): &(u32, &Track)| Sibling {
            normalized_name: hasher
                .hash_one((track.role as u8, normalized_name(part(&track.name)))),
            shape: hasher.hash_one(part(&track.name)) as u32,
            id,
        };
        pair_siblings(
            &mut left.each_ref().map(|side| side.iter().map(sibling).collect()),
            |pair| {
                pair.iter().for_each(|&track| is_paired[track as usize] = true);
                pairs.push(pair);
            },
        );
        left.iter_mut().for_each(|side| side.retain(|&(track, _)| !is_paired[track as usize]));
    }
    pairs
}

async fn pair_frames(scope: &ResolvedScope, tracks: [u32; 2]) -> [Table<FrameId>; 2] {
    let forests = tracks.map(|track| scope.filtered.frames(track));
    let shapes = [shapes(scope, forests[0]).await, shapes(scope, forests[1]).await];
    let mut pass = Matcher {
        scope,
        forests,
        partners: shapes
            .each_ref()
            .map(|rows| rows.iter().map(|row| vec![UNMATCHED; row.len()]).collect()),
        shapes,
        lone_wrappers: lone_wrappers(scope, tracks),
        siblings: Default::default(),
        pending: Vec::new(),
    };
    pass.pair(tracks.map(|track| scope.children(track, None).into_iter()));
    while pass.advance() {
        pause().await;
    }
    pass.partners
}

/// For each run, the normalized names of the [wrappers](Flags::WRAPPER) that the other run lacks.
fn lone_wrappers(scope: &ResolvedScope, tracks: [u32; 2]) -> [HashSet<NameId>; 2] {
    let is_wrapper = |&label: &LabelId| scope.labels().attrs(label).flags.contains(Flags::WRAPPER);
    let [before, after] = tracks.map(|track| {
        let forest = scope.filtered.frames(track);
        let wrappers = scope.children(track, None).into_iter().flat_map(|root| {
            first_child_chain(forest, root).map(|id| forest[id].label).take_while(is_wrapper)
        });
        wrappers.map(|label| scope.filtered.trace().normalized_name(label)).collect::<HashSet<_>>()
    });
    [&before - &after, &after - &before]
}

/// A frame, its first child, the first child of that, and so on.
fn first_child_chain(forest: &Forest, from: FrameId) -> impl Iterator<Item = FrameId> {
    std::iter::successors(Some(from), |&id| forest.children(id).next())
}

struct Matcher<'a> {
    scope: &'a ResolvedScope,
    forests: [&'a Forest; 2],
    shapes: [Table<u32>; 2],
    partners: [Table<FrameId>; 2],
    /// Wrappers that only one run has. Each is skipped, and its first child is matched instead.
    lone_wrappers: [HashSet<NameId>; 2],
    /// Scratch space.
    siblings: [Vec<Sibling<FrameId>>; 2],
    /// Partners whose children are yet to be paired.
    pending: Vec<[FrameId; 2]>,
}

impl Matcher<'_> {
    /// Returns whether there is more to do.
    #[inline(never)]
    fn advance(&mut self) -> bool {
        for _ in 0..YIELD_INTERVAL {
            let Some(pair) = self.pending.pop() else { return false };
            self.pair([0, 1].map(|side| self.forests[side].children(pair[side])));
        }
        true
    }

    fn pair(&mut self, frames: [impl Iterator<Item = FrameId>; 2]) {
        for (side, frames) in frames.into_iter().enumerate() {
            let (forest, lone) = (self.forests[side], &self.lone_wrappers[side]);
            let normalized_name =
                |id: FrameId| self.scope.filtered.trace().normalized_name(forest[id].label);
            let unwrapped = |id| match lone.is_empty() {
                true => id,
                false => first_child_chain(forest, id)
                    .find(|&it| !lone.contains(&normalized_name(it)))
                    .unwrap_or(id),
            };
            self.siblings[side].clear();
            self.siblings[side].extend(frames.map(unwrapped).map(|id| Sibling {
                normalized_name: normalized_name(id).index() as u64,
                shape: self.shapes[side][id.row as usize][id.index as usize],
                id,
            }));
        }
        pair_siblings(&mut self.siblings, |pair| {
            for (side, FrameId { row, index }) in pair.into_iter().enumerate() {
                self.partners[side][row as usize][index as usize] = pair[1 - side];
            }
            self.pending.push(pair);
        });
    }
}

/// For each frame, a hash of the normalized names in its subtree.
async fn shapes(scope: &ResolvedScope, forest: &Forest) -> Table<u32> {
    let mut rows: Table<u32> = vec![Vec::new(); forest.row_count() as usize];
    for row in (0..forest.row_count()).rev() {
        rows[row as usize] = shapes_in_row(scope, forest, row, rows.get(row as usize + 1));
        if rows[row as usize].len() >= YIELD_INTERVAL {
            pause().await;
        }
    }
    rows
}

#[inline(never)]
fn shapes_in_row(
    scope: &ResolvedScope,
    forest: &Forest,
    row: u32,
    below: Option<&Vec<u32>>,
) -> Vec<u32> {
    let mix = |hash: u32, part: &u32| (hash.rotate_left(13) ^ part).wrapping_mul(0x9e37_79b1);
    let shape = |index: usize| {
        let id = FrameId::at(row, index);
        let own =
            mix(1, &(scope.filtered.trace().normalized_name(forest[id].label).index() as u32));
        below.map_or(own, |below| below[forest.child_range(id)].iter().fold(own, mix))
    };
    forest.row(row).all().map(shape).collect()
}

fn pair_siblings<T: Copy>(sides: &mut [Vec<Sibling<T>>; 2], mut pair: impl FnMut([T; 2])) {
    sides.iter_mut().for_each(|side| side.sort_compactly_by_key(|sibling| sibling.normalized_name));
    let [mut before, mut after] = sides
        .each_ref()
        .map(|side| side.chunk_by(|a, b| a.normalized_name == b.normalized_name).peekable());
    while let Some((&one, &other)) = before.peek().zip(after.peek()) {
        if one[0].normalized_name == other[0].normalized_name && one.len() <= other.len() {
            pair_same_name(one, other, |a, b| pair([a, b]));
        } else if one[0].normalized_name == other[0].normalized_name {
            pair_same_name(other, one, |b, a| pair([a, b]));
        }
        before.next_if(|_| one[0].normalized_name <= other[0].normalized_name);
        after.next_if(|_| other[0].normalized_name <= one[0].normalized_name);
    }
}

/// Gives each sibling in `fewer` a partner from `more`, preserving their order.
fn pair_same_name<T: Copy>(
    fewer: &[Sibling<T>],
    mut more: &[Sibling<T>],
    mut pair: impl FnMut(T, T),
) {
    let mut surplus = more.len() - fewer.len();
    for sibling in fewer {
        let near = &more[..=surplus.min(LOOKAHEAD)];
        let skipped = near.iter().position(|other| other.shape == sibling.shape).unwrap_or(0);
        pair(sibling.id, more[skipped].id);
        (more, surplus) = (&more[skipped + 1..], surplus - skipped);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coop::block_on;
    use crate::model::label::LabelAttrs;
    use crate::model::trace::{Role, Trace};
    use crate::testing::{builder_with_track, for_seeds, random_trace, thread, whole, window};

    /// The starts of each frame of the first run and of its partner, from the start of each run.
    fn pairs(before: Trace, after: Trace) -> Vec<(i64, Option<i64>)> {
        let scope = whole(Trace::beside([before, after].map(|run| (String::new(), run))));
        let (partners, mut pairs) = (block_on(FrameMatching::of(&scope)), Vec::new());
        let start = |frame_ref: FrameRef| scope.filtered[frame_ref].start.ticks();
        for track in scope.side(0).tracks {
            for frame in scope.filtered.frames(track).ids() {
                let frame_ref = FrameRef { track, layer: Layer::Frames, frame };
                assert!(
                    partners.get(frame_ref).is_none_or(|it| partners.get(it) == Some(frame_ref))
                );
                pairs.push((start(frame_ref), partners.get(frame_ref).map(start)));
            }
        }
        pairs.sort_unstable();
        pairs
    }

    #[test]
    fn an_inserted_sibling_and_a_counter_disturb_nothing() {
        let before =
            [("step#1", 0, 9), ("a", 1, 2), ("step#2", 10, 19), ("b", 11, 12), ("c", 13, 14)];
        let after = [
            ("step#7", 0, 9),
            ("a", 1, 2),
            ("step#8", 10, 19),
            ("gc", 11, 12),
            ("step#9", 20, 29),
            ("b", 21, 22),
            ("c", 23, 24),
        ];
        assert_eq!(
            pairs(thread(&before), thread(&after)),
            [(0, Some(0)), (1, Some(1)), (10, Some(20)), (11, Some(21)), (13, Some(23))]
        );
    }

    #[test]
    fn a_wrapper_is_passed_over_only_if_the_other_run_lacks_it() {
        // Each frame is inside the one before it, and starts one tick later.
        let run = |names: &[&str]| {
            let (mut builder, track) = builder_with_track(Role::Thread);
            for (depth, name) in (0..).zip(names) {
                let flags = if *name == "scan" { Flags::empty() } else { Flags::WRAPPER };
                let label = builder.label(
                    name.as_bytes(),
                    b"",
                    LabelAttrs { flags, ..LabelAttrs::default() },
                );
                let event = builder.event(b"");
                builder.complete(track, window(depth, 9), label, event);
            }
            builder.finish()
        };
        let both = || run(&["collect", "explain", "scan"]);
        assert_eq!(pairs(both(), both()), [(0, Some(0)), (1, Some(1)), (2, Some(2))]);
        assert_eq!(
            pairs(both(), run(&["collect", "scan"])),
            [(0, Some(0)), (1, None), (2, Some(1))]
        );
        assert_eq!(
            pairs(both(), run(&["explain", "scan"])),
            [(0, None), (1, Some(0)), (2, Some(1))]
        );
        assert_eq!(pairs(both(), run(&["scan"])), [(0, None), (1, None), (2, Some(0))]);
    }

    #[test]
    fn a_run_pairs_with_itself_and_swapping_mirrors() {
        for_seeds(100, |rng| {
            let seeds = [rng.u64(..), rng.u64(..)];
            let run = |side: usize| random_trace(&mut fastrand::Rng::with_seed(seeds[side]));
            assert!(pairs(run(0), run(0)).iter().all(|&(own, other)| other == Some(own)));
            let paired = |pairs: Vec<(i64, Option<i64>)>| {
                pairs.into_iter().filter_map(|(a, b)| Some((a, b?)))
            };
            let mut mirrored: Vec<_> = paired(pairs(run(1), run(0))).map(|(a, b)| (b, a)).collect();
            mirrored.sort_unstable();
            assert_eq!(paired(pairs(run(0), run(1))).collect::<Vec<_>>(), mirrored);
        });
    }
}
