//! The counts and warnings of a whole trace, ignoring filters.

use std::collections::BTreeSet;

use flamewalk_core::{self as core, Outcome, Role, TraceCounts, WarningKind};
use flamewalk_formats::Format;
use flamewalk_protocol::{Decisions, FrameCounts, Summary, TraceInfo, Warning, counted};

use super::Database;
use crate::convert;

/// The files of archives and folders that could not be read.
#[derive(Clone, Debug)]
pub(super) struct Skipped {
    pub(super) count: u64,
    pub(super) first: String,
    pub(super) cause: String,
}

impl Database {
    pub fn info(&self) -> TraceInfo {
        let (trace, counts) =
            (&self.trace, self.counts.get_or_init(|| TraceCounts::of(&self.trace)));
        let count = |role| trace.tracks().iter().filter(|track| track.role == role).count() as u64;
        let summary = Summary {
            format: self.format_words(|format| format.id, "+"),
            unit: self.unit(),
            start: trace.extent().start.ticks(),
            end: trace.extent().end.ticks(),
            tracks: trace.tracks().len() as u64,
            threads: count(Role::Thread).max(count(Role::Sampled)),
            frames: FrameCounts {
                sync: counts.sync_frames,
                r#async: counts.async_frames,
                sampled: counts.sampled_frames,
            },
            instants: counts.instants,
            counter_samples: counts.counter_samples,
            flows: trace.flows().len() as u64,
            decisions: by_outcome(|outcome| counts.decisions(outcome)),
            warnings: self.warnings(),
            sample_types: trace.sources()[0].sample_types.clone(),
        };
        let kinds = core::Kind::ALL.map(|kind| (convert::kind(kind), counts.frames_of(kind)));
        let [has_numbered_names, has_templates] = self.has_foldable_names();
        let ([has_functions, has_library_code], labels) =
            (self.has_functions_and_libraries(), trace.labels());
        TraceInfo {
            is_plan: self.formats.iter().all(|it| it.plan_figures.is_some())
                && counts.frames_of(core::Kind::Execute) > 0,
            has_rewrites: labels
                .iter()
                .any(|it| labels.attrs(it).flags.contains(core::Flags::REWRITES)),
            has_functions,
            has_library_code,
            summary,
            format_name: self.format_words(|format| format.name, ", "),
            files: trace.sources().len() as u64,
            kinds: kinds.into_iter().filter(|&(_, frames)| frames > 0).collect(),
            has_attempts: counts.has_attempts && !self.is_executed_only(),
            sides: self.runs.as_ref().map(|runs| runs.info.clone()).unwrap_or_default(),
            statistics: by_outcome(|outcome| counts.statistics(outcome)),
            first_view: convert::first_view(self.formats[0].first_view),
            default_label: self.default_label(),
            sampled_keys: self.sampled_keys().list(),
            has_numbered_names,
            has_templates,
            has_categories: trace.labels().categories().any(|it| !it.is_empty()),
            may_be_repeats: self.may_be_repeats(),
            gpu: self.gpu().info(),
            is_preview: self.is_preview,
        }
    }

    /// One warning for each kind, however many files have that kind.
    pub fn warnings(&self) -> Vec<Warning> {
        self.warnings_if(|_| true)
    }

    /// The warnings that say that part of the trace is missing.
    pub(crate) fn data_loss(&self) -> Vec<String> {
        let warnings = self.warnings_if(|kind| kind.is_data_loss).into_iter();
        warnings.map(|it| format!("{} ({})", it.title, it.first)).collect()
    }

    fn warnings_if(&self, is_wanted: fn(&WarningKind) -> bool) -> Vec<Warning> {
        let mut kinds: Vec<(&str, core::Warning)> = Vec::new();
        for source in self.trace.sources() {
            for later in source.warnings.iter().filter(|it| is_wanted(it.kind)) {
                match kinds.iter_mut().find(|(_, first)| first.kind == later.kind) {
                    Some((_, first)) => first.count += later.count,
                    None => kinds.push((&source.name, later.clone())),
                }
            }
        }
        let read = kinds.into_iter().map(|(file, core::Warning { kind, count, first })| {
            let place = if file.is_empty() {
                format!("at {first}")
            } else {
                format!("in {file}, at {first}")
            };
            warning(
                kind.id,
                counted(count, kind.one, kind.many),
                count,
                place,
                kind.explanation.to_owned(),
            )
        });
        let skipped = self.skipped.iter().map(|Skipped { count, first, cause }| {
            let title = counted(*count, "file was left out", "files were left out");
            warning(
                "skipped-file",
                title,
                *count,
                first.clone(),
                format!("It could not be read as a trace: {cause}."),
            )
        });
        read.chain(skipped).collect()
    }

    /// Joins the ids or names of the files' formats, without repeats.
    fn format_words(&self, word: fn(&Format) -> &'static str, separator: &str) -> String {
        let used: BTreeSet<&str> = self.formats.iter().map(|format| word(format)).collect();
        Vec::from_iter(used).join(separator)
    }
}

fn warning(kind: &str, title: String, count: u64, place: String, explanation: String) -> Warning {
    let first = if count == 1 { place } else { format!("first {place}") };
    let message = format!("{title} ({first}). {explanation}");
    Warning { kind: kind.to_owned(), count, message, title, first, explanation }
}

fn by_outcome(count: impl Fn(Outcome) -> u64) -> Decisions {
    Decisions {
        applied: count(Outcome::Applied),
        declined: count(Outcome::Declined),
        no_match: count(Outcome::NoMatch),
        analysis: count(Outcome::Analysis),
    }
}
