//! What the side panel says of a portion of the trace, and of one function in it.

use std::cmp::Reverse;

use flamewalk_core::slices::pause;
use flamewalk_core::{
    self as core, Flags, Layer, Matches, NameFilter, Origin, Portion, Spot, Spread, Totals, Traits,
    histogram,
};
use flamewalk_protocol::{Bin, Calls, Decisions, Digest, Function, LongFrame, Total};

use crate::{looks, spots, vocabulary};

const HEAVIEST: usize = 8;
const BINS: u32 = 14;

/// How many calls are read in one slice.
const CALLS_AT_ONCE: usize = 1 << 16;

pub(crate) fn digest(portion: &Portion, totals: &Totals) -> Digest {
    let origin = portion.main_origin();
    let mut timed: Vec<(i64, &core::Total)> = totals
        .all()
        .iter()
        .filter(|it| it.origin == origin)
        .filter_map(|it| Some((it.self_time?, it)))
        .collect();
    let busy = timed.iter().fold(0, |busy: i64, (self_time, _)| busy.saturating_add(*self_time));
    let weight = |&(self_time, total): &(i64, &core::Total)| {
        (Reverse(self_time), portion.labels().text(total.name))
    };
    let take_heaviest = || {
        let place = (0..timed.len()).min_by_key(|&place| weight(&timed[place]))?;
        Some(total(portion, timed.swap_remove(place).1))
    };
    let heaviest = std::iter::from_fn(take_heaviest).take(HEAVIEST).collect();
    let long = |&(duration, spot): &(i64, Spot)| {
        let (label, labels) = (portion.view[spot].label(), portion.labels());
        let look = looks::look(labels.name(label), labels.traits(label));
        LongFrame {
            spot: spots::for_page(&portion.view, spot),
            name: labels.name(label).to_owned(),
            look,
            duration,
        }
    };
    Digest {
        frames: totals.all().iter().map(|total| u64::from(total.count)).sum(),
        busy,
        heaviest,
        longest: totals
            .longest()
            .iter()
            .filter(|(_, spot)| portion.view.origin(*spot) != Origin::Sampled)
            .map(long)
            .collect(),
    }
}

pub(crate) fn total(portion: &Portion, total: &core::Total) -> Total {
    let name = portion.labels().text(total.name);
    let kind = portion.labels().traits(portion.view[total.slowest].label()).kind;
    Total {
        function: Function { name: name.to_owned(), origin: vocabulary::origin(total.origin) },
        look: looks::look(name, Traits { kind, ..Traits::default() }),
        count: total.count.into(),
        total: total.total,
        self_time: total.self_time,
        max: total.max,

        unfinished: total.unfinished,
    }
}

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
    Matches::of(&own, &[Layer::Frames], |frame| is_call(frame.label())).await
}

pub(crate) async fn describe_calls(portion: &Portion, calls: &Matches) -> Option<Calls> {
    let (mut durations, mut decisions) = (Vec::with_capacity(calls.len()), Decisions::default());
    let (mut slowest, mut unfinished, mut is_by_self_time) = (None, false, false);
    for spot in calls.spots() {
        let frame = &portion.view[spot];
        let (duration, traits) = (portion.clip(frame), portion.labels().traits(frame.label()));
        // A node of a plan is to blame for its own time, not for that of its inputs.
        let is_summed = portion.view.trace().tracks()[spot.track as usize].is_summed;
        let own = is_summed.then(|| portion.view.self_time(spot, &NameFilter::default())).flatten();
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
