//! Count, total and self time by group, such as by name.

use super::group_numbers::{GroupNumbers, KeyInput};
use super::percentiles::Percentiles;
use super::scope::ResolvedScope;
use super::sweep::Call;
use crate::coop::{YIELD_INTERVAL, join_all, pause};
use crate::model::forest::{Frame, FrameId};
use crate::model::frame_key::FrameKey;
use crate::model::label::{Flags, NameId};
use crate::model::trace::{FrameRef, Layer, Origin, Track};
use crate::parallel;

/// How many of the longest frames are kept.
const LONGEST: usize = 6;

/// The frames of one group and origin. Sums stop at `i64::MAX`, which is 292 years.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Total {
    /// The name of the group's first frame.
    pub name: NameId,
    /// The group's value of the last key.
    pub value: u32,
    pub origin: Origin,
    pub count: u32,
    /// The summed duration. A frame nested in another frame of the same group is not added again.
    pub total: i64,
    /// `None` if every frame is on an overflow track or is [`Flags::NOT_WORK`].
    pub self_time: Option<i64>,
    /// At least one frame never ended, so the times are estimates.
    pub unfinished: bool,
    pub max: i64,
    /// The first frame whose duration is `max`.
    pub slowest: FrameRef,
}

#[derive(Debug)]
pub struct Totals {
    totals: Vec<Total>,
    numbers: GroupNumbers,
    /// Indexed by origin and then by the group's number: the index in `totals`.
    places: [Vec<u32>; Origin::COUNT],
    longest: Vec<(i64, FrameRef)>,
}

const UNSEEN: u32 = u32::MAX;

fn key_input(track: u32, frame: &Frame) -> KeyInput {
    (track, frame.label, [frame.event, frame.end_event])
}

impl Totals {
    /// Groups the frames by name.
    pub async fn of(scope: &ResolvedScope) -> Totals {
        let by_name = FrameKey::of_labels(scope.labels(), |label| scope.name(label).index() as u32);
        Totals::grouped(scope, &[by_name]).await
    }

    /// Groups the frames that agree on all the keys. There must be at least one key.
    pub async fn grouped(scope: &ResolvedScope, keys: &[FrameKey]) -> Totals {
        let parts = scope.parts();
        let mut parts =
            join_all(parts.iter().map(|part| Totals::of_part(part, keys))).await.into_iter();
        let mut totals = parts.next().expect("a scope has at least one part");
        for later in parts {
            for some in later.totals.chunks(YIELD_INTERVAL.div_ceil(4)) {
                totals.add_later(scope, some);
                pause().await;
            }
            later.longest.into_iter().for_each(|(duration, frame)| totals.rank(duration, frame));
        }
        totals
    }

    /// Adds totals of later tracks.
    fn add_later(&mut self, scope: &ResolvedScope, later: &[Total]) {
        for &new in later {
            let place =
                self.place(key_input(new.slowest.track, &scope.filtered[new.slowest]), new.origin);
            let Some(total) = self.totals.get_mut(place) else {
                self.totals.push(new);
                continue;
            };
            total.count += new.count;
            total.total = total.total.saturating_add(new.total);
            total.self_time =
                total.self_time.into_iter().chain(new.self_time).reduce(i64::saturating_add);
            total.unfinished |= new.unfinished;
            if new.max > total.max {
                (total.max, total.slowest) = (new.max, new.slowest);
            }
        }
    }

    /// The index of the frame's total. For a new group, the caller must push the total.
    #[inline(always)]
    fn place(&mut self, input: KeyInput, origin: Origin) -> usize {
        let (number, places) = (self.numbers.intern(input), &mut self.places[origin as usize]);
        if number >= places.len() {
            places.resize((number + 1).next_power_of_two(), UNSEEN);
        }
        if places[number] == UNSEEN {
            places[number] = self.totals.len() as u32;
        }
        places[number] as usize
    }

