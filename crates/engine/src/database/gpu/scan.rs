//! Reads the frames of one rank, and the arguments of those that have a role.

use flamewalk_core::{
    CompactSort, Coverage, Forest, FrameRef, Layer, Role, Series, Time, Trace, Walk, Window,
};
use flamewalk_formats::{ArgsDecoder, GpuArgs, GpuRole, WorkClass};

use super::launches::{self, Calls, Unlinked};
use super::{Device, MemoryCurve, Rank, Step, Stream, Wait, Work, dialects};
use crate::Database;

/// Parents first, and so in the order of their starts.
pub(super) fn in_time_order(
    track: u32,
    layer: Layer,
    forest: &Forest,
) -> impl Iterator<Item = FrameRef> {
    Walk::new(forest, Window::ALL, 0).entered().map(move |(frame, _)| FrameRef {
        track,
        layer,
        frame,
    })
}

pub(super) fn filled(mut rank: Rank, database: &Database) -> Rank {
    let (trace, mut decoder) = (&*database.trace, database.decoder());
    find_streams(&mut rank, trace, &mut decoder);
    let has_other_roles = rank.roles[0].iter().flatten().any(|it| !matches!(it, GpuRole::Work(_)));
    let mut found = Found::default();
    for &track in rank.tracks.iter().filter(|_| has_other_roles || !rank.streams.is_empty()) {
        found.scan(&rank, trace, &mut decoder, track);
    }
    let Found { mut steps, mut calls, work, records, blocking, allocations } = found;
    steps.sort_compactly_by_key(|it| trace[it.frame].window().start);
    rank.steps = steps;
    calls.sort();
    launches::link(&mut rank, trace, &calls, work);
    order_work(&mut rank, trace);
    rank.waits = waits(trace, &calls, records, blocking);
    rank.memory = memory_curves(allocations);
    rank
}

/// Our own recorder calls a query engine's functions kernels too, so a stream must say that it is one.
fn find_streams(rank: &mut Rank, trace: &Trace, decoder: &mut ArgsDecoder) {
    let is_work = |role: &Option<GpuRole>| matches!(role, Some(GpuRole::Work(_)));
    let has_work = rank.roles[0].iter().any(is_work);
    for &track in &rank.tracks {
        let own = &trace.tracks()[track as usize];
        let by_arguments = || {
            let mut frames = own.frames.frames().take_while(|_| has_work);
            let first = frames
                .find(|it| is_work(&rank.roles[0][trace.labels().original(it.label()).index()]))?;
            let GpuArgs { device, stream, correlation, .. } =
                decoder.gpu_args(rank.dialect, trace.source_of(first), first);
            let process =
                own.id[rank.prefix.len()..].split(':').next().and_then(|it| it.parse().ok());
            stream.or(correlation).map(|_| (device.or(process).unwrap_or(0), stream))
        };
        let by_title = dialects::device_by_title(trace, rank.dialect, track).map(|it| (it, None));
        let is_thread = matches!(own.role, Role::Thread | Role::Overflow);
        let Some((number, stream)) = by_title.or_else(by_arguments).filter(|_| is_thread) else {
            continue;
        };
        let device = rank.devices.iter().position(|it| it.number == number).unwrap_or_else(|| {
            rank.devices.push(Device { number, work: Vec::new(), coverage: Coverage::default() });
            rank.devices.len() - 1
        });
        rank.streams.push(Stream { track, device, number: stream, work: Vec::new() });
    }
}

/// An instant with its time in the file, its device, and the bytes allocated and reserved.
type Allocation = (FrameRef, Time, i64, [Option<i64>; 2]);

#[derive(Default)]
struct Found {
    steps: Vec<Step>,
    calls: Calls,
    work: Vec<Unlinked>,
    records: Vec<(FrameRef, GpuArgs)>,
    blocking: Vec<FrameRef>,
    allocations: Vec<Allocation>,
}

