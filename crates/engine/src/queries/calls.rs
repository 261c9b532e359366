//! The calls of one function: their percentiles, their histogram and the slowest.

use std::cmp::Reverse;

use flamewalk_core::coop::pause;
use flamewalk_core::{
    self as core, Flags, FrameTest, Layer, Matches, Percentiles, ResolvedScope, histogram,
};
use flamewalk_protocol::{Bin, Calls, Decisions, Function};

use crate::database::places::source_place;
use crate::scope::{fields, handles};
use crate::{Database, convert};

const BINS: u32 = 14;

/// How many calls are read between two pauses.
const CALLS_AT_ONCE: usize = 1 << 16;

pub(crate) async fn find_calls(
    database: &Database,
    resolved: &ResolvedScope,
    function: &Function,
) -> Matches {
    let (labels, origin) = (resolved.labels(), convert::core_origin(function.origin));
    let tracks = resolved.tracks().filter(|(_, track)| track.origin() == origin.of_track());
    let own =
        ResolvedScope { tracks: tracks.map(|(index, _)| index).collect(), ..resolved.clone() };
    let mut test = fields::of_function(database, function).await;
    let has_origin = |label| origin.of_track().of_frame(labels, label) == origin;
    if !labels.iter().all(has_origin) {
        test = FrameTest::All(vec![test, FrameTest::of_labels(labels, has_origin)]);
    }
    own.find(&[Layer::Frames], &test).await
}

pub(crate) async fn describe_calls(
    database: &Database,
    resolved: &ResolvedScope,
    calls: &Matches,
) -> Option<Calls> {
    let (mut durations, mut decisions) = (Vec::with_capacity(calls.len()), Decisions::default());
    let (mut slowest, mut unfinished, mut is_by_self_time) = (None, false, false);
    for frame_ref in calls.frame_refs() {
        let frame = &resolved.filtered[frame_ref];
        let (duration, attrs) = (resolved.clip(frame), resolved.labels().attrs(frame.label()));
        // A plan node is ranked by its self time, which excludes the time of its inputs.
        let is_summed = resolved.filtered.trace().tracks()[frame_ref.track as usize].is_summed;
        let own = is_summed.then(|| resolved.filtered.self_time(frame_ref)).flatten();
        is_by_self_time |= own.is_some();
        let weight = own.map_or(duration, |own| own.min(duration));
        slowest = slowest
            .max(Some((weight, Reverse((frame_ref.track, frame.window().start, frame_ref)))));
        unfinished |= attrs.flags.contains(Flags::UNFINISHED);
        attrs.outcome.into_iter().for_each(|outcome| decisions.add(convert::outcome(outcome), 1));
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
    let (Percentiles { median, p95 }, (max, Reverse((.., slowest)))) =
        (Percentiles::of(&mut durations)?, slowest?);
    let frame = &resolved.filtered[slowest];
    let source =
        source_place(resolved.labels().true_name(frame.label()), &database.decoder().frame(frame));
    let slowest = handles::handle_of(&resolved.filtered, slowest);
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
        source: source.filter(|_| decisions.total() == 0),
    })
}