    /// The index in [`Self::all`] of the total for a frame of this track and origin, if there is one.
    #[inline]
    pub fn find(&self, track: u32, frame: &Frame, origin: Origin) -> Option<usize> {
        let place =
            *self.places[origin as usize].get(self.numbers.find(key_input(track, frame))?)?;
        (place != UNSEEN).then_some(place as usize)
    }

    /// Keeps the frame if it is among the longest.
    #[inline]
    fn rank(&mut self, duration: i64, frame_ref: FrameRef) {
        if self.longest.get(LONGEST - 1).is_none_or(|&(least, _)| duration > least) {
            let rank = self.longest.partition_point(|&(other, _)| other >= duration);
            self.longest.insert(rank, (duration, frame_ref));
            self.longest.truncate(LONGEST);
        }
    }

    async fn of_part(scope: &ResolvedScope, keys: &[FrameKey]) -> Totals {
        let (numbers, places) = (GroupNumbers::new(keys), Default::default());
        let mut totals = Totals { totals: Vec::new(), numbers, places, longest: Vec::new() };
        let mut recursion = Recursion::default();
        for (index, track) in scope.tracks() {
            scope
                .sweep(index, |calls| totals.take(calls, scope, (index, track), &mut recursion))
                .await;
        }
        totals
    }

    /// Every total, in the order in which its first frame was visited.
    pub fn all(&self) -> &[Total] {
        &self.totals
    }

    /// The few longest frames with their clipped durations, longest first. Skips `NOT_WORK` frames.
    pub fn longest(&self) -> &[(i64, FrameRef)] {
        &self.longest
    }

    /// The percentiles of each total in [`Self::all`]. `scope` must be the scope that the totals
    /// were computed from. Uses eight bytes per frame while it runs.
    pub async fn percentiles(&self, scope: &ResolvedScope) -> Vec<Percentiles> {
        let mut frames = 0;
        let mut next = Vec::with_capacity(self.totals.len());
        for total in &self.totals {
            next.push(frames);
            frames += total.count as usize;
        }
        let mut durations = vec![0; frames];
        let mut file = |place: usize, frame: &Frame| {
            durations[next[place]] = scope.clip(frame);
            next[place] += 1;
        };
        self.for_each_frame(scope, &mut file).await;
        let mut rest = &mut *durations;
        let lists = self.totals.iter().filter_map(|it| rest.split_off_mut(..it.count as usize));
        let parts = parallel::split(lists.collect(), |list| list.len());
        join_all(parts.into_iter().map(percentiles_of_each)).await.concat()
    }

    /// For each total in [`Self::all`]: the durations of up to `most` of its frames, evenly spaced.
    pub async fn samples(&self, scope: &ResolvedScope, most: u32) -> Vec<Vec<i64>> {
        let (mut samples, mut seen) =
            (vec![Vec::new(); self.totals.len()], vec![0_u64; self.totals.len()]);
        let mut take = |place: usize, frame: &Frame| {
            let (count, taken) = (u64::from(self.totals[place].count), samples[place].len() as u64);
            if seen[place] * u64::from(most) >= taken * count {
                samples[place].push(scope.clip(frame));
            }
            seen[place] += 1;
        };
        self.for_each_frame(scope, &mut take).await;
        samples
    }

    /// Calls `take` with each frame that the totals count, and the index of its total.
    pub(super) async fn for_each_frame(
        &self,
        scope: &ResolvedScope,
        take: &mut impl FnMut(usize, &Frame),
    ) {
        for (index, track) in scope.tracks() {
            let take_run = |first, run: &[Frame]| {
                self.take_run((index, first), run, scope, track.origin(), take)
            };
            scope.scan(scope.filtered.frames(index), take_run).await;
        }
    }

    #[inline(never)]
    fn take_run(
        &self,
        (track, first): (u32, FrameId),
        run: &[Frame],
        scope: &ResolvedScope,
        origin: Origin,
        take: &mut impl FnMut(usize, &Frame),
    ) {
        for (index, frame) in (first.index..).zip(run) {
            if frame.duration() >= scope.min_duration
                && scope.counts(track, FrameId { index, ..first })
                && let Some(place) =
                    self.find(track, frame, origin.of_frame(scope.labels(), frame.label))
            {
                take(place, frame);
            }
        }
    }

