//! Small traces for the unit tests, written out or drawn from a seed.

use std::sync::Arc;

use fastrand::Rng;

use crate::*;

pub(crate) const NAMES: [&str; 4] = ["a", "b", "c", "d"];

/// Runs a property once for each seed. A failing test's output ends with the seed that broke it.
pub(crate) fn for_seeds(count: u64, mut property: impl FnMut(&mut Rng)) {
    for seed in 0..count {
        println!("seed {seed}");
        property(&mut Rng::with_seed(seed));
    }
}

pub(crate) fn time(ticks: i64) -> Time {
    Time::new(ticks).unwrap()
}

pub(crate) fn window(start: i64, end: i64) -> Window {
    Window { start: time(start), end: time(end) }
}

pub(crate) fn builder_with_track(role: Role) -> (TraceBuilder, TrackId) {
    let mut builder = TraceBuilder::new(Unit::Nanoseconds);
    let group = builder.group(b"1", "process".into(), 0);
    let track = builder.track(b"1:1", group, role, "main".into(), 0);
    (builder, track)
}

/// A trace of one thread, with each frame given as (name, start, end).
pub(crate) fn thread(spans: &[(&str, i64, i64)]) -> Trace {
    let (mut builder, track) = builder_with_track(Role::Thread);
    for &(name, start, end) in spans {
        let (label, event) =
            (builder.label(name.as_bytes(), b"", LabelAttrs::default()), builder.event(b""));
        builder.complete(track, window(start, end), label, event);
    }
    builder.finish()
}

/// Mostly short spans, some empty and some long, so that they nest, tie and overlap.
pub(crate) fn random_spans(rng: &mut Rng) -> Vec<Window> {
    let span = |rng: &mut Rng| {
        let (start, longest) = (rng.i64(-20..200), rng.choice([1, 4, 4, 15, 150]).unwrap());
        window(start, start + rng.i64(0..longest))
    };
    (0..rng.usize(2..90)).map(|_| span(rng)).collect()
}

/// A thread and, almost always, its overflow track of several lanes.
pub(crate) fn random_trace(rng: &mut Rng) -> Trace {
    let (mut builder, track) = builder_with_track(Role::Thread);
    for span in random_spans(rng) {
        let attrs = LabelAttrs {
            kind: rng.choice([Kind::Optimize, Kind::Rule]).unwrap(),
            outcome: rng
                .choice([None, None, Some(Outcome::Applied), Some(Outcome::Declined)])
                .unwrap(),
            flags: rng
                .choice([Flags::empty(), Flags::empty(), Flags::BOOKKEEPING, Flags::UNCHANGED])
                .unwrap(),
        };
        let label = builder.label(NAMES[rng.usize(..4)].as_bytes(), b"", attrs);
        let event = builder.event(b"");
        builder.complete(track, span, label, event);
    }
    builder.finish()
}

pub(crate) fn random_detail(rng: &mut Rng) -> LevelOfDetail {
    let start = rng.i64(-60..200);
    let min_duration = rng.choice([0, 0, 2, 10]).unwrap();
    LevelOfDetail::new(window(start, start + rng.i64(0..300)), rng.u32(1..60), min_duration)
}

pub(crate) fn all_frames(forest: &Forest) -> Vec<FrameId> {
    forest.ids().collect()
}

/// The root frames of all lanes, in time order.
pub(crate) fn roots(forest: &Forest) -> Vec<FrameId> {
    let mut roots = all_frames(forest);
    roots.retain(|&id| forest.parent(id).is_none());
    roots.sort_by_key(|&id| forest[id].start);
    roots
}

/// Draws a forest as text: `a[0,3) / b[0,2) c[2,3) | d[1,5)`. `/` goes down a row, and `|` starts a
/// new lane.
pub(crate) fn sketch(forest: &Forest, labels: &Labels) -> String {
    let mut words = Vec::new();
    for id in all_frames(forest) {
        if id.index == 0 && id.row > 0 {
            words.push(if forest.depth(id) == 0 { "|" } else { "/" }.to_owned());
        }
        let frame = &forest[id];
        words.push(format!(
            "{}[{},{})",
            labels.name(frame.label),
            frame.start.ticks(),
            frame.end.ticks()
        ));
    }
    words.join(" ")
}

