//! What the side panel says about a kernel, a frame that launched some, and an idle gap.

use std::iter::successors;

use flamewalk_core::{FrameRef, Layer, Time, Trace, Window};
use flamewalk_formats::GpuRole;
use flamewalk_protocol::{
    Details, FrameHandle, FrameLink, Function, GpuDetails, HoverInfo, Kind, Origin,
};

use super::gaps;
use crate::Database;
use crate::database::arg_text;
use crate::database::gpu::{MemoryCurve, Rank};
use crate::scope::Selection;

/// The name of a gap in the panel and in links.
const IDLE: &str = "Idle";

/// `frame` is of the unfiltered trace.
pub(crate) fn of_frame(
    database: &Database,
    selection: Selection,
    frame: FrameRef,
) -> Option<GpuDetails> {
    let (trace, rank) = (selection.trace(), database.gpu().rank_of(frame.track)?);
    let Some(work) = rank.work_of(trace, frame) else {
        let is_step = rank.steps.iter().any(|it| it.frame == frame);
        let launched = rank.launched_in(trace, trace[frame].window()).iter();
        let own = launched
            .filter(|it| is_step || it.launch.is_some_and(|launch| launch.track == frame.track));
        let (count, total) = own.fold((0, 0_i64), |(count, total), it| {
            (count + 1, total.saturating_add(trace[it.frame].duration()))
        });
        return (count > 0).then_some(GpuDetails::Launcher { count, total });
    };
    let shapes = work
        .operator
        .and_then(|it| database.decoder().frame(&trace[it]).args.remove(rank.dialect.shapes_key));
    let step = rank.step_of(trace, work).map(|it| &rank.steps[it]);
    Some(GpuDetails::Work {
        operator: gaps::operator_link(selection, rank, work),
        shapes: shapes.map(|it| arg_text::shown(&it.to_string())),
        launch_delay: work.launch.map(|it| trace[frame].window().start - trace[it].window().start),
        step: step.map(|it| FrameLink { name: it.name.clone(), ..selection.link(it.frame) }),
    })
}

/// The frame's launch, or the work that it launched itself, each with whether it is the cause.
pub(crate) fn launch_links(database: &Database, frame: FrameRef) -> Vec<(bool, FrameRef)> {
    let (trace, Some(rank)) = (&database.trace, database.gpu().rank_of(frame.track)) else {
        return Vec::new();
    };
    let (start, launch) =
        (trace[frame].window().start, rank.work_of(trace, frame).and_then(|it| it.launch));
    let launched = rank
        .launched_in(trace, Window { start, end: start + 1 })
        .iter()
        .filter(|it| it.launch == Some(frame));
    launch.map(|it| (true, it)).into_iter().chain(launched.map(|it| (false, it.frame))).collect()
}

/// The gap of a device at this time, as a selection on its utilization track.
pub(crate) fn of_gap(
    database: &Database,
    selection: Selection,
    (rank, device): (&Rank, usize),
    time: Time,
) -> Option<Details> {
    let gap = gaps::at(selection, rank, device, time)?;
    let hover_info = HoverInfo {
        handle: FrameHandle {
            track: database.gpu().utilization_track(rank, device),
            row: 0,
            index: 0,
        },
        function: Function::named(IDLE, Origin::Sync),
        count: None,
        kind: Kind::Other,
        outcome: None,
        reason: None,
        input: None,
        output: None,
        start: gap.offset,
        duration: Some(gap.length),
        self_time: None,
        is_towards_callers: false,
        unfinished: false,
        delta: None,
    };
    Some(Details { gpu: Some(GpuDetails::Gap(gap)), ..Details::of_node(hover_info, Vec::new()) })
}

/// The operator that reached the curve's highest level in the window. If no operator ran then, it is
/// the innermost frame that did, or else the instant of the allocation.
pub(crate) fn at_peak(
    trace: &Trace,
    rank: &Rank,
    curve: &MemoryCurve,
    window: Window,
) -> Option<FrameRef> {
    let by = -rank.shift(trace);
    let instant = curve.instants
        [curve.series.peak(Window { start: window.start + by, end: window.end + by })?];
    let (forest, role_of) =
        (&trace.tracks()[instant.track as usize].frames, rank.roles_on(trace, instant.track));
    let innermost = forest.innermost_at(trace[instant].window().start);
    let is_cause = |&id: &_| {
        matches!(role_of(forest[id].label()), Some(GpuRole::Operator | GpuRole::BackwardOperator))
    };
    let cause = successors(innermost, |&it| forest.parent(it)).find(is_cause).or(innermost);
    Some(cause.map_or(instant, |frame| FrameRef { layer: Layer::Frames, frame, ..instant }))
}
