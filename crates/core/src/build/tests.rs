use std::cmp::Reverse;

use crate::testing::*;
use crate::*;

/// Words are `+name@time` (begin), `-name@time` (end) and `name@start..end`. `name#2` is family 2.
fn build(role: Role, script: &str) -> Trace {
    let (mut builder, track) = builder_with_track(role);
    for word in script.split_whitespace() {
        let (name, times) = word.trim_start_matches(['+', '-']).split_once('@').unwrap();
        let (name, family) = name.split_once('#').unwrap_or((name, "0"));
        let (start, end) = times.split_once("..").unwrap_or((times, times));
        let span = window(start.parse().unwrap(), end.parse().unwrap());
        let (label, event) =
            (builder.label(name.as_bytes(), b"", LabelAttrs::default()), builder.event(b""));
        let family = family.parse().unwrap();
        match (&word[..1], role) {
            ("+", Role::Async) => builder.begin_async(track, family, span.start, label, event),
            ("-", Role::Async) => builder.end_async(track, family, span.start, label, event),
            ("+", _) => builder.begin(track, span.start, label, event),
            ("-", _) => builder.end(track, span.start, label, event),
            _ => builder.complete(track, span, label, event),
        }
    }
    builder.finish()
}

fn describe(trace: &Trace) -> String {
    let tracks = trace.tracks().iter().map(|track| sketch(&track.frames, trace.labels()));
    let warnings = trace.sources()[0]
        .warnings
        .iter()
        .map(|w| format!("{} {} at {}", w.count, w.kind.id, w.first));
    tracks.chain(warnings).collect::<Vec<_>>().join("; ")
}

#[test]
fn labels_that_several_threads_amend_alike_become_one() {
    let (mut builder, _) = builder_with_track(Role::Thread);
    let group = builder.group(b"1", String::new(), 0);
    for (rank, name) in (0..).zip(["a", "b", "a", "c", "b"]) {
        let track = builder.track(&[rank as u8], group, Role::Thread, String::new(), rank);
        let label = builder.label(name.as_bytes(), b"", LabelAttrs::default());
        let event = builder.event(b"");
        builder.begin(track, time(0), label, event);
    }
    let trace = builder.finish();
    let labels = trace.tracks().iter().flat_map(|it| it.frames.frames()).map(Frame::label);
    let labels: Vec<_> = labels.collect();
    assert!(labels.iter().map(|&it| trace.labels().name(it)).eq(["a", "b", "a", "c", "b"]));
    assert!(labels.iter().all(|&it| trace.labels().attrs(it).flags == Flags::UNFINISHED));
    assert_eq!((labels[0], labels[1]), (labels[2], labels[4]));
    assert!(describe(&trace).ends_with("5 unfinished at event 1, “a”"));
}

#[test]
fn threads_by_example() {
    for (why, script, expected) in [
        ("children may come first", "c@0..2 b@0..5 a@0..9", "a[0,9) / b[0,5) / c[0,2)"),
        ("twins nest in file order", "a@0..5 b@0..5", "a[0,5) / b[0,5)"),
        ("touching frames follow", "a@0..5 b@5..5 c@5..5", "a[0,5) b[5,5) c[5,5)"),
        ("a misfit overflows, its children stay", "a@0..5 b@3..9 c@6..7", "a[0,5) c[6,7); b[3,9)"),
        (
            "misfits nest, or take a lane",
            "a@0..5 b@1..9 c@2..8 d@3..12",
            "a[0,5); b[1,9) / c[2,8) | d[3,12)",
        ),
        ("edges are sorted first", "-a@9 +b@1 -b@2 +a@0", "a[0,9) / b[1,2)"),
        ("a nameless end takes the innermost", "+a@0 +b@1 -@2 -@3", "a[0,3) / b[1,2)"),
        ("outliving the stated parent", "+a@0 +b@0 -a@5 -b@9", "a[0,5); b[0,9)"),
        ("an empty last child stays one", "+a@0 +b@5 -b@5 -a@5 x@5..7", "a[0,5) x[5,7) / b[5,5)"),
        ("an empty sibling stays one", "+a@5 -a@5 +b@5 -b@9 x@5..7", "a[5,5) b[5,9) / x[5,7)"),
        ("an empty pair is inside what starts with it", "+a@5 -a@5 x@5..7", "x[5,7) / a[5,5)"),
        ("empty pairs nest", "+a@5 +b@5 -b@5 -a@5", "a[5,5) / b[5,5)"),
        ("an end before its own begin", "-a@2 +a@2 +b@3 -b@4", "a[2,2) b[3,4)"),
        ("pairs and whole frames mix", "x@0..1 +a@0 -a@2 y@0..3", "y[0,3) / a[0,2) / x[0,1)"),
        ("no end", "x@2..9 +a@1", "a[1,9) / x[2,9); 1 unfinished at event 2, “a”"),
        ("no begin", "+a@0 -z@3 -y@1 -a@4", "a[0,4); 2 unmatched-end at event 2, “z”"),
    ] {
        assert_eq!(describe(&build(Role::Thread, script)), expected, "{why}");
    }
}

