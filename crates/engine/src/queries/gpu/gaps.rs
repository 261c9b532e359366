//! The times in which a device is idle, and why. They do not depend on which work the filters show.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;

use flamewalk_core::{FrameRef, Role, Time, Trace, Window};
use flamewalk_protocol::{FrameLink, Gap, GapCause};

use crate::database::gpu::{Rank, Work};
use crate::scope::Selection;

/// How many threads a gap says what they were doing.
const MAX_THREADS: usize = 4;

/// Each gap, with its cause and the index of the work that ends it.
fn all<'a>(
    trace: &'a Trace,
    rank: &'a Rank,
    device: usize,
) -> impl Iterator<Item = (Window, GapCause, u32)> + 'a {
    // When the device becomes idle, and the stream of the work that ends then.
    let mut busy: Option<(Time, u32)> = None;
    rank.devices[device].work.iter().filter_map(move |&index| {
        let Work { frame, launch, .. } = rank.work[index as usize];
        let Window { start, end } = trace[frame].window();
        let before = busy;
        busy = busy.filter(|it| it.0 > end).or(Some((end, frame.track)));
        let (idle_from, last_track) = before.filter(|it| it.0 < start)?;
        let stream = |track| rank.stream(track).map(|it| it.number.ok_or(track));
        let cause = match launch {
            Some(launch) if trace[launch].window().start > idle_from => GapCause::Host,
            _ if stream(last_track) != stream(frame.track) => GapCause::Stream,
            _ => GapCause::Launch,
        };
        Some((Window { start: idle_from, end: start }, cause, index))
    })
}

/// Returns the idle time of each cause, and the longest gaps. Both are clipped to the range.
pub(super) fn longest(
    selection: Selection,
    rank: &Rank,
    device: usize,
    count: usize,
) -> ([i64; 3], Vec<Gap>) {
    let (mut by_cause, mut kept) = ([0; 3], BinaryHeap::new());
    for (window, cause, next) in all(selection.trace(), rank, device) {
        let Some(window) = selection.clip(window) else { continue };
        by_cause[cause as usize] += window.duration();
        let entry = (Reverse(window.duration()), window.start, cause as usize, next);
        if kept.len() < count {
            kept.push(entry);
        } else if let Some(mut shortest) = kept.peek_mut().filter(|it| entry < **it) {
            *shortest = entry;
        }
    }
    let gap = |(Reverse(length), start, cause, next)| {
        describe(
            selection,
            rank,
            (Window { start, end: start + length }, GapCause::ALL[cause], next),
        )
    };
    (by_cause, kept.into_sorted_vec().into_iter().map(gap).collect())
}

pub(super) fn at(selection: Selection, rank: &Rank, device: usize, time: Time) -> Option<Gap> {
    let gap = all(selection.trace(), rank, device).find(|it| time < it.0.end)?;
    (gap.0.start <= time).then(|| describe(selection, rank, gap))
}

fn describe(
    selection: Selection,
    rank: &Rank,
    (window, cause, next): (Window, GapCause, u32),
) -> Gap {
    let (trace, next) = (selection.trace(), &rank.work[next as usize]);
    let launching = next.launch.map(|it| it.track);
    let is_other_thread = |&track: &u32| {
        Some(track) != launching
            && trace.tracks()[track as usize].role == Role::Thread
            && rank.stream(track).is_none()
    };
    let threads = launching.into_iter().chain(rank.tracks.iter().copied().filter(is_other_thread));
    let covering = |track: u32| {
        let forest = &trace.tracks()[track as usize].frames;
        let mut upwards =
            successors(forest.innermost_at(window.start + window.duration() / 2), |&it| {
                forest.parent(it)
            });
        let covers = |&id: &_| {
            forest[id].window().overlap(window) >= window.duration() / 2
                && trace.labels().is_work(forest[id].label())
        };
        upwards.find(covers).map(|it| selection.link(FrameRef::frame(track, it)))
    };
    Gap {
        offset: selection.offset(window.start),
        start: window.start.ticks() - rank.shift(trace),
        length: window.duration(),
        cause,
        next_kernel: selection.link(next.frame),
        next_operator: operator_link(selection, rank, next),
        meanwhile: threads.filter_map(covering).take(MAX_THREADS).collect(),
    }
}

pub(super) fn operator_link(selection: Selection, rank: &Rank, work: &Work) -> FrameLink {
    let handle = work.operator.and_then(|it| selection.link(it).handle);
    FrameLink { name: rank.operator_names[work.operator_name as usize].clone(), handle }
}
