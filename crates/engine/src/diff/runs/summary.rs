//! Repeated runs that are all in one trace, as the page has them.

use std::collections::HashSet;

use flamewalk_protocol::{Run, RunsSummary, Timed};

use super::RepeatedRuns;
use crate::ScopedTrace;

/// How many names and decisions the page lists, and how many rows its Markdown has.
const LISTED: usize = 100;
const MARKDOWN_ROWS: usize = 20;

impl ScopedTrace {
    /// The name of each repeated run in this trace, and its tracks.
    pub(super) fn repeats(&self) -> Vec<(String, ScopedTrace)> {
        let runs = self.database().repeats(0..self.database().trace.tracks().len() as u32);
        runs.into_iter().map(|(name, tracks)| (name, self.on_tracks(&tracks))).collect()
    }

    /// Of a pair: only the first run of each side that `has_repeats`, and all of any other side.
    pub fn first_runs(&self, has_repeats: [bool; 2]) -> ScopedTrace {
        let kept = |side: usize| {
            let count = if has_repeats[side] { 1 } else { usize::MAX };
            self.runs_of(side).into_iter().take(count).flat_map(|it| it.1)
        };
        self.on_tracks(&Vec::from_iter(kept(0).chain(kept(1))))
    }

    fn runs_of(&self, side: usize) -> Vec<(String, Vec<u32>)> {
        let trace = &self.database().trace;
        self.database()
            .repeats((0..trace.tracks().len() as u32).filter(|&it| trace.side(it) == side))
    }

    fn on_tracks(&self, tracks: &[u32]) -> ScopedTrace {
        let (mut scoped, tracks) = (self.clone(), HashSet::<&u32>::from_iter(tracks));
        scoped.resolved.tracks.retain(|it| tracks.contains(it));
        scoped
    }
}

pub(crate) async fn summary(
    scoped: &ScopedTrace,
    timed: Timed,
    threshold: f64,
) -> Result<RunsSummary, String> {
    let (database, mut repeated) = (scoped.database(), RepeatedRuns::new(timed, None));
    let (names, mut runs) =
        (&database.runs.as_ref().ok_or("only one side is open")?.names, [Vec::new(), Vec::new()]);
    for side in [0, 1] {
        let own = scoped.runs_of(side);
        RepeatedRuns::check_count(&names[side], own.len())?;
        for (name, tracks) in own {
            repeated.add_frames(side, &name, &scoped.on_tracks(&tracks)).await?;
            runs[side].push(Run { span: span(scoped, &tracks), name, tracks });
        }
    }
    repeated.check_times()?;
    repeated.data_loss = database.data_lost_from_repeats();
    let pair = repeated.has_decisions().then(|| scoped.first_runs([true; 2]));
    let mut report = repeated.report(pair.as_ref(), false).await;
    (report.names, report.allowed) = (names.clone(), Some(threshold));
    let (title, markdown) =
        (report.gated_times(str::to_owned).map(|it| it.0), report.to_markdown(MARKDOWN_ROWS));
    let decisions = report.worst_first().into_iter().take(LISTED).map(|it| it.it.clone()).collect();
    let repeats = report.repeats.ok_or("there are no runs")?;
    let moved_count = report.functions.len() as u64;
    let moved = report
        .functions
        .into_iter()
        .take(LISTED)
        .filter_map(|it| Some((it.it.function, *it.estimate?)));
    Ok(RunsSummary {
        runs,
        unit: database.unit(),
        title: title.unwrap_or_default(),
        time: repeats.time.ok_or("these runs hold no times")?,
        moved: moved.collect(),
        others: repeats.others,
        name_count: repeats.name_count,
        moved_count,
        decisions,
        decision_count: report.decisions.len() as u64,
        notes: report.brief.notes,
        markdown,
    })
}

/// From the first frame of the tracks to the last, as offsets on the axis.
fn span(scoped: &ScopedTrace, tracks: &[u32]) -> (i64, i64) {
    let (filtered, origin) = (&scoped.resolved.filtered, scoped.resolved.filtered.extent().start);
    let windows = tracks.iter().flat_map(|&track| {
        scoped
            .resolved
            .children(track, None)
            .into_iter()
            .map(move |it| filtered.frames(track)[it].window())
    });
    let offsets = windows.map(|it| (it.start - origin, it.end - origin));
    offsets.reduce(|all, it| (all.0.min(it.0), all.1.max(it.1))).unwrap_or_default()
}
