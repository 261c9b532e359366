//! Two runs, and what changed between them.
//!
//! The runs are one trace, [side by side](crate::Database::beside), so that every view works on
//! either. To make a [`Comparison`], `counted` or `aligned` pairs the decisions, depending on their
//! format, and `names` compares the times. `runs` compares repeated runs instead, with `statistics`.

mod aligned;
mod counted;
mod difference;
mod divergence;
mod evidence;
mod frame_diff;
mod groups;
mod json;
mod lists;
mod markdown;
mod matching;
mod names;
mod occurrences;
mod report;
mod runs;
pub mod statistics;

use std::collections::{HashMap, HashSet};

use flamewalk_core::{CompactSort, FrameMatching, FrameRef, ResolvedScope, Role, Window};
use flamewalk_formats::Format;
use flamewalk_protocol::{DiffSummary, Divergence, RunTimes};

pub use self::difference::Acceptance;
use self::difference::{Difference, Losses};
pub use self::evidence::Evidence;
pub(crate) use self::lists::Listing;
use self::names::NameRow;
pub(crate) use self::names::delta;
pub use self::report::{Entry, Report, compare};
pub(crate) use self::runs::summary as summary_of_runs;
pub use self::runs::{RepeatedRuns, Repeats};
use crate::convert;

pub(crate) struct Comparison {
    resolved: ResolvedScope,
    partners: FrameMatching,
    decisions: DecisionDiff,
    /// The greatest change of self time comes first.
    names: Vec<NameRow>,
    wall_times: [i64; 2],
    divergence: Option<Divergence>,
}

#[derive(Default)]
struct DecisionDiff {
    differences: Vec<Difference>,
    unchanged: u64,
    /// How many decisions of the first run were compared.
    in_baseline: u64,
    /// The partners of decisions paired one by one. These override the matching by tree position.
    partners: HashMap<FrameRef, Option<FrameRef>>,
    /// Maps a frame to the index of its entry in `differences`.
    changed: HashMap<FrameRef, usize>,
    /// The ancestors of lost decisions.
    around_losses: HashSet<FrameRef>,
    /// The acceptances that are recorded in the traces themselves, and cover no loss.
    stale_waivers: Vec<Acceptance>,
}

/// Removes the range and the minimum duration from a scope. Either could keep a frame in one run
/// and drop it from the other, which would look like a change.
pub(crate) fn comparable(resolved: &ResolvedScope) -> ResolvedScope {
    ResolvedScope {
        window: Window::ALL,
        min_duration: 0,
        by_normalized_name: true,
        only: None,
        ..resolved.clone()
    }
}

/// `None` for steps and for a planner's costs, which were never measured.
fn run_times(resolved: &ResolvedScope, sides: [i64; 2]) -> Option<RunTimes> {
    let unit = convert::unit(resolved.filtered.trace().unit());
    let is_weight = resolved.tracks().any(|(_, it)| it.is_summed && it.role == Role::Sampled);
    unit.varies_between_runs().then_some(RunTimes {
        sides,
        unit,
        is_wall_time: unit.is_time() && !is_weight,
    })
}

impl Comparison {
    /// With `is_exact`, every decision is paired by its whole key and its occurrence.
    pub(crate) async fn of(
        resolved: &ResolvedScope,
        formats: &[&'static Format],
        is_exact: bool,
    ) -> Comparison {
        let resolved = comparable(resolved);
        let partners = FrameMatching::of(&resolved).await;
        let mut decisions = DecisionDiff::default();
        if !is_exact {
            counted::compare(&resolved, formats, &partners, &mut decisions).await;
        }
        aligned::compare(&resolved, formats, is_exact, &mut decisions).await;
        let waivers = difference::waivers(&resolved, formats).await;
        if !waivers.is_empty() {
            let losses = Losses::new(decisions.differences.iter().map(|it| (it, None)));
            let covered = Vec::from_iter(waivers.iter().map(|it| losses.covered_by(it)));
            for (waiver, covered) in waivers.into_iter().zip(covered) {
                for &at in &covered {
                    decisions.differences[at].accepted.get_or_insert_with(|| waiver.reason.clone());
                }
                decisions.stale_waivers.extend(covered.is_empty().then_some(waiver));
            }
        }
        if !is_exact {
            decisions.differences.sort_compactly_by_key(Difference::rank);
        }
        for (place, difference) in decisions.differences.iter().enumerate() {
            decisions.changed.extend(
                difference.frame_refs.into_iter().flatten().map(|frame_ref| (frame_ref, place)),
            );
            for frame_ref in
                difference.frame_refs.into_iter().flatten().filter(|_| difference.is_lost)
            {
                let forest = resolved.filtered.frames(frame_ref.track);
                let mut upwards =
                    std::iter::successors(forest.parent(frame_ref.frame), |&id| forest.parent(id));
                upwards
                    .all(|frame| decisions.around_losses.insert(FrameRef { frame, ..frame_ref }));
            }
        }
        let names = names::compare(&resolved).await;
        let wall_times = [resolved.side(0).wall_time().await, resolved.side(1).wall_time().await];
        let divergence = divergence::find(&resolved, formats).await;
        Comparison { resolved, partners, decisions, names, wall_times, divergence }
    }

    pub(crate) fn brief(&self) -> DiffSummary {
        let times = run_times(&self.resolved, self.wall_times);
        let mut brief =
            DiffSummary { unchanged: self.decisions.unchanged, times, ..DiffSummary::default() };
        brief.divergence = self.divergence.clone();
        for difference in &self.decisions.differences {
            brief.changes[difference.change as usize] += 1;
            brief.lost += u64::from(difference.is_lost);
        }
        brief
    }

    fn partner(&self, frame_ref: FrameRef) -> Option<FrameRef> {
        self.decisions
            .partners
            .get(&frame_ref)
            .copied()
            .unwrap_or_else(|| self.partners.get(frame_ref))
    }

    fn side(&self, frame_ref: FrameRef) -> usize {
        self.resolved.filtered.trace().side(frame_ref.track)
    }

    /// The frame and its partner, as `[before, after]`.
    fn pair(&self, frame_ref: FrameRef) -> [Option<FrameRef>; 2] {
        let pair = [Some(frame_ref), self.partner(frame_ref)];
        if self.side(frame_ref) == 0 { pair } else { [pair[1], pair[0]] }
    }
}
