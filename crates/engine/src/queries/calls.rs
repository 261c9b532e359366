//! The calls of one function: their percentiles, their histogram and the slowest.

use std::cmp::Reverse;

use flamewalk_core::slices::pause;
use flamewalk_core::{self as core, Flags, Layer, Matches, Portion, Spread, histogram};
use flamewalk_protocol::{Bin, Calls, Decisions, Function};

use crate::scope::spots;
use crate::vocabulary;

const BINS: u32 = 14;

/// How many calls are read between two pauses.
const CALLS_AT_ONCE: usize = 1 << 16;

pub(crate) async fn find_calls(portion: &Portion, function: &Function) -> Matches {
    let (labels, origin) = (portion.labels(), vocabulary::core_origin(function.origin));
    let tracks = portion
        .tracks()
        .filter(|(_, track)| track.origin() == origin.of_track())
        .map(|(index, _)| index);
    let (own, name) =
        (Portion { tracks: tracks.collect(), ..portion.clone() }, labels.find_name(&function.name));
    let is_call = |label| {
        Some(labels.name_id(label)) == name && origin.of_track().of_frame(labels, label) == origin
    };
    own.find(&[Layer::Frames], |frame| is_call(frame.label())).await
}

pub(crate) async fn describe_calls(portion: &Portion, calls: &Matches) -> Option<Calls> {
    let (mut durations, mut decisions) = (Vec::with_capacity(calls.len()), Decisions::default());
    let (mut slowest, mut unfinished, mut is_by_self_time) = (None, false, false);
    for spot in calls.spots() {
        let frame = &portion.view[spot];
        let (duration, traits) = (portion.clip(frame), portion.labels().traits(frame.label()));
        // A node of a plan is to blame for its own time, not for that of its inputs.
        let is_summed = portion.view.trace().tracks()[spot.track as usize].is_summed;
        let own = is_summed.then(|| portion.view.self_time(spot)).flatten();
        is_by_self_time |= own.is_some();
        let weight = own.map_or(duration, |own| own.min(duration));
        slowest = slowest.max(Some((weight, Reverse((spot.track, frame.window().start, spot)))));
        unfinished |= traits.flags.contains(Flags::UNFINISHED);
        traits
            .outcome
            .into_iter()
            .for_each(|outcome| decisions.add(vocabulary::outcome(outcome), 1));
        durations.push(duration);
        if durations.len() % CALLS_AT_ONCE == 0 {
            pause().await;
        }
    }
    let bin = |core::Bin { low, high, count }| Bin {
        durations: low..high.saturating_add(1),
        count: count.into(),
    };
    let histogram = histogram(&durations, BINS).into_iter().map(bin).collect();
    pause().await;
    let (Spread { median, p95 }, (max, Reverse((.., slowest)))) =
        (Spread::of(&mut durations)?, slowest?);
    let slowest = spots::for_page(&portion.view, slowest);
    Some(Calls {
        count: calls.len() as u64,
        decisions,
        median,
        p95,
        max,
        slowest,
        is_by_self_time,
        unfinished,
        histogram,
    })
}
