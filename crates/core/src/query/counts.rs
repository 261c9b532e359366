//! Counts of a trace's frames, instants, counter samples and decisions.

use crate::model::label::{Flags, Kind, Outcome, OutcomeCounts};
use crate::model::resolution::{FrameAction, Resolution};
use crate::model::trace::{Role, Trace, Track};
use crate::parallel;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceCounts {
    /// Frames on threads, their overflow lanes included.
    pub sync_frames: u64,
    pub async_frames: u64,
    pub sampled_frames: u64,
    pub instants: u64,
    pub counter_samples: u64,
    /// Whether [`Resolution::ExecutedOnly`] hides any frame other than statistics.
    pub has_attempts: bool,

    kinds: [u64; Kind::ALL.len()],
    decisions: OutcomeCounts,
}

impl TraceCounts {
    pub fn of(trace: &Trace) -> TraceCounts {
        let mut counts = TraceCounts::default();
        trace.sources().iter().for_each(|source| counts.decisions.add(source.repeats));
        for own in parallel::map(trace.tracks(), |track| TraceCounts::of_track(trace, track)) {
            counts.sync_frames += own.sync_frames;
            counts.async_frames += own.async_frames;
            counts.sampled_frames += own.sampled_frames;
            counts.instants += own.instants;
            counts.counter_samples += own.counter_samples;
            counts.has_attempts |= own.has_attempts;
            counts.kinds.iter_mut().zip(own.kinds).for_each(|(sum, more)| *sum += more);
            counts.decisions.add(own.decisions);
        }
        counts
    }

    fn of_track(trace: &Trace, track: &Track) -> TraceCounts {
        let mut counts = TraceCounts::default();
        match track.role {
            Role::Async => counts.async_frames = track.frames.len() as u64,
            Role::Sampled => counts.sampled_frames = track.frames.len() as u64,
            _ => counts.sync_frames = track.frames.len() as u64,
        }
        counts.counter_samples = track.samples.len() as u64;
        for mark in track.marks.frames() {
            counts.instants += u64::from(!trace.labels.has(mark.label, Flags::AUXILIARY));
        }
        track.frames.frames().for_each(|frame| {
            let attrs = trace.labels.attrs(frame.label);
            counts.kinds[attrs.kind as usize] += 1;
            let is_statistic = attrs.flags.contains(Flags::STATISTIC);
            counts.has_attempts |=
                !is_statistic && Resolution::ExecutedOnly.action(attrs) != FrameAction::Keep;
            counts.decisions.count(attrs);
        });
        counts
    }

    pub fn frames_of(&self, kind: Kind) -> u64 {
        self.kinds[kind as usize]
    }

    pub fn decisions(&self, outcome: Outcome) -> u64 {
        self.decisions.outcomes[outcome as usize]
    }

    /// How many of [`Self::decisions`] are statistics, which are hidden by default.
    pub fn statistics(&self, outcome: Outcome) -> u64 {
        self.decisions.statistics[outcome as usize]
    }
}