#[test]
fn async_tracks_by_example() {
    for (why, script, expected) in [
        ("one id is a stack", "+a#1@0 +b#1@1 -b#1@2 -a#1@3", "a[0,3) / b[1,2)"),
        ("other ids never nest", "+a#1@0 +a#2@1 -a#2@2 -a#1@3", "a[0,3) | a[1,2)"),
        (
            "lanes are used again",
            "+a#1@0 -a#1@2 +b#2@1 -b#2@5 +c#3@2 -c#3@3",
            "a[0,2) c[2,3) | b[1,5)",
        ),
        ("outliving the parent", "+a#1@0 +b#1@1 -a#1@2 -b#1@3", "a[0,2) | b[1,3)"),
        (
            "an empty last child",
            "+a#1@0 +c#2@2 +b#1@2 -b#1@2 -a#1@2 -c#2@3",
            "a[0,2) c[2,3) / b[2,2)",
        ),
        (
            "children follow their parent",
            "+a@0 +b@1 +c@2 -c@3 -a@4 -b@5",
            "a[0,4) | b[1,5) / c[2,3)",
        ),
    ] {
        assert_eq!(describe(&build(Role::Async, script)), expected, "{why}");
    }
}

#[test]
fn nesting_agrees_with_searching_for_each_parent() {
    for_seeds(500, |rng| {
        let spans = random_spans(rng);
        let named: Vec<_> =
            spans.iter().map(|span| ("f", span.start.ticks(), span.end.ticks())).collect();
        let trace = thread(&named);

        let mut order: Vec<usize> = (0..spans.len()).collect();
        order.sort_by_key(|&at| (spans[at].start, Reverse(spans[at].end)));
        let mut expected: Vec<(usize, Option<usize>)> = Vec::new();
        for at in order {
            let parent =
                expected.iter().map(|placed| placed.0).rfind(|&p| spans[p].end > spans[at].start);
            if parent.is_none_or(|parent| spans[at].end <= spans[parent].end) {
                expected.push((at, parent));
            }
        }
        let forest = &trace.tracks()[0].frames;
        let number = |id: FrameId| forest[id].event.0 as usize;
        let mut found: Vec<_> = all_frames(forest)
            .into_iter()
            .map(|id| (number(id), forest.parent(id).map(number)))
            .collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
        assert_eq!(trace.tracks().len() == 1, spans_nest(spans));
    });
}

#[test]
fn any_edges_pair_as_a_plain_stack_would_and_make_sound_forests() {
    for_seeds(1000, |rng| {
        let role = rng.choice([Role::Thread, Role::Async]).unwrap();
        let mut edges: Vec<(bool, &str, u8, i64)> = (0..rng.usize(1..50))
            .map(|_| {
                let (is_end, family) =
                    (rng.bool(), if role == Role::Async { rng.u8(..3) } else { 0 });
                (
                    is_end,
                    ["a", "b", ""][rng.usize(..2 + usize::from(is_end))],
                    family,
                    rng.i64(0..25),
                )
            })
            .collect();
        let words = edges.iter().map(|&(is_end, name, family, at)| {
            format!("{}{name}#{family}@{at} ", if is_end { '-' } else { '+' })
        });
        let trace = build(role, &words.collect::<String>());

        edges.sort_by_key(|&(_, _, family, at)| (family, at));
        let mut expected = Vec::new();
        for family in edges.chunk_by(|a, b| a.2 == b.2) {
            let (mut open, mut rest) = (Vec::<(&str, i64)>::new(), family.iter().peekable());
            while let Some(&(is_end, name, family, at)) = rest.next() {
                if !is_end {
                    open.push((name, at));
                } else if let Some(found) =
                    open.iter().rposition(|open| name.is_empty() || open.0 == name)
                {
                    let (name, start) = open.remove(found);
                    expected.push((name, start, at));
                } else if rest.next_if_eq(&&(false, name, family, at)).is_some() {
                    expected.push((name, at, at));
                }
            }
            expected.extend(
                open.iter().map(|&(name, start)| (name, start, trace.extent().end.ticks())),
            );
        }
        let frames = trace.tracks().iter().flat_map(|track| track.frames.frames());
        let mut found: Vec<_> = frames
            .map(|f| (trace.labels().name(f.label), f.start.ticks(), f.end.ticks()))
            .collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
        trace.tracks().iter().for_each(|track| assert_sound(&track.frames));
    });
}

#[test]
fn overflow_lanes_are_sound() {
    for_seeds(300, |rng| {
        random_trace(rng).tracks().iter().for_each(|track| assert_sound(&track.frames))
    });
}

fn assert_sound(forest: &Forest) {
    for id in all_frames(forest) {
        let frame = &forest[id];
        assert!(forest.next_in_row(id, 0).is_none_or(|next| frame.end <= forest[next].start));
        assert!(forest.self_time(id) >= 0);
        assert!(forest.children(id).all(|child| forest.parent(child) == Some(id)));
        if let Some(parent) = forest.parent(id) {
            assert!(forest[parent].start <= frame.start && frame.end <= forest[parent].end);
        }
    }
}

#[test]
fn depth_overflows_no_stack() {
    const DEPTH: i64 = 100_000;
    let spans: Vec<_> = (0..DEPTH).map(|at| ("f", at, 2 * DEPTH - at)).collect();
    let trace = thread(&spans);
    let forest = &trace.tracks()[0].frames;
    assert_eq!(Walk::new(forest, crate::model::time::Window::ALL, 0).count() as i64, 2 * DEPTH);
    let mut addresses = Addresses::new(forest, trace.labels());
    assert_eq!(
        addresses.of(FrameId { row: DEPTH as u32 - 1, index: 0 }).path.len() as i64,
        2 * DEPTH - 1
    );
}
