//! Repeated runs of one job on each side.
//!
//! Each run is reduced to its figures as it is added, so that its frames can be dropped. `figures`
//! then finds the real changes in time. Decisions are compared in the first run of each side, and
//! `decisions` sets aside those that vary among the runs.

mod decisions;
mod figures;
mod summary;

use flamewalk_core::ResolvedScope;
use flamewalk_core::coop::block_on;
use flamewalk_protocol::{Estimate, Function, MAX_RUNS, MIN_RUNS, RunTimes, Timed, counted};

use self::decisions::DecisionCounts;
use self::figures::{Names, RunId, Stacks};
pub(crate) use self::summary::summary;
use super::statistics::{estimate, median};
use super::{Report, comparable, occurrences, report, run_times};
use crate::ScopedTrace;
use crate::database::Producer;

/// What a report knows of repeated runs, besides the rows of its tables.
#[non_exhaustive]
pub struct Repeats {
    /// `None` if the runs have no measurements.
    pub(super) time: Option<Estimate>,
    pub(super) name_count: u64,
    /// The heaviest names that have not changed.
    others: Vec<(Function, Estimate)>,
}

#[derive(Default)]
pub struct RepeatedRuns {
    timed: Timed,
    /// What made the first run, and what its times are.
    first: Option<(Producer, Option<RunTimes>)>,
    /// The first run that has no time.
    untimed: Option<String>,
    times: [Vec<i64>; 2],
    names: Names,
    /// With the most stacks to list.
    stacks: Option<(Stacks, usize)>,
    decisions: DecisionCounts,
    data_loss: Vec<String>,
}

impl RepeatedRuns {
    /// Set `stacks` to prepare the report for its JSON; it is the most stacks to include.
    pub fn new(timed: Timed, stacks: Option<usize>) -> RepeatedRuns {
        RepeatedRuns {
            timed,
            stacks: stacks.map(|most| (Stacks::default(), most)),
            ..RepeatedRuns::default()
        }
    }

    /// Fails unless a side of this name may have so many runs.
    pub fn check_count(name: &str, count: usize) -> Result<(), String> {
        let has = format!("{name} has {}", counted(count as u64, "run", "runs"));
        match count {
            ..MIN_RUNS => Err(format!(
                "{has}, and a 95% interval needs at least {MIN_RUNS} a side. Ten are a good start"
            )),
            MIN_RUNS..=MAX_RUNS => Ok(()),
            _ => {
                Err(format!("{has}, which is over the limit of {MAX_RUNS} a side. Leave some out"))
            }
        }
    }

    pub fn add(&mut self, side: usize, name: &str, run: &ScopedTrace) -> Result<(), String> {
        self.data_loss
            .extend(run.database().data_loss().into_iter().map(|it| format!("{name}: {it}")));
        block_on(self.add_frames(side, name, run))
    }

    /// Adds every run of a trace that has several, as a zip does.
    pub fn add_all(&mut self, side: usize, name: &str, all: &ScopedTrace) -> Result<(), String> {
        let runs = all.repeats();
        RepeatedRuns::check_count(name, runs.len())?;
        self.data_loss.extend(
            all.database().data_lost_from_repeats().into_iter().map(|it| format!("{name}: {it}")),
        );
        runs.iter().try_for_each(|(own, run)| {
            block_on(self.add_frames(side, &format!("{own} of {name}"), run))
        })
    }

    /// Fails if the runs cannot be compared by time.
    pub fn check_times(&self) -> Result<(), String> {
        self.untimed.as_ref().map_or(Ok(()), |name| {
            Err(format!("nothing in {name} took any time. Check that it is a whole run with times, and that no filter hides its frames"))
        })
    }

    async fn add_frames(
        &mut self,
        side: usize,
        name: &str,
        run: &ScopedTrace,
    ) -> Result<(), String> {
        // A pair's names are normalized for two runs, and these are many.
        let (resolved, unit) = (
            ResolvedScope { by_normalized_name: false, ..comparable(&run.resolved) },
            run.database().unit(),
        );
        let producer = || run.database().producer(name);
        let (first, _) =
            self.first.get_or_insert_with(|| (producer(), run_times(&resolved, [0; 2])));
        first.check_against(&producer()).map_err(|it| it.to_string())?;
        let time = match &self.timed.name {
            None => resolved.wall_time().await,
            Some(timed) => match &*occurrences::of(&resolved, timed, self.timed.warm_up).await {
                [] => return Err(occurrences::refusal(name, timed, self.timed.warm_up)),
                lengths => median(lengths),
            },
        };
        let id = RunId { side, number: self.times[side].len() };
        self.times[side].push(time);
        self.decisions.add(id, &resolved, run.database()).await;
        if time == 0 || !unit.varies_between_runs() {
            self.untimed.get_or_insert_with(|| name.to_owned());
        } else {
            self.names.add(id, &resolved).await;
            if let Some((stacks, _)) = &mut self.stacks {
                stacks.add(id, &resolved).await;
            }
        }
        Ok(())
    }

    pub fn has_decisions(&self) -> bool {
        !self.decisions.is_empty()
    }

    /// `pair` is the first run of each side. It is needed only if the runs have decisions.
    pub fn finish(self, pair: Option<&ScopedTrace>, is_exact: bool) -> Report {
        block_on(self.report(pair, is_exact))
    }

    async fn report(self, pair: Option<&ScopedTrace>, is_exact: bool) -> Report {
        let (runs, mut report) = (self.times.each_ref().map(Vec::len), Report::default());
        report.evidence.has_baseline_frames = true;
        if let Some(pair) = pair {
            report = report::of_pair(pair, is_exact, self.stacks.as_ref().map(|_| 0)).await;
            report.brief.notes = pair.database().comparison_notes();
            self.decisions.set_aside_unstable(&mut report, pair, runs);
        }
        report.brief.notes.extend(self.data_loss.iter().cloned());
        (report.evidence.data_loss, report.timed) = (self.data_loss, self.timed);
        let Some((Producer { unit, .. }, times)) = self.first else { return report };
        let times = times.filter(|_| self.untimed.is_none());
        let time = times.map(|_| estimate(self.times));
        report.brief.times =
            times.zip(time.as_ref()).map(|(times, it)| RunTimes { sides: it.medians, ..times });
        let (name_count, others);
        (report.functions, others, name_count) = self.names.compare(runs, unit).await;
        (report.stacks, report.omitted_stacks) = match self.stacks {
            Some((stacks, most)) => stacks.compare(runs, unit, most).await,
            None => Default::default(),
        };
        report.repeats = Some(Repeats { time, name_count, others });
        report
    }
}
