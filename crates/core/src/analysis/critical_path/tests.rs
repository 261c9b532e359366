use std::collections::BTreeMap;

use fastrand::Rng;

use super::*;
use crate::coop::block_on;
use crate::testing::{for_seeds, time, whole, window};
use crate::{Flags, LabelAttrs, Trace, TraceBuilder, Unit};

struct Given(TrackOrder, Vec<Dependency>);

impl Dependencies for Given {
    fn order(&self, _: u32) -> TrackOrder {
        self.0
    }

    fn of_source(&self, _: usize) -> Vec<Dependency> {
        self.1.clone()
    }
}

/// A frame whose name starts with a bracket is no work.
fn threads(tracks: &[Vec<(&str, i64, i64)>]) -> Trace {
    let mut builder = TraceBuilder::new(Unit::Nanoseconds);
    let group = builder.group(b"", String::new(), 0);
    for (number, frames) in tracks.iter().enumerate() {
        let track =
            builder.track(number.to_string().as_bytes(), group, Role::Thread, String::new(), 0);
        builder.sort_track(track, number as i64);
        for &(name, start, end) in frames {
            let flags = if name.starts_with('(') { Flags::NOT_WORK } else { Flags::empty() };
            let label =
                builder.label(name.as_bytes(), b"", LabelAttrs { flags, ..LabelAttrs::default() });
            let event = builder.event(b"");
            builder.complete(track, window(start, end), label, event);
        }
    }
    builder.finish()
}

/// Three threads of nested frames. No two starts or ends fall together, and all are even.
fn random_threads(rng: &mut Rng) -> Trace {
    let mut times = Vec::from_iter((1..200).map(|it| 2 * it));
    rng.shuffle(&mut times);
    let thread = |times: &mut [i64]| {
        times.sort_unstable();
        let (mut open, mut frames) = (Vec::new(), Vec::new());
        for (at, &time) in times.iter().enumerate() {
            match open.last() {
                Some(_) if open.len() == times.len() - at || rng.u8(..5) < 3 => {
                    frames.push(("a", open.pop().unwrap(), time))
                }
                _ => open.push(time),
            }
        }
        frames
    };
    threads(&Vec::from_iter(times.chunks_mut(24).take(3).map(thread)))
}

/// A track and a time.
type Point = (u32, Time);

/// An edge weighs the time from when the last of its
/// end's predecessors was met, so a path's weight is how long it would take if all else were instant.
fn naive(
    scope: &ResolvedScope,
    dependencies: &[Dependency],
    end: Point,
) -> BTreeMap<FrameRef, i64> {
    let forest = |track| scope.filtered.frames(track);
    let bounds = |track| Vec::from_iter(forest(track).frames().flat_map(|it| [it.start, it.end]));
    let mut points = Vec::from_iter(
        (0..3).flat_map(|track| bounds(track).into_iter().map(move |it| (track, it))),
    );
    points.extend(dependencies.iter().map(|it| (it.from.track, it.leaves)));
    points.sort_by_key(|it| it.1);
    let mut longest: BTreeMap<Point, (i64, Option<Point>)> = BTreeMap::new();
    for (track, time) in points {
        let previous = bounds(track).into_iter().filter(|&it| it < time).max();
        let ends_between = |from, to| forest(track).frames().any(|it| from < it.end && it.end < to);
        let is_awaited = |it: &&Dependency| {
            let is_start = |at| forest(track).frames().any(|frame| frame.start == at);
            let holds_up_first_child = is_start(time)
                && is_start(it.arrives)
                && time < it.arrives
                && !ends_between(time, it.arrives);
            it.to.track == track
                && it.leaves < time
                && (Some(it.arrives) > previous && it.arrives <= time || holds_up_first_child)
        };
        let mut before = Vec::from_iter(
            dependencies.iter().filter(is_awaited).map(|it| (it.from.track, it.leaves)),
        );
        before.extend(previous.map(|it| (track, it)));
        let weight = time - before.iter().map(|it| it.1).max().unwrap_or_default();
        let best = before.into_iter().map(|it| (longest[&it].0 + weight, Some(it))).max();
        longest.insert((track, time), best.unwrap_or((weight, None)));
    }
    let (mut on_path, mut point) = (BTreeMap::new(), end);
    while let (_, Some(before)) = longest[&point] {
        let around = forest(point.0).ids().filter(|&it| {
            forest(point.0)[it].start < point.1 && point.1 <= forest(point.0)[it].end
        });
        around.last().into_iter().for_each(|it| {
            *on_path.entry(FrameRef::frame(point.0, it)).or_default() += point.1 - before.1
        });
        point = before;
    }
    on_path
}

