//! What a trace holds, whatever is filtered.

use flamewalk_core::{self as core, Census, Outcome, Role};
use flamewalk_protocol::{Decisions, FrameCounts, Opened, Summary, Warning, counted};

use crate::{Engine, vocabulary};

impl Engine {
    pub fn opened(&self) -> Opened {
        let (trace, census) = (self.trace(), Census::of(self.trace()));
        let summary = Summary {
            format: self.format.id.to_owned(),
            unit: self.unit(),
            start: trace.extent().start.ticks(),
            end: trace.extent().end.ticks(),
            tracks: trace.tracks().len() as u64,
            threads: trace.tracks().iter().filter(|track| track.role == Role::Thread).count()
                as u64,
            frames: FrameCounts {
                sync: census.sync_frames,
                r#async: census.async_frames,
                sampled: 0,
            },
            instants: census.instants,
            counter_samples: census.counter_samples,
            flows: trace.flows().len() as u64,
            decisions: Decisions {
                applied: census.decisions(Outcome::Applied),
                declined: census.decisions(Outcome::Declined),
                no_match: census.decisions(Outcome::NoMatch),
                analysis: census.decisions(Outcome::Analysis),
            },
            warnings: self.warnings(),
        };
        let kinds = core::Kind::ALL.map(|kind| (vocabulary::kind(kind), census.frames_of(kind)));
        Opened {
            summary,
            format_name: self.format.name.to_owned(),
            kinds: kinds.into_iter().filter(|&(_, frames)| frames > 0).collect(),
            has_attempts: census.has_attempts,
            is_preview: self.is_preview,
        }
    }

    pub fn unit(&self) -> flamewalk_protocol::Unit {
        vocabulary::unit(self.trace().unit())
    }

    pub fn warnings(&self) -> Vec<Warning> {
        self.trace().warnings().iter().map(warning).collect()
    }
}

fn warning(core::Warning { kind, count, first }: &core::Warning) -> Warning {
    let title = counted(*count, kind.one, kind.many);
    let first = format!("{} {first}", if *count == 1 { "at" } else { "first at" });
    Warning {
        kind: kind.id.to_owned(),
        count: *count,
        message: format!("{title} ({first}). {}", kind.explanation),
        title,
        first,
        explanation: kind.explanation.to_owned(),
    }
}
