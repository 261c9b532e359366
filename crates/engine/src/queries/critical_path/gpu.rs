//! The dependencies among the threads, streams and ranks of a GPU trace.

use flamewalk_core::{Alignment, Dependency, FrameRef, Role, Time, Trace, Window};
use flamewalk_formats::{GpuArgs, GpuRole, WorkClass};

use crate::database::gpu::{GpuIndex, Rank, Stream, Wait, Work};
use crate::queries::gpu::collectives::{Collectives, communication};

pub(super) fn add_within_rank(trace: &Trace, rank: &Rank, all: &mut Vec<Dependency>) {
    let mut finder = Finder { trace, rank, all };
    rank.work.iter().for_each(|work| finder.add_launch(work));
    rank.waits.iter().for_each(|wait| finder.add_wait(wait));
    // A file that records waits records them all.
    if rank.waits.iter().all(|it| it.record.is_none()) {
        rank.devices.iter().for_each(|device| finder.add_likely_stream_waits(&device.work));
    }
    finder.add_backward_passes();
}

/// A collective cannot end before the last rank has started it. Only a shared clock can tell.
pub(super) fn between_ranks(trace: &Trace, index: &GpuIndex) -> Vec<Dependency> {
    let (mut collectives, mut kernels) = ([0, 1].map(|_| Collectives::default()), Vec::new());
    for rank in index.ranks.iter().filter(|_| trace.alignment() != Some(Alignment::Start)) {
        for (at, device) in rank.devices.iter().enumerate() {
            let calls = Vec::from_iter(
                communication(trace, rank, at).map(|(key, start, work)| (key, start, work.frame)),
            );
            let frames = Vec::from_iter(calls.iter().map(|it| it.2));
            kernels.extend(frames.into_iter().zip(
                collectives[trace.side(rank.tracks[0])].add((rank.number, device.number), calls),
            ));
        }
    }
    let dependency = |(to, place): (FrameRef, usize)| {
        let (from, own) =
            (collectives[trace.side(to.track)].all[place].of_last, trace[to].window());
        let leaves = trace[from].window().start;
        (own.start < leaves && leaves <= own.end).then_some(Dependency {
            from,
            leaves,
            to,
            arrives: leaves,
            is_inferred: false,
        })
    };
    kernels.into_iter().filter_map(dependency).collect()
}

struct Finder<'a> {
    trace: &'a Trace,
    rank: &'a Rank,
    all: &'a mut Vec<Dependency>,
}

impl<'a> Finder<'a> {
    /// `to` went on at `arrives` once `from` had ended or, if that is later, right then.
    fn add(&mut self, from: FrameRef, to: FrameRef, arrives: Time, is_inferred: bool) {
        self.all.push(Dependency {
            from,
            leaves: self.window(from).end.min(arrives),
            to,
            arrives,
            is_inferred,
        });
    }

    fn add_launch(&mut self, &Work { frame, launch, class, .. }: &Work) {
        let Some(launch) = launch else { return };
        let (work, call) = (self.window(frame), self.window(launch));
        self.add(launch, frame, work.start, false);
        // A copy to or from pageable memory holds up its call.
        if class == WorkClass::Memory && call.start < work.end && work.end <= call.end {
            self.add(frame, launch, call.end, true);
        }
    }

