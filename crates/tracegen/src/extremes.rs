//! Traces that push one dimension, such as depth or thread count, to an extreme.

use std::fmt::Display;
use std::io::{self, Write};

use fastrand::Rng;

/// A list of X events, each given as its name, thread, start and duration.
fn frames<N: Display>(
    out: &mut dyn Write,
    frames: impl Iterator<Item = (N, u64, u64, u64)>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (name, tid, start, duration) in frames {
        writeln!(
            out,
            r#"{{"name":"{name}","ph":"X","ts":{start},"dur":{duration},"pid":1,"tid":{tid}}},"#
        )?;
    }
    out.write_all(b"{}]")
}

/// 5,000 threads, with consecutive events on different threads.
pub(crate) fn threads(out: &mut dyn Write, events: u64) -> io::Result<()> {
    frames(
        out,
        (0..events).map(|at| {
            let (turn, depth) = (at / 5000 / 4, at / 5000 % 4);
            (
                ["task", "poll", "read", "copy"][depth as usize],
                at % 5000,
                turn * 100 + at % 37 + depth,
                60 - 12 * depth,
            )
        }),
    )
}

/// Many siblings under one parent.
pub(crate) fn siblings(out: &mut dyn Write, events: u64) -> io::Result<()> {
    frames(
        out,
        (0..events).map(|at| ("row", 1, 10 * at, 3 + at % 7)).chain([("scan", 1, 0, 10 * events)]),
    )
}

/// Ten stacks, each a tenth of the events deep.
pub(crate) fn nesting(out: &mut dyn Write, events: u64) -> io::Result<()> {
    let depth = (events / 10).max(1);
    frames(
        out,
        (0..events).map(|at| {
            ("recurse", 1, at / depth * 3 * depth + at % depth, 2 * (depth - at % depth))
        }),
    )
}

pub(crate) fn distinct_names(out: &mut dyn Write, events: u64) -> io::Result<()> {
    let name = |at: u64| format!("instantiate<{:016x}>", at.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    frames(out, (0..events).map(|at| (name(at), at % 4, at / 4 * 10, 8)))
}

/// A staircase: every frame partly overlaps every other, so each needs a lane of its own.
pub(crate) fn overlapping(out: &mut dyn Write, events: u64) -> io::Result<()> {
    frames(out, (0..events).map(|at| ("request", 1, at, 4 * events)))
}

/// Writes `spans` async spans, with thousands open at once.
pub(crate) fn async_spans(out: &mut dyn Write, spans: u64) -> io::Result<()> {
    let mut rng = Rng::with_seed(5);
    out.write_all(b"[")?;
    for id in 0..spans {
        for (phase, time) in [('b', id), ('e', id + rng.u64(1..10_000))] {
            writeln!(
                out,
                r#"{{"name":"fetch","cat":"net","ph":"{phase}","id":"{id:#x}","ts":{time},"pid":1,"tid":1}},"#
            )?;
        }
    }
    out.write_all(b"{}]")
}
