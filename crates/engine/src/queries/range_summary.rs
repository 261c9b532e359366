//! The heaviest names and the longest frames, which the side panel shows while nothing is selected.

use std::cmp::Reverse;

use flamewalk_core::{self as core, FrameRef, Origin};
use flamewalk_protocol::{LongFrame, RangeSummary};

use super::totals::{total, totals};
use crate::ScopedTrace;
use crate::database::styles;
use crate::scope::handles;

const HEAVIEST: usize = 8;

pub(crate) async fn range_summary(scoped: &ScopedTrace) -> RangeSummary {
    let (resolved, totals) = (&scoped.resolved, totals(scoped).await);
    let origin = resolved.main_origin();
    let mut timed: Vec<(i64, &core::Total)> = totals
        .all()
        .iter()
        .filter(|it| it.origin == origin)
        .filter_map(|it| Some((it.self_time?, it)))
        .collect();
    let busy = timed.iter().fold(0, |busy: i64, (self_time, _)| busy.saturating_add(*self_time));
    let weight = |&(self_time, total): &(i64, &core::Total)| {
        (Reverse(self_time), resolved.labels().text(total.name))
    };
    let take_heaviest = || {
        let place = (0..timed.len()).min_by_key(|&place| weight(&timed[place]))?;
        Some(total(resolved, timed.swap_remove(place).1))
    };
    let heaviest = std::iter::from_fn(take_heaviest).take(HEAVIEST).collect();
    let long = |&(duration, frame_ref): &(i64, FrameRef)| {
        let (label, labels) = (resolved.filtered[frame_ref].label(), resolved.labels());
        let style = styles::of_label(labels, label);
        LongFrame {
            handle: handles::handle_of(&resolved.filtered, frame_ref),
            name: labels.name(label).to_owned(),
            style,
            duration,
        }
    };
    RangeSummary {
        frames: totals.all().iter().map(|total| u64::from(total.count)).sum(),
        busy,
        heaviest,
        longest: totals
            .longest()
            .iter()
            .filter(|(_, frame_ref)| resolved.filtered.origin(*frame_ref) != Origin::Sampled)
            .map(long)
            .collect(),
    }
}
