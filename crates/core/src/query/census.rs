//! How much of each thing a trace holds.

use crate::model::label::{Flags, Kind, Outcome, Tally};
use crate::model::resolution::{Fate, Resolution};
use crate::model::trace::{Role, Trace};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// Frames on threads, their overflow lanes included.
    pub sync_frames: u64,
    pub async_frames: u64,
    pub sampled_frames: u64,
    pub instants: u64,
    pub counter_samples: u64,
    /// Whether executed-only hides anything.
    pub has_attempts: bool,

    kinds: [u64; Kind::ALL.len()],
    decisions: Tally,
}

impl Census {
    pub fn of(trace: &Trace) -> Census {
        let mut census = Census::default();
        for Tally { outcomes, statistics } in trace.sources().iter().map(|source| source.repeats) {
            census.decisions.outcomes.iter_mut().zip(outcomes).for_each(|(sum, more)| *sum += more);
            census
                .decisions
                .statistics
                .iter_mut()
                .zip(statistics)
                .for_each(|(sum, more)| *sum += more);
        }
        for track in trace.tracks() {
            match track.role {
                Role::Async => census.async_frames += track.frames.len() as u64,
                Role::Sampled => census.sampled_frames += track.frames.len() as u64,
                _ => census.sync_frames += track.frames.len() as u64,
            }
            census.counter_samples += track.samples.len() as u64;
            for mark in track.marks.frames() {
                let auxiliary = trace.labels.traits(mark.label).flags.contains(Flags::AUXILIARY);
                census.instants += u64::from(!auxiliary);
            }
            for frame in track.frames.frames() {
                let traits = trace.labels.traits(frame.label);
                census.kinds[traits.kind as usize] += 1;
                let is_statistic = traits.flags.contains(Flags::STATISTIC);
                census.has_attempts |=
                    !is_statistic && Resolution::ExecutedOnly.fate(traits) != Fate::Stays;
                census.decisions.count(traits);
            }
        }
        census
    }

    pub fn frames_of(&self, kind: Kind) -> u64 {
        self.kinds[kind as usize]
    }

    pub fn decisions(&self, outcome: Outcome) -> u64 {
        self.decisions.outcomes[outcome as usize]
    }

    /// Those of [`Self::decisions`] that are hidden until asked for.
    pub fn statistics(&self, outcome: Outcome) -> u64 {
        self.decisions.statistics[outcome as usize]
    }
}