impl Found {
    fn scan(&mut self, rank: &Rank, trace: &Trace, decoder: &mut ArgsDecoder, track: u32) {
        let (own, role_of) = (&trace.tracks()[track as usize], rank.roles_on(trace, track));
        let frames = [Layer::Frames, Layer::Marks]
            .into_iter()
            .flat_map(|it| in_time_order(track, it, own.layer(it)));
        for frame_ref in frames {
            let frame = &trace[frame_ref];
            let Some(role) = role_of(frame.label()).filter(|it| !it.is_operator()) else {
                continue;
            };
            if (frame_ref.layer == Layer::Marks) != (role == GpuRole::Allocation) {
                continue;
            }
            let args = decoder.gpu_args(rank.dialect, trace.source_of(frame), frame);
            let (name, start) = (trace.labels().true_name(frame.label()), frame.window().start);
            match role {
                GpuRole::Work(class) => self.work.push(Unlinked {
                    work: Work {
                        frame: frame_ref,
                        launch: None,
                        operator: None,
                        operator_name: 0,
                        class,
                    },
                    correlation: args.correlation,
                    operator: args.operator,
                    process_group: args.process_group,
                }),
                GpuRole::Step => self.steps.push(Step { frame: frame_ref, name: name.to_owned() }),
                GpuRole::Wait => self.records.push((frame_ref, args)),
                GpuRole::Allocation => self.allocations.push((
                    frame_ref,
                    start + -rank.shift(trace),
                    args.device.unwrap_or(-1).max(-1),
                    [args.allocated, args.reserved],
                )),
                _ => {
                    self.steps.extend(
                        args.step.map(|number| Step {
                            frame: frame_ref,
                            name: format!("{name} {number}"),
                        }),
                    );
                    args.correlation
                        .into_iter()
                        .for_each(|it| self.calls.add(it, start, frame_ref));
                    self.blocking.extend((role == GpuRole::BlockingCall).then_some(frame_ref));
                }
            }
        }
    }
}

/// Lists the work of each device and stream by its starts.
fn order_work(rank: &mut Rank, trace: &Trace) {
    let starts = Vec::from_iter(rank.work.iter().map(|it| trace[it.frame].window().start));
    let mut order = Vec::from_iter(0..rank.work.len() as u32);
    order.sort_compactly_by_key(|&it| starts[it as usize]);
    for index in order {
        let stream =
            rank.streams.partition_point(|it| it.track < rank.work[index as usize].frame.track);
        rank.streams[stream].work.push(index);
        rank.devices[rank.streams[stream].device].work.push(index);
    }
    rank.collectives.sort_compactly_by_key(|it| starts[it.0 as usize]);
    let by = -rank.shift(trace);
    for device in &mut rank.devices {
        let interval = |&index: &u32| -> (Window, u8) {
            let Work { frame, class, .. } = rank.work[index as usize];
            let Window { start, end } = trace[frame].window();
            (Window { start: start + by, end: end + by }, class as u8)
        };
        device.coverage = Coverage::of(&mut device.work.iter().map(interval));
    }
    const _: () = assert!((WorkClass::Other as u8) < 4, "a coverage has four classes");
}

fn waits(
    trace: &Trace,
    calls: &Calls,
    records: Vec<(FrameRef, GpuArgs)>,
    mut blocking: Vec<FrameRef>,
) -> Vec<Wait> {
    let recorded = |(record, args): (FrameRef, GpuArgs)| {
        let call =
            |correlation: Option<i64>| calls.find(correlation?, trace[record].window().start);
        Some(Wait {
            call: call(args.correlation)?,
            awaited_call: call(args.awaited_call),
            record: Some(args.into()),
        })
    };
    let mut waits = Vec::from_iter(records.into_iter().filter_map(recorded));
    waits.sort_compactly_by_key(|it| it.call);
    blocking.retain(|call| waits.binary_search_by_key(call, |it| it.call).is_err());
    waits.extend(blocking.into_iter().map(|call| Wait { call, record: None, awaited_call: None }));
    waits
}

/// The CPU reserves nothing, so a curve that never leaves zero is left out.
fn memory_curves(mut allocations: Vec<Allocation>) -> Vec<MemoryCurve> {
    allocations.sort_compactly_by_key(|&(_, time, device, _)| (device, time));
    let mut curves = Vec::new();
    for of_device in allocations.chunk_by(|a, b| a.2 == b.2) {
        for (at, measure) in ["allocated", "reserved"].into_iter().enumerate() {
            let samples = of_device.iter().filter_map(|it| Some((it.0, it.1, it.3[at]?)));
            if samples.clone().any(|it| it.2 != 0) {
                let series = Series::of(&mut samples.clone().map(|it| (it.1, it.2 as f64)));
                curves.push(MemoryCurve {
                    device: of_device[0].2,
                    measure,
                    series,
                    instants: samples.map(|it| it.0).collect(),
                });
            }
        }
    }
    curves
}
