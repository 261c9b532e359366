//! Two runs as one trace.

use std::sync::Arc;

use flamewalk_core::coop::block_on;
use flamewalk_core::{FilteredTrace, MAX_EVENTS, Resolution, ResolvedScope, Trace, pair_tracks};
use flamewalk_formats::Format;
use flamewalk_protocol::{TraceInfo, Unit};

use super::Database;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompareError {
    #[error("the runs {before} and {after} cannot be compared. Choose two of one producer")]
    Unlike { before: String, after: String },
    #[error("the two runs are over the limit of {MAX_EVENTS} events. Compare a piece of each")]
    TooManyEvents,
    #[error(
        "{0} is not in this trace, so it cannot be compared. Open the files that the link was made for"
    )]
    NoSuchPart(String),
}

/// What is known of the two runs that a trace is made of.
#[derive(Clone)]
pub(crate) struct RunPair {
    pub(crate) names: [String; 2],
    pub(crate) info: Vec<TraceInfo>,
    /// The pairs of tracks that are compared, as `[before, after]`.
    pub(crate) partners: Vec<[u32; 2]>,
    /// Only one run was recorded with attempts, so attempts are hidden.
    pub(crate) is_executed_only: bool,
    /// The second run was not recorded with attempts.
    pub(crate) after_lacks_attempts: bool,
}

/// What two runs must have in common to be compared.
pub(crate) struct Producer {
    run_name: String,
    formats: Vec<&'static Format>,
    pub(crate) unit: Unit,
    /// What a profile counts, if its unit is ambiguous: cache misses and page faults are both events.
    measure: Option<String>,
}

impl Producer {
    pub(crate) fn check_against(&self, later: &Producer) -> Result<(), CompareError> {
        let is_related = |one: &&Format| later.formats.iter().any(|it| it.is_related_to(one));
        let is_same_measure =
            self.measure.as_ref().zip(later.measure.as_ref()).is_none_or(|(a, b)| a == b);
        if self.unit == later.unit && is_same_measure && self.formats.iter().any(is_related) {
            return Ok(());
        }
        let [before, after] = [self, later].map(|Producer { run_name, formats, unit, measure }| {
            format!(
                "{run_name} ({}, counting {})",
                formats[0].name,
                measure.as_deref().unwrap_or(unit.noun())
            )
        });
        Err(CompareError::Unlike { before, after })
    }
}

impl Database {
    /// Puts two runs side by side, each with its name, so that every view works on either.
    pub fn beside(runs: [(String, Database); 2]) -> Result<Database, CompareError> {
        let [(_, before), (_, after)] = &runs;
        before.producer(&runs[0].0).check_against(&after.producer(&runs[1].0))?;
        if before.trace.event_count() > MAX_EVENTS.saturating_sub(after.trace.event_count()) {
            return Err(CompareError::TooManyEvents);
        }
        let lacks_attempts = |run: &Database| {
            run.trace.sources().iter().any(|it| it.resolution == Some(Resolution::ExecutedOnly))
        };
        let info = vec![before.info(), after.info()];
        let is_executed_only = lacks_attempts(before) && info[1].has_attempts
            || lacks_attempts(after) && info[0].has_attempts;
        let after_lacks_attempts = lacks_attempts(after);
        let memory = after.memory;
        let names = runs.each_ref().map(|(name, _)| name.clone());
        let (mut formats, mut skipped) = (Vec::new(), None);
        let trace = Trace::beside(runs.map(|(name, run)| {
            formats.extend(run.formats);
            skipped = skipped.take().or(run.skipped);
            (name, Arc::unwrap_or_clone(run.trace))
        }));
        let mut database = Database { skipped, memory, ..Database::new(trace, formats) };
        let partners = pair_tracks(&database.unfiltered());
        database.runs =
            Some(RunPair { names, info, partners, is_executed_only, after_lacks_attempts });
        Ok(database)
    }

    pub(crate) fn producer(&self, run_name: &str) -> Producer {
        let sample_type = self.trace.sources().first().and_then(|it| it.sample_types.first());
        let measure = sample_type.filter(|_| matches!(self.unit(), Unit::Events | Unit::Bytes));
        Producer {
            run_name: run_name.to_owned(),
            formats: self.formats.clone(),
            unit: self.unit(),
            measure: measure.cloned(),
        }
    }

    pub(crate) fn unfiltered(&self) -> ResolvedScope {
        ResolvedScope::whole(Arc::new(block_on(FilteredTrace::new(
            self.trace.clone(),
            Resolution::WithStatistics,
        ))))
    }

    /// What a reader of the comparison must know about how it was made.
    pub(crate) fn comparison_notes(&self) -> Vec<String> {
        const NOTE: &str =
            "Only one run was recorded with attempts, so both are compared at executed-only";
        self.is_executed_only().then(|| NOTE.to_owned()).into_iter().collect()
    }

    pub(crate) fn is_executed_only(&self) -> bool {
        self.runs.as_ref().is_some_and(|runs| runs.is_executed_only)
    }
}
