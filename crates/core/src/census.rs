//! How much of each thing a trace holds.

use crate::label::{Flags, Kind, Outcome};
use crate::trace::{Role, Trace};
use crate::view::{Fate, fate};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// Frames on threads, their overflow lanes included.
    pub sync_frames: u64,
    pub async_frames: u64,
    pub instants: u64,
    pub counter_samples: u64,
    /// Whether executed-only hides anything.
    pub has_attempts: bool,
    kinds: [u64; Kind::ALL.len()],
    outcomes: [u64; 4],
}

impl Census {
    pub fn of(trace: &Trace) -> Census {
        let mut census = Census::default();
        for track in trace.tracks() {
            match track.role {
                Role::Async => census.async_frames += track.frames.len() as u64,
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
                census.has_attempts |= fate(traits) != Fate::Stays;
                if let Some(outcome) = traits.outcome {
                    census.outcomes[outcome as usize] += 1;
                }
            }
        }
        census
    }

    pub fn frames_of(&self, kind: Kind) -> u64 {
        self.kinds[kind as usize]
    }

    pub fn decisions(&self, outcome: Outcome) -> u64 {
        self.outcomes[outcome as usize]
    }
}