pub(crate) fn filtered_by(
    trace: Arc<Trace>,
    resolution: Resolution,
    transforms: &[Transform],
) -> FilteredTrace {
    coop::block_on(async {
        FilteredTrace::new(trace, resolution).await.transformed(transforms).await
    })
}

pub(crate) fn whole(trace: Trace) -> ResolvedScope {
    ResolvedScope::whole(Arc::new(filtered_by(Arc::new(trace), Resolution::WithAttempts, &[])))
}

pub(crate) fn random_scope(rng: &mut Rng) -> ResolvedScope {
    let (mut scope, detail) = (whole(random_trace(rng)), random_detail(rng));
    scope.tracks.retain(|_| rng.u8(..8) > 0);
    let window = if rng.bool() { detail.window } else { Window::ALL };
    ResolvedScope { window, min_duration: detail.min_duration, ..scope }
}

pub(crate) fn random_matches(scope: &ResolvedScope, rng: &mut Rng) -> Arc<Matches> {
    let events = scope.filtered.trace().event_count();
    let sought = FrameTest::Event((0..events as usize).filter(|_| rng.u8(..4) == 0).collect());
    Arc::new(coop::block_on(scope.find(&[Layer::Frames], &sought)))
}

pub(crate) struct NaiveCall {
    pub(crate) frame_ref: FrameRef,
    /// The names from the root down to this frame.
    pub(crate) stack: Vec<NameId>,
    pub(crate) is_work: bool,
    pub(crate) duration: i64,
    pub(crate) self_time: Option<i64>,
}

impl NaiveCall {
    pub(crate) fn is_recursive(&self) -> bool {
        self.stack.split_last().is_some_and(|(name, above)| above.contains(name))
    }
}

/// The frames of a scope, with their times counted tick by tick.
pub(crate) fn naive_calls(scope: &ResolvedScope) -> Vec<NaiveCall> {
    let mut calls = Vec::new();
    for (track, source) in scope.tracks() {
        let forest = scope.filtered.frames(track);
        let covers = |span: Window, tick: i64| span.start <= time(tick) && time(tick) < span.end;
        for frame in forest.ids() {
            let span = forest[frame].window();
            let borders = |id: FrameId| {
                let (span, window) = (forest[id].window(), scope.window);
                span.duration() > 0
                    && window.duration() > 0
                    && (span.end == window.start || span.start == window.end)
            };
            let upwards = std::iter::successors(Some(frame), |&id| forest.parent(id));
            if !span.touches(scope.window)
                || upwards.clone().any(borders)
                || span.duration() < scope.min_duration
            {
                continue;
            }
            let ticks =
                (span.start.ticks()..span.end.ticks()).filter(|&tick| covers(scope.window, tick));
            let own = ticks.clone().filter(|&tick| {
                !forest.children(frame).any(|child| covers(forest[child].window(), tick))
            });
            let mut stack: Vec<_> =
                upwards.map(|id| scope.labels().name_id(forest[id].label)).collect();
            stack.reverse();
            calls.push(NaiveCall {
                frame_ref: FrameRef { track, layer: Layer::Frames, frame },
                stack,
                is_work: scope.labels().is_work(forest[frame].label),
                duration: ticks.count() as i64,
                self_time: source.has_self_time().then(|| own.count() as i64),
            });
        }
    }
    calls
}

/// Gives most events of the trace one of a few texts.
pub(crate) fn random_column(trace: &Trace, rng: &mut Rng) -> Arc<Column> {
    let mut column = Column::default();
    for event in (0..trace.event_count()).map(EventId) {
        column.set(event, rng.choice(["", "1", "2", "35"]).unwrap().as_bytes());
    }
    Arc::new(column)
}
