//! A trace's counts. `flamewalk summary --json` prints these, so no field may be renamed or
//! removed.

use serde::{Deserialize, Serialize};

use crate::frame::Outcome;
use crate::text::quantity::Unit;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub format: String,
    pub unit: Unit,
    /// `start` and `end` are the file's own absolute times, not offsets.
    pub start: i64,
    pub end: i64,
    pub tracks: u64,
    pub threads: u64,
    pub frames: FrameCounts,
    pub instants: u64,
    pub counter_samples: u64,
    pub flows: u64,
    pub decisions: Decisions,
    pub warnings: Vec<Warning>,
    /// The sample types that the profile offers, such as CPU time or bytes. The first is in use.
    pub sample_types: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrameCounts {
    pub sync: u64,
    pub r#async: u64,
    pub sampled: u64,
}

impl FrameCounts {
    pub fn total(self) -> u64 {
        self.sync + self.r#async + self.sampled
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decisions {
    pub applied: u64,
    pub declined: u64,
    pub no_match: u64,
    pub analysis: u64,
}

impl Decisions {
    pub fn add(&mut self, outcome: Outcome, count: u64) {
        *[&mut self.applied, &mut self.declined, &mut self.no_match, &mut self.analysis]
            [outcome as usize] += count;
    }

    pub fn total(self) -> u64 {
        Outcome::ALL.into_iter().map(|outcome| self.of(outcome)).sum()
    }

    pub fn of(self, outcome: Outcome) -> u64 {
        [self.applied, self.declined, self.no_match, self.analysis][outcome as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    pub kind: String,
    pub count: u64,
    /// `title`, `first` and `explanation`, combined into one text.
    pub message: String,
    /// For example, `2 frames never ended`.
    pub title: String,
    /// Where the first occurrence is.
    pub first: String,
    pub explanation: String,
}
