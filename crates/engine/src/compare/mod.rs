//! Two runs, and what changed between them.
//!
//! They are one trace, [side by side](Trace::beside), so that every view works on either. A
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
use std::sync::Arc;

use flamewalk_core::{
    MAX_EVENTS, Partners, Portion, Resolution, Role, Spot, Trace, TraceBuilder, View, Window,
};
use flamewalk_formats::Format;
use flamewalk_protocol::{Compared, Opened, RunTimes, Unit};

pub use self::difference::Acceptance;
use self::difference::Difference;
pub use self::evidence::Evidence;
pub(crate) use self::lists::Listing;
use self::names::NameRow;
pub(crate) use self::names::movement;
pub use self::report::{Entry, Report};
use crate::{Engine, vocabulary};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompareError {
    #[error("the runs {before} and {after} cannot be compared. Choose two of one producer")]
    Unlike { before: String, after: String },
    #[error("the two runs are over the limit of {MAX_EVENTS} events. Compare a piece of each")]
    TooManyEvents,
}

/// What an engine knows of the two runs that its trace is made of.
#[derive(Clone)]
pub(crate) struct Runs {
    names: [String; 2],
    pub(crate) opened: Vec<Opened>,
    /// Only one was recorded with attempts, so they are hidden.
    pub(crate) is_executed_only: bool,
    /// The second was not recorded with attempts.
    after_lacks_attempts: bool,
}

impl Engine {
    /// Takes two that were just opened, each with its name.
    pub fn beside(runs: [(String, Engine); 2]) -> Result<Engine, CompareError> {
        let [(_, before), (_, after)] = &runs;
        let match_alike = |one: &&Format| after.formats.iter().any(|it| it.is_related_to(one));
        let measures = [before.measure(), after.measure()];
        let is_same_measure = measures.contains(&None) || measures[0] == measures[1];
        if before.unit() != after.unit()
            || !is_same_measure
            || !before.formats.iter().any(match_alike)
        {
            let [before, after] = runs.each_ref().map(|(name, run)| {
                let measure = run.measure().unwrap_or(run.unit().noun());
                format!("{name} ({}, counting {measure})", run.formats[0].name)
            });
            return Err(CompareError::Unlike { before, after });
        }
        if before.trace().event_count() > MAX_EVENTS.saturating_sub(after.trace().event_count()) {
            return Err(CompareError::TooManyEvents);
        }
        let lacks_attempts = |run: &Engine| {
            run.trace().sources().iter().any(|it| it.resolution == Some(Resolution::ExecutedOnly))
        };
        let opened = vec![before.opened(), after.opened()];
        let is_executed_only = lacks_attempts(before) && opened[1].has_attempts
            || lacks_attempts(after) && opened[0].has_attempts;
        let after_lacks_attempts = lacks_attempts(after);
        let names = runs.each_ref().map(|(name, _)| name.clone());
        let (mut formats, mut skipped) = (Vec::new(), None);
        let trace = Trace::beside(runs.map(|(name, run)| {
            formats.extend(run.formats);
            skipped = skipped.take().or(run.skipped);
            (
                name,
                Arc::into_inner(run.view).and_then(View::into_trace).expect("no study has begun"),
            )
        }));
        Ok(Engine {
            runs: Some(Runs { names, opened, is_executed_only, after_lacks_attempts }),
            skipped,
            ..Engine::new(trace, formats)
        })
    }

    /// What a profile counts, where its unit does not say: cache misses and page faults are both events.
    fn measure(&self) -> Option<&str> {
        let name = self.trace().sources().first()?.sample_types.first()?;
        matches!(self.unit(), Unit::Events | Unit::Bytes).then_some(name)
    }

    /// A run of the same kind in which nothing happened, to stand for one that is missing.
    pub fn blank(&self) -> Engine {
        Engine::new(TraceBuilder::new(self.trace().unit()).finish(), vec![self.formats[0]])
    }
}

impl Runs {
    pub(crate) fn notes(&self) -> Vec<String> {
        const NOTE: &str =
            "Only one run was recorded with attempts, so both are compared at executed-only";
        self.is_executed_only.then(|| NOTE.to_owned()).into_iter().collect()
    }
}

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
