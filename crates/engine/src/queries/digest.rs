//! The heaviest names and the longest frames, which the side panel shows while nothing is selected.

use std::cmp::Reverse;

use flamewalk_core::{self as core, Origin, Spot};
use flamewalk_protocol::{Digest, LongFrame};

use super::totals::{total, totals};
use crate::ScopedTrace;
use crate::database::looks;
use crate::scope::spots;

const HEAVIEST: usize = 8;

pub(crate) async fn digest(scoped: &ScopedTrace) -> Digest {
    let (portion, totals) = (&scoped.portion, totals(scoped).await);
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
