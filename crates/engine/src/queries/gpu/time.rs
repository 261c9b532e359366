//! Charges the time of GPU work to the frames that launched it. A range counts the work that was
//! launched in it, whole, wherever that ran.

use flamewalk_core::coop::{join_all, pause};
use flamewalk_core::{
    Ancestry, Charge, FilteredTrace, FrameRef, Matches, ResolvedScope, Totals, parallel,
};
use flamewalk_protocol::Transform;

use crate::ScopedTrace;
use crate::database::gpu::{GpuIndex, Work};
use crate::scope::Selection;

const WORK_AT_ONCE: usize = 1 << 12;

/// For each of the totals: the time that is charged to its frames as innermost operators, and the
/// time of all that was launched under them. `resolved` is the scope of the totals.
pub(crate) async fn by_total(
    gpu: &GpuIndex,
    resolved: &ResolvedScope,
    totals: &Totals,
) -> Vec<[i64; 2]> {
    let selection = Selection { resolved, matches: resolved.only.as_deref() };
    let of_part = |ranks: Vec<usize>| async move {
        let times = vec![[0; 2]; totals.all().len()];
        let mut charger = Charger { selection, totals, times, threads: Vec::new() };
        for rank in ranks {
            let launched = gpu.ranks[rank].launched_in(selection.trace(), resolved.window);
            for some in launched.chunks(WORK_AT_ONCE) {
                some.iter().for_each(|work| charger.charge(work));
                pause().await;
            }
        }
        charger.times
    };
    let parts = parallel::split((0..gpu.ranks.len()).collect(), |&it| gpu.ranks[it].work.len());
    let add = |mut sums: Vec<[i64; 2]>, more: Vec<[i64; 2]>| {
        sums.iter_mut()
            .flatten()
            .zip(more.into_iter().flatten())
            .for_each(|(sum, more)| *sum = sum.saturating_add(more));
        sums
    };
    join_all(parts.into_iter().map(of_part)).await.into_iter().reduce(add).unwrap_or_default()
}

struct Charger<'a> {
    selection: Selection<'a>,
    totals: &'a Totals,
    times: Vec<[i64; 2]>,
    /// For each track: the ancestors of its last launch, and the row of each that is the outermost of its row.
    threads: Vec<(Ancestry, Vec<Option<usize>>)>,
}

impl Charger<'_> {
    fn charge(&mut self, work: &Work) {
        let Charger { selection, totals, times, threads } = self;
        let (trace, filtered, Some(launch)) =
            (selection.trace(), &selection.resolved.filtered, work.launch)
        else {
            return;
        };
        let row = |original| {
            selection
                .find(original)
                .and_then(|it| totals.find(it.track, &filtered[it], filtered.origin(it)))
        };
        threads.resize_with(threads.len().max(launch.track as usize + 1), Default::default);
        let (ancestry, rows) = &mut threads[launch.track as usize];
        rows.truncate(
            ancestry.move_to(&trace.tracks()[launch.track as usize].frames, launch.frame),
        );
        for &frame in &ancestry.path()[rows.len()..] {
            let own = row(FrameRef { frame, ..launch });
            rows.push(own.filter(|_| !rows.contains(&own)));
        }
        let mut add = |row: usize, column: usize| {
            times[row][column] = times[row][column].saturating_add(trace[work.frame].duration())
        };
        let operator = work.operator.and_then(row);
        operator.into_iter().for_each(|row| add(row, 0));
        rows.iter()
            .copied()
            .chain([operator.filter(|_| !rows.contains(&operator))])
            .flatten()
            .for_each(|row| add(row, 1));
    }
}

/// The scope with each frame as wide as the work that it launched, which is under it.
pub(crate) async fn weighed(scoped: &ScopedTrace) -> ScopedTrace {
    let (database, selection) = (scoped.database(), scoped.selection());
    let (trace, range) = (selection.trace(), scoped.resolved.window);
    let focus = |it: &Transform| {
        if let Transform::FocusOnFrame(frame) = it {
            Some(database.find_frame(frame))
        } else {
            None
        }
    };
    let focused = Vec::from_iter(scoped.scope.filters.transforms.iter().filter_map(focus));
    let charge = |work: &Work| {
        let (cause, length) = (work.launch.unwrap_or(work.frame), trace[work.frame].duration());
        let holds = |it: FrameRef| {
            it.track == cause.track
                && trace[it].window().overlap(trace[cause].window()) == trace[cause].duration()
        };
        let counts = (range.start..range.end).contains(&trace[cause].window().start)
            && (selection.has_track(cause.track) || selection.has_track(work.frame.track))
            && length >= scoped.resolved.min_duration
            && focused.iter().all(|it| it.is_some_and(holds));
        counts.then_some(Charge { cause: work.launch, work: work.frame, length })
    };
    let all = database.gpu().ranks.iter().flat_map(|it| &it.work);
    scoped.over(trace.charged(&mut all.filter_map(charge)).await).await
}

/// If all the calls are GPU work: a scope with only those, each under its launch.
pub(crate) async fn under_launches(scoped: &ScopedTrace, calls: &Matches) -> Option<ResolvedScope> {
    let (gpu, resolved) = (scoped.database().gpu(), &scoped.resolved);
    if calls.is_empty() || calls.count_on(|track, _| !gpu.is_stream(track)) > 0 {
        return None;
    }
    let charge = |work: &Work| {
        let found = resolved.filtered.find(work.frame).filter(|&it| calls.contains(it))?;
        Some(Charge {
            cause: work.launch,
            work: work.frame,
            length: resolved.clip(&resolved.filtered[found]),
        })
    };
    let charged = resolved
        .filtered
        .trace()
        .charged(&mut gpu.ranks.iter().flat_map(|it| &it.work).filter_map(charge))
        .await;
    Some(ResolvedScope::whole(
        FilteredTrace::new(charged.into(), resolved.filtered.resolution()).await.into(),
    ))
}