#[test]
fn agrees_with_the_longest_path_through_the_whole_graph() {
    let mut links = 0;
    for_seeds(300, |rng| {
        let scope = whole(random_threads(rng));
        let mut odd_times = Vec::from_iter((0..200).map(|it| time(2 * it + 1)));
        rng.shuffle(&mut odd_times);
        let dependency = |pair: &[Time]| {
            let [from, to] = [rng.u32(..3), rng.u32(..3)];
            let at = |track, time| {
                Some(FrameRef::frame(track, scope.filtered.frames(track).innermost_at(time)?))
            };
            let (from, to) = (at(from, pair[0])?, at(to, pair[1]).filter(|_| from != to)?);
            let arrives = if rng.bool() { pair[1] } else { scope.filtered[to].start };
            // A path that joins a frame before its first child does not see what that child waited for.
            let forest = scope.filtered.frames(from.track);
            let first_child =
                forest.child_range(from.frame).next().map(|it| FrameId::at(from.frame.row + 1, it));
            let is_past_first_child = first_child.is_none_or(|it| forest[it].start < pair[0]);
            (pair[0] < arrives && is_past_first_child).then_some(Dependency {
                from,
                leaves: pair[0],
                to,
                arrives,
                is_inferred: false,
            })
        };
        let given = Given(TrackOrder::Queue, odd_times.chunks(2).filter_map(dependency).collect());
        let path = block_on(CriticalPath::of(&scope, None, &given)).unwrap();
        let last = neighbours::last_root(&scope).unwrap();
        let expected = naive(&scope, &given.1, (last.track, scope.filtered[last].end));
        assert_eq!(
            BTreeMap::from_iter(path.frames.iter().map(|it| (it.frame, it.on_path))),
            expected
        );
        links += path.links.len();
    });
    assert!(links > 100, "{links}");
}

fn sketch(scope: &ResolvedScope, given: &Given) -> String {
    let mut path = block_on(CriticalPath::of(scope, None, given)).unwrap();
    path.frames.sort_by_key(|it| it.start);
    let word = |it: &PathFrame| {
        let is_inferred = path.links.iter().any(|link| link.to == it.frame && link.is_inferred);
        format!(
            "{}{} {}",
            if is_inferred { "~" } else { "" },
            scope.labels().name(scope.filtered[it.frame].label),
            it.on_path
        )
    };
    Vec::from_iter(path.frames.iter().map(word)).join(", ")
}

#[test]
fn with_no_dependency_a_root_waited_for_whatever_ended_last() {
    let scope = whole(threads(&[
        vec![("a", 0, 10), ("b", 10, 20), ("d", 51, 60), ("e", 62, 70)],
        vec![("c", 11, 50)],
    ]));
    for (order, expected) in [
        (TrackOrder::Thread, "a 10, ~c 39, ~d 9, e 8"),
        (TrackOrder::Lane, "a 10, ~c 39, ~d 9, ~e 8"),
        (TrackOrder::Queue, "a 10, b 10, d 9, e 8"),
        (TrackOrder::Unordered, "e 8"),
    ] {
        assert_eq!(sketch(&scope, &Given(order, Vec::new())), expected);
    }
}

#[test]
fn a_range_cuts_the_path_and_what_is_no_work_is_not_on_it() {
    let scope = whole(threads(&[vec![
        ("(span)", 0, 99),
        ("a", 5, 30),
        ("(wait)", 8, 12),
        ("b", 15, 20),
        ("c", 40, 50),
    ]]));
    let given = Given(TrackOrder::Thread, Vec::new());
    assert_eq!(sketch(&scope, &given), "a 20, b 5, c 10");
    assert_eq!(sketch(&ResolvedScope { window: window(10, 18), ..scope }, &given), "a 5, b 3");
}

#[test]
fn a_circle_of_dependencies_ends() {
    let scope = whole(threads(&[vec![("a", 0, 10)], vec![("b", 0, 9)]]));
    let root = |track| FrameRef::frame(track, FrameId { row: 0, index: 0 });
    let link = |from, to| Dependency {
        from: root(from),
        leaves: time(5),
        to: root(to),
        arrives: time(5),
        is_inferred: false,
    };
    assert_eq!(sketch(&scope, &Given(TrackOrder::Thread, vec![link(0, 1), link(1, 0)])), "a 10");
}
