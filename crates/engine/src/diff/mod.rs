//! Two runs, and what changed between them.
//!
//! They are one trace, [side by side](crate::Database::beside), so that every view works on either. A
//! [`Comparison`] is a study of that trace: `counted` and `aligned` pair its decisions, as their
//! format asks, and `names` its times.

mod aligned;
mod contrast;
mod counted;
mod difference;
mod evidence;
mod lists;
mod markdown;
mod matching;
mod names;
mod report;

use std::collections::{HashMap, HashSet};

use flamewalk_core::{Partners, Portion, Role, Spot, Window};
use flamewalk_formats::Format;
use flamewalk_protocol::{Compared, RunTimes, Unit};

pub use self::difference::Acceptance;
use self::difference::Difference;
pub use self::evidence::Evidence;
pub(crate) use self::lists::Listing;
use self::names::NameRow;
pub(crate) use self::names::movement;
pub use self::report::{Entry, Report, compare};
use crate::vocabulary;

pub(crate) struct Comparison {
    portion: Portion,
    partners: Partners,
    decisions: Decisions,
    /// The greatest change of self time comes first.
    names: Vec<NameRow>,
    wall_times: [i64; 2],
}

#[derive(Default)]
struct Decisions {
    differences: Vec<Difference>,
    unchanged: u64,
    /// How many of the first run were compared.
    in_baseline: u64,
    /// For those that are paired one by one. It overrides what their places in the tree suggest.
    partners: HashMap<Spot, Option<Spot>>,
    /// The place in `differences` of each frame that stands for one.
    changed: HashMap<Spot, usize>,
    /// The frames around those that were lost.
    around_losses: HashSet<Spot>,
    /// Those in the runs themselves.
    waivers: Vec<Acceptance>,
}

/// Two runs pass through a range at different times, and a frame is short in one and not in the
/// other, so either limit would invent changes.
pub(crate) fn comparable(portion: &Portion) -> Portion {
    Portion { window: Window::ALL, min_duration: 0, by_stem: true, only: None, ..portion.clone() }
}

impl Comparison {
    /// With `is_exact`, every decision is paired by its whole key and its occurrence.
    pub(crate) async fn of(
        portion: &Portion,
        formats: &[&'static Format],
        is_exact: bool,
    ) -> Comparison {
        let portion = comparable(portion);
        let partners = Partners::of(&portion).await;
        let mut decisions = Decisions::default();
        if !is_exact {
            counted::compare(&portion, formats, &partners, &mut decisions).await;
        }
        aligned::compare(&portion, formats, is_exact, &mut decisions).await;
        decisions.waivers = difference::waivers(&portion, formats).await;
        for difference in &mut decisions.differences {
            let waiver = decisions.waivers.iter().find(|it| it.covers(difference, None));
            difference.accepted = waiver.map(|it| it.reason.clone());
        }
        if !is_exact {
            decisions.differences.sort_by_key(Difference::rank);
        }
        for (place, difference) in decisions.differences.iter().enumerate() {
            decisions
                .changed
                .extend(difference.spots.into_iter().flatten().map(|spot| (spot, place)));
            for spot in difference.spots.into_iter().flatten().filter(|_| difference.is_lost) {
                let forest = portion.view.frames(spot.track);
                let mut upwards =
                    std::iter::successors(forest.parent(spot.frame), |&id| forest.parent(id));
                upwards.all(|frame| decisions.around_losses.insert(Spot { frame, ..spot }));
            }
        }
        let names = names::compare(&portion).await;
        let wall_times = [portion.side(0).wall_time().await, portion.side(1).wall_time().await];
        Comparison { portion, partners, decisions, names, wall_times }
    }

    pub(crate) fn brief(&self) -> Compared {
        let unit = vocabulary::unit(self.portion.view.trace().unit());
        let is_weight =
            self.portion.tracks().any(|(_, it)| it.is_summed && it.role == Role::Sampled);
        // Steps and a planner's costs were never measured.
        let times = (!matches!(unit, Unit::Steps | Unit::Cost)).then_some(RunTimes {
            sides: self.wall_times,
            unit,
            is_wall_time: unit.is_time() && !is_weight,
        });
        let mut brief =
            Compared { unchanged: self.decisions.unchanged, times, ..Compared::default() };
        for difference in &self.decisions.differences {
            brief.changes[difference.change as usize] += 1;
            brief.lost += u64::from(difference.is_lost);
        }
        brief
    }

    fn partner(&self, spot: Spot) -> Option<Spot> {
        self.decisions.partners.get(&spot).copied().unwrap_or_else(|| self.partners.get(spot))
    }

    fn side(&self, spot: Spot) -> usize {
        self.portion.view.trace().side(spot.track)
    }

    /// The frame and its partner.
    fn pair(&self, spot: Spot) -> [Option<Spot>; 2] {
        let pair = [Some(spot), self.partner(spot)];
        if self.side(spot) == 0 { pair } else { [pair[1], pair[0]] }
    }
}