    fn add_wait(&mut self, Wait { call, record, awaited_call }: &Wait) {
        let own = self.window(*call);
        let Some(GpuArgs {
            device, stream, awaited_stream, holds_up_stream, awaited_call: id, ..
        }) = record.as_deref()
        else {
            let ended = self.rank.streams.iter().filter_map(|it| self.last_ended(it, own.end));
            return ended
                .max_by_key(|&it| self.window(it).end)
                .into_iter()
                .for_each(|it| self.add(it, *call, own.end, true));
        };
        let is_on = |number: Option<i64>, it: &Stream| {
            device.is_none_or(|device| device == self.rank.devices[it.device].number)
                && number.is_none_or(|_| it.number == number)
        };
        let waiting = self.rank.streams.iter().filter(|it| *holds_up_stream && is_on(*stream, it));
        let next = waiting
            .filter_map(|it| self.work_at(it, self.launched_before(it, own.start)))
            .min_by_key(|&it| self.window(it).start);
        let (to, arrives) = match next {
            Some(next) => (next, self.window(next).start),
            None if *holds_up_stream => return,
            None => (*call, own.end),
        };
        // For an event whose record is not in the file, the times must do.
        let is_for_event = *holds_up_stream || id.is_some();
        let is_inferred = is_for_event && (awaited_stream.is_none() || awaited_call.is_none());
        let awaited = self
            .rank
            .streams
            .iter()
            .filter(|it| is_on(if is_for_event { *awaited_stream } else { *stream }, it));
        let before = awaited_call.map_or(own.start, |it| self.window(it).start);
        let last = |it: &Stream| match is_inferred {
            true => self.last_ended(it, arrives),
            false => self.work_at(it, self.launched_before(it, before).checked_sub(1)?),
        };
        let from = awaited.filter_map(last).max_by_key(|&it| self.window(it).end);
        from.into_iter().for_each(|from| self.add(from, to, arrives, is_inferred));
    }

    /// Work that was queued, and starts only once another stream has become idle, likely waited for that.
    fn add_likely_stream_waits(&mut self, of_device: &[u32]) {
        let mut last: Option<FrameRef> = None;
        for &Work { frame, .. } in of_device.iter().map(|&it| &self.rank.work[it as usize]) {
            let own = self.window(frame);
            if let Some(last) =
                last.filter(|&it| it.track != frame.track && self.window(it).end <= own.start)
            {
                self.add(last, frame, own.start, true);
            }
            last = last.filter(|&it| self.window(it).end > own.end).or(Some(frame));
        }
    }

    /// The thread of the steps waits while the framework runs the backward pass on another.
    fn add_backward_passes(&mut self) {
        let (trace, rank) = (self.trace, self.rank);
        let forest = |track: u32| &trace.tracks()[track as usize].frames;
        let first_launch = || rank.work.iter().find_map(|it| it.launch);
        let Some(main) =
            rank.steps.first().map(|it| it.frame).or_else(first_launch).map(|it| it.track)
        else {
            return;
        };
        for &track in rank
            .tracks
            .iter()
            .filter(|&&it| it != main && trace.tracks()[it as usize].role == Role::Thread)
        {
            let (role_of, mut last_caller) = (rank.roles_on(trace, track), None);
            let roots = forest(track).ids().take_while(|it| it.row == 0);
            for operator in roots
                .filter(|&it| role_of(forest(track)[it].label()) == Some(GpuRole::BackwardOperator))
            {
                let (operator, Window { start, end }) =
                    (FrameRef::frame(track, operator), forest(track)[operator].window());
                let Some(caller) = forest(main)
                    .innermost_at(start)
                    .filter(|&it| forest(main).innermost_at(end) == Some(it))
                else {
                    continue;
                };
                let caller = FrameRef::frame(main, caller);
                if last_caller.replace(caller) != Some(caller) {
                    self.add(caller, operator, start, true);
                }
                self.add(operator, caller, end, true);
            }
        }
    }

    /// How much of the stream's work was launched before this time.
    fn launched_before(&self, stream: &Stream, time: Time) -> usize {
        stream.work.partition_point(|&it| {
            let Work { frame, launch, .. } = self.rank.work[it as usize];
            self.window(launch.unwrap_or(frame)).start < time
        })
    }

    fn last_ended(&self, stream: &Stream, time: Time) -> Option<FrameRef> {
        let ended = stream
            .work
            .partition_point(|&it| self.window(self.rank.work[it as usize].frame).end <= time);
        self.work_at(stream, ended.checked_sub(1)?)
    }

    fn work_at(&self, stream: &Stream, index: usize) -> Option<FrameRef> {
        Some(self.rank.work[*stream.work.get(index)? as usize].frame)
    }

    fn window(&self, frame: FrameRef) -> Window {
        self.trace[frame].window()
    }
}
