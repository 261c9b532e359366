//! The table of formats, and how a file is matched to one of them.

use std::cmp::Reverse;

use super::unsupported;
use crate::api::error::ReadError;
use crate::api::format::Format;
use crate::api::head::{Evidence, Head, starts_as_json};
use crate::read::compilers::{gcc, ir_dump, llvm, log};
use crate::read::{
    firefox, folded, jay, megengine, ninja, perf_script, perfetto, plans, pprof, spans, speedscope,
    trace_event, v8, vize, vortex,
};

/// Every format that can be read. If two have equal evidence for a file, the earlier one wins.
pub static FORMATS: &[&Format] = &[
    &megengine::FORMAT,
    &trace_event::FORMAT,
    &vize::FORMAT,
    &llvm::FORMAT,
    &jay::FORMAT,
    &vortex::FORMAT,
    &perfetto::FORMAT,
    &pprof::FORMAT,
    &speedscope::FORMAT,
    &firefox::FORMAT,
    &v8::FORMAT,
    &spans::otlp::FORMAT,
    &spans::jaeger::FORMAT,
    &plans::postgres::FORMAT,
    &plans::datafusion::FORMAT,
    &plans::duckdb::FORMAT,
    &gcc::FORMAT,
    &ir_dump::FORMAT,
    &log::FORMAT,
    &ninja::FORMAT,
    &perf_script::FORMAT,
    &folded::FORMAT,
];

/// Groups of formats. A single producer may write any of the formats in a group.
const RELATED: [&[&str]; 3] = [
    &["trace-event", "megengine", "perfetto"],
    &["otlp", "jaeger"],
    &["folded", "speedscope", "pprof"],
];

impl Format {
    /// The format with this id.
    pub fn find(id: &str) -> Option<&'static Format> {
        FORMATS.iter().copied().find(|format| format.id == id)
    }

    /// Whether files in these two formats could come from the same producer.
    pub fn is_related_to(&self, other: &Format) -> bool {
        self.id == other.id
            || RELATED.iter().any(|group| group.contains(&self.id) && group.contains(&other.id))
    }
}

/// The format with the strongest evidence.
pub(crate) fn best_match(head: &Head) -> Option<(Evidence, &'static Format)> {
    let matches = FORMATS.iter().filter_map(|&format| Some(((format.detect)(head)?, format)));
    matches.min_by_key(|&(evidence, _)| Reverse(evidence))
}

/// The fallback when no format has evidence. Fails if the file is of a known but unsupported kind.
pub(crate) fn guess(head: &Head) -> Result<Option<&'static Format>, ReadError> {
    match unsupported::recognise(head) {
        Some(error) => Err(error),
        None if folded::may_be(head.bytes) => Ok(Some(&folded::FORMAT)),
        // The Trace Event reader gives the best error for JSON that is not a trace.
        None => Ok(starts_as_json(head.bytes).then_some(&trace_event::FORMAT)),
    }
}

pub(crate) fn names() -> String {
    FORMATS.iter().map(|format| format.name).collect::<Vec<_>>().join(", ")
}
