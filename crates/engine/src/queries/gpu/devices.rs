//! The figures of one device: as a whole, for each step, and for each operator.

use std::cmp::Reverse;

use flamewalk_core::coop::pause;
use flamewalk_core::{Addresses, CompactSort, Coverage, Lengths, Time, Window};
use flamewalk_formats::WorkClass;
use flamewalk_protocol::{FrameAddress, GpuDevice, GpuFigures, GpuStep, OperatorTime};

use super::gaps;
use crate::database::gpu::{GpuIndex, Rank};
use crate::scope::Selection;

const WORK_AT_ONCE: usize = 1 << 13;
const COMPUTE: u8 = 1 << WorkClass::Compute as u8;
const COMMUNICATION: u8 = 1 << WorkClass::Communication as u8;

/// The time in compute, in communication that no compute hides, and in any other work alone.
pub(crate) fn busy_parts(lengths: Lengths) -> [i64; 3] {
    [
        lengths.of(COMPUTE, 0),
        lengths.of(COMMUNICATION, COMPUTE),
        lengths.of(u8::MAX, COMPUTE | COMMUNICATION),
    ]
}

/// `work` has the class of each, and is in the order of its starts.
fn figures(work: &[(Window, u8)]) -> GpuFigures {
    let lengths = Coverage::of(&mut work.iter().copied()).before(Time::MAX);
    let ([compute, exposed_comm, memory], comm) =
        (busy_parts(lengths), lengths.of(COMMUNICATION, 0));
    let span = work.iter().map(|it| it.0.end - work[0].0.start).max().unwrap_or(0);
    let idle = span - compute - exposed_comm - memory;
    GpuFigures {
        events: work.len() as u64,
        span,
        idle,
        compute,
        comm,
        overlap: comm - exposed_comm,
        exposed_comm,
        memory,
    }
}

/// `None` if the scope has none of the device's work.
pub(super) async fn describe(
    selection: Selection<'_>,
    gpu: &GpuIndex,
    rank: &Rank,
    device: usize,
    max_gaps: usize,
) -> Option<GpuDevice> {
    let trace = selection.trace();
    let (mut all, mut by_step) = (Vec::new(), vec![Vec::new(); rank.steps.len()]);
    let new_operator = |name: &String| OperatorTime {
        operator: name.clone(),
        is_frame_name: false,
        count: 0,
        total: 0,
    };
    let mut operators = Vec::from_iter(rank.operator_names.iter().map(new_operator));
    for some in rank.devices[device].work.chunks(WORK_AT_ONCE) {
        for work in some.iter().map(|&it| &rank.work[it as usize]) {
            let Some(window) = selection.clip(trace[work.frame].window()) else { continue };
            if selection.find(work.frame).is_some() {
                all.push((window, work.class as u8));
                rank.step_of(trace, work)
                    .into_iter()
                    .for_each(|step| by_step[step].push((window, work.class as u8)));
                let time = &mut operators[work.operator_name as usize];
                (time.count, time.total) =
                    (time.count + 1, time.total.saturating_add(window.duration()));
                time.is_frame_name = work.operator.is_some();
            }
        }
        pause().await;
    }
    all.first()?;
    operators.retain(|it| it.count > 0);
    operators.sort_compactly(|a, b| {
        (Reverse(a.total), &a.operator).cmp(&(Reverse(b.total), &b.operator))
    });
    let steps = steps(selection, rank, &by_step);
    pause().await;
    let (idle_by_cause, gaps) = gaps::longest(selection, rank, device, max_gaps);
    pause().await;
    Some(GpuDevice {
        file: trace.sources()[rank.source].name.clone(),
        rank: rank.number,
        device: rank.devices[device].number,
        track: gpu.utilization_track(rank, device),
        figures: figures(&all),
        idle_by_cause,
        steps,
        operators,
        gaps,
    })
}

/// The steps that are in the range, or whose work is.
fn steps(selection: Selection, rank: &Rank, by_step: &[Vec<(Window, u8)>]) -> Vec<GpuStep> {
    let (trace, mut steps, mut addresses) = (selection.trace(), Vec::new(), None);
    for (step, work) in rank.steps.iter().zip(by_step) {
        let (own, track) = (trace[step.frame].window(), &trace.tracks()[step.frame.track as usize]);
        if work.is_empty() && selection.clip(own).is_none() {
            continue;
        }
        addresses.take_if(|(of, _)| *of != step.frame.track);
        let (_, addresses) = addresses.get_or_insert_with(|| {
            (step.frame.track, Addresses::new(&track.frames, trace.labels()))
        });
        let path = addresses.of(step.frame.frame).path.to_owned();
        let end = work.iter().map(|it| it.0.end).fold(own.end, Time::max);
        steps.push(GpuStep {
            name: step.name.clone(),
            frame: FrameAddress { track: track.id.clone(), path, name: step.name.clone() },
            cpu_length: selection.clip(own).map_or(0, Window::duration),
            span: (selection.offset(own.start), selection.offset(end)),
            figures: figures(work),
        });
    }
    steps
}