    #[inline(never)]
    fn take(
        &mut self,
        calls: &[Call],
        scope: &ResolvedScope,
        (index, track): (u32, &Track),
        recursion: &mut Recursion,
    ) {
        let origin = track.origin();
        for &call in calls {
            let (depth, duration) = (call.depth as usize, call.duration);
            let has_self_time = track.has_self_time() && call.is_work;
            if has_self_time {
                recursion.callers.truncate(call.work_depth as usize);
                if let Some(&Some(caller)) = recursion.callers.last()
                    && let Some(ticks) = &mut self.totals[caller].self_time
                {
                    *ticks = ticks.saturating_sub(duration);
                }
            }
            if call.is_left_out {
                continue;
            }
            if !scope.counts(index, call.frame) {
                recursion.pass_over(depth);
                recursion.callers.extend(has_self_time.then_some(None));
                continue;
            }
            let frame_ref = FrameRef { track: index, layer: Layer::Frames, frame: call.frame };
            let place =
                self.count(scope, origin.of_frame(scope.labels(), call.label), call, frame_ref);
            let total = &mut self.totals[place];
            if recursion.is_outermost(place, depth) {
                total.total = total.total.saturating_add(duration);
            }
            if has_self_time {
                total.self_time = Some(total.self_time.unwrap_or(0).saturating_add(duration));
                recursion.callers.push(Some(place));
            }
        }
    }

    /// Updates everything but the time sums for one call. Returns the index of the call's total.
    #[inline]
    fn count(
        &mut self,
        scope: &ResolvedScope,
        origin: Origin,
        call: Call,
        frame_ref: FrameRef,
    ) -> usize {
        let (labels, duration) = (scope.labels(), call.duration);
        let input = (frame_ref.track, call.label, call.events);
        let place = self.place(input, origin);
        if place == self.totals.len() {
            self.totals.push(Total {
                name: scope.name(call.label),
                value: self.numbers.last_value(input),
                origin,
                count: 0,
                total: 0,
                self_time: None,
                unfinished: false,
                max: duration,
                slowest: frame_ref,
            });
        }
        let total = &mut self.totals[place];
        total.count += 1;
        total.unfinished |= labels.attrs(call.label).flags.contains(Flags::UNFINISHED);
        if duration > total.max {
            (total.max, total.slowest) = (duration, frame_ref);
        }
        if call.is_work {
            self.rank(duration, frame_ref);
        }
        place
    }
}

async fn percentiles_of_each(lists: Vec<&mut [i64]>) -> Vec<Percentiles> {
    let (mut percentiles, mut since_pause) = (Vec::with_capacity(lists.len()), 0);
    for durations in lists {
        percentiles.extend(Percentiles::of(durations));
        since_pause += durations.len();
        if since_pause >= YIELD_INTERVAL {
            since_pause = 0;
            pause().await;
        }
    }
    percentiles
}

/// Tells in O(1) whether a frame of a sweep is inside another with the same key.
#[derive(Default)]
struct Recursion {
    /// The keys of the last frame and its ancestors.
    stack: Vec<usize>,
    /// The keys in `stack`, without `NOT_WORK` frames. An uncounted frame has `None`.
    callers: Vec<Option<usize>>,
    /// Indexed by key: the depth of the key's latest outermost frame. That frame is still open if
    /// `stack` has the key at that depth.
    outermost_at: Vec<usize>,
}

impl Recursion {
    /// Pushes a placeholder for an uncounted frame, which has no key.
    fn pass_over(&mut self, depth: usize) {
        self.stack.truncate(depth);
        self.stack.push(usize::MAX);
    }

    /// Pushes a frame, and returns true if no ancestor has the same key. New keys must be
    /// consecutive, starting from 0.
    #[inline]
    fn is_outermost(&mut self, key: usize, depth: usize) -> bool {
        if key == self.outermost_at.len() {
            self.outermost_at.push(depth);
        }
        self.stack.truncate(depth);
        let is_outermost = self.stack.get(self.outermost_at[key]) != Some(&key);
        if is_outermost {
            self.outermost_at[key] = depth;
        }
        self.stack.push(key);
        is_outermost
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::analysis::{CallTree, Graph};
    use crate::coop::block_on;
    use crate::model::label::LabelAttrs;
    use crate::model::resolution::Resolution;
    use crate::model::trace::Role;
    use crate::testing::*;
    use crate::transform::transforms::Transform;

    #[test]
    fn agrees_with_asking_each_frame_about_its_ancestors() {
        for_seeds(400, |rng| {
            let scope = random_scope(rng);
            let (totals, calls) = (block_on(Totals::of(&scope)), naive_calls(&scope));
            let percentiles = block_on(totals.percentiles(&scope));
            assert_eq!(
                totals.all().iter().map(|total| total.count as usize).sum::<usize>(),
                calls.len()
            );
            for (total, percentiles) in totals.all().iter().zip(percentiles) {
                let own = || calls.iter().filter(|call| call.stack.last() == Some(&total.name));
                let outermost = own().filter(|call| !call.is_recursive());
                assert_eq!(total.total, outermost.map(|call| call.duration).sum::<i64>());
                assert_eq!(
                    total.self_time,
                    own().filter_map(|call| call.self_time).reduce(|a, b| a + b)
                );
                let mut sorted: Vec<i64> = own().map(|call| call.duration).collect();
                sorted.sort();
                let rank = |share: f64| sorted[(share * sorted.len() as f64).ceil() as usize - 1];
                assert_eq!(
                    (percentiles.median, percentiles.p95, total.max),
                    (rank(0.5), rank(0.95), rank(1.0))
                );
                assert!(
                    own().any(|call| (call.frame_ref, call.duration) == (total.slowest, total.max))
                );
            }
            let work = calls.iter().filter(|call| call.is_work);
            let mut longest: Vec<i64> = work.map(|call| call.duration).collect();
            longest.sort_by_key(|&duration| -duration);
            longest.truncate(LONGEST);
            assert!(totals.longest().iter().map(|&(duration, _)| duration).eq(longest));
        });
    }

    #[test]
    fn groups_of_several_keys_agree_with_asking_each_frame() {
        for_seeds(300, |rng| {
            let scope = random_scope(rng);
            let (trace, labels) = (scope.filtered.trace(), scope.labels());
            let column = random_column(trace, rng);
            let by_kind = FrameKey::of_labels(labels, |label| labels.attrs(label).kind as u32);
            let mut keys = vec![FrameKey::Argument(column.clone()), FrameKey::Track, by_kind];
            rng.shuffle(&mut keys);
            keys.truncate(rng.usize(1..=3));
            let values = |it: FrameRef| {
                Vec::from_iter(keys.iter().map(|key| key.of(it.track, &scope.filtered[it])))
            };
            let (totals, calls) = (block_on(Totals::grouped(&scope, &keys)), naive_calls(&scope));
            let numbers =
                Vec::from_iter(column.texts().map(|it| it.parse().ok().map(crate::Number::Whole)));
            let sums = block_on(totals.sums(&scope, &column, &numbers));
            let groups = BTreeSet::from_iter(calls.iter().map(|call| values(call.frame_ref)));
            assert_eq!(totals.all().len(), groups.len());
            for (total, sum) in totals.all().iter().zip(sums) {
                let group = values(total.slowest);
                let own = || calls.iter().filter(|call| values(call.frame_ref) == group);
                let is_outermost = |call: &&NaiveCall| {
                    let forest = scope.filtered.frames(call.frame_ref.track);
                    let mut above =
                        std::iter::successors(forest.parent(call.frame_ref.frame), |&id| {
                            forest.parent(id)
                        });
                    above.all(|frame| values(FrameRef { frame, ..call.frame_ref }) != group)
                };
                assert_eq!(
                    (total.count as usize, Some(&total.value)),
                    (own().count(), group.last())
                );
                assert_eq!(
                    total.total,
                    own().filter(is_outermost).map(|it| it.duration).sum::<i64>()
                );
                assert_eq!(
                    total.self_time,
                    own().filter_map(|it| it.self_time).reduce(|a, b| a + b)
                );
                let number = |call: &NaiveCall| {
                    column
                        .text(column.get(scope.filtered[call.frame_ref].event))
                        .parse::<i128>()
                        .ok()
                };
                assert_eq!(sum.whole, own().filter_map(number).reduce(|a, b| a + b));
            }
        });
    }

    #[test]
    fn with_only_some_frames_the_others_add_nothing() {
        for_seeds(200, |rng| {
            let mut scope = random_scope(rng);
            let mut calls = naive_calls(&scope);
            scope.only = Some(random_matches(&scope, rng));
            calls.retain(|call| scope.counts(call.frame_ref.track, call.frame_ref.frame));
            let totals = block_on(Totals::of(&scope));
            assert_eq!(block_on(totals.percentiles(&scope)).len(), totals.all().len());
            assert_eq!(totals.all().iter().map(|it| it.count as usize).sum::<usize>(), calls.len());
            for total in totals.all() {
                let own = calls.iter().filter(|call| call.stack.last() == Some(&total.name));
                assert_eq!(total.self_time, own.filter_map(|it| it.self_time).reduce(|a, b| a + b));
            }
        });
    }

    #[test]
    fn frames_that_are_no_work_count_as_if_they_were_hidden() {
        for_seeds(300, |rng| {
            let (mut builder, track) = builder_with_track(Role::Thread);
            for span in random_spans(rng) {
                let name = rng.choice(NAMES).unwrap();
                let flags = if name == "d" { Flags::NOT_WORK } else { Flags::empty() };
                let label = builder.label(
                    name.as_bytes(),
                    b"",
                    LabelAttrs { flags, ..LabelAttrs::default() },
                );
                let event = builder.event(b"");
                builder.complete(track, span, label, event);
            }
            let all = whole(builder.finish());
            let hide = Transform::keep(all.labels(), |label| all.labels().name(label) != "d");
            let filtered =
                filtered_by(all.filtered.trace().clone(), Resolution::WithAttempts, &[hide]);
            let [with, without] = [all, ResolvedScope::whole(filtered.into())].map(|scope| {
                let totals = block_on(Totals::of(&scope));
                let own =
                    totals.all().iter().filter_map(|it| Some((it.name.index(), it.self_time?)));
                let tree = block_on(CallTree::of(&scope, Origin::Sync, None));
                let graphs = [
                    block_on(Graph::top_down(&scope, Origin::Sync)),
                    block_on(Graph::callers(&scope, tree.into())),
                ];
                (BTreeSet::from_iter(own), graphs.map(|graph| graph.width()))
            });
            assert_eq!(with, without);
        });
    }

    #[test]
    fn the_neighbours_of_a_range_are_not_in_it() {
        let steps = whole(thread(&[
            ("step", 0, 10),
            ("step", 10, 20),
            ("step", 20, 30),
            ("empty", 20, 20),
        ]));
        let totals = block_on(Totals::of(&ResolvedScope { window: window(10, 20), ..steps }));
        assert_eq!(
            totals.all().iter().map(|it| (it.count, it.total)).collect::<Vec<_>>(),
            [(1, 10)]
        );
    }

    #[test]
    fn recursion_counts_once_and_self_times_add_up_to_the_roots() {
        let scope = whole(thread(&[("a", 0, 10), ("b", 1, 9), ("a", 2, 5), ("b", 20, 22)]));
        let totals = block_on(Totals::of(&scope));
        let figures = totals.all().iter().map(|total| (total.count, total.total, total.self_time));
        assert_eq!(figures.collect::<Vec<_>>(), [(2, 10, Some(5)), (2, 10, Some(7))]);
    }
}
