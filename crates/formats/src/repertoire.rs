//! The table of formats, and which of them a program reads.

use std::cmp::Reverse;
use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::format::Format;
use crate::head::{Evidence, Head};
use crate::{
    ReadError, firefox, folded, foreign, jay, llvm, megengine, perf_script, perfetto, plans, pprof,
    spans, speedscope, trace_event, v8, vize, vortex, zstd,
};

/// Of two with equal evidence, the earlier reads the file.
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
    &perf_script::FORMAT,
    &folded::FORMAT,
];

/// One producer can write any of the formats in such a group.
const RELATED: [&[&str]; 3] = [
    &["trace-event", "megengine", "perfetto"],
    &["otlp", "jaeger"],
    &["folded", "speedscope", "pprof"],
];

impl Format {
    /// Whether two files of these formats can be runs of one producer.
    pub fn is_related_to(&self, other: &Format) -> bool {
        self.id == other.id
            || RELATED.iter().any(|group| group.contains(&self.id) && group.contains(&other.id))
    }
}

type Decode = for<'a> fn(Box<dyn Read + 'a>) -> Box<dyn Read + 'a>;

/// The linker leaves out the readers that a program's repertoire lacks.
#[derive(Debug)]
pub struct Repertoire {
    /// If not, a file that it does not recognise may still be one that flamewalk reads.
    pub is_whole: bool,
    formats: &'static [&'static Format],
    /// For text that no format is sure of.
    guess: fn(&Head) -> Result<Option<&'static Format>, ReadError>,
    pub(crate) unpack_zstd: Option<Decode>,
    pub(crate) decode: Decode,
}

impl Repertoire {
    pub const WHOLE: &Repertoire = &Repertoire {
        is_whole: true,
        formats: FORMATS,
        guess: |head| match foreign::recognise(head) {
            Some(error) => Err(error),
            None if folded::may_be(head.bytes) => Ok(Some(&folded::FORMAT)),
            // Its reader says best what is wrong with JSON that is no trace.
            None => Ok(trace_event::may_start(head.bytes).then_some(&trace_event::FORMAT)),
        },
        unpack_zstd: Some(|bytes| Box::new(zstd::Decoder::new(bytes))),
        decode: |bytes| {
            Box::new(
                DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes),
            )
        },
    };

    /// Trace Event JSON in bare UTF-8, for a small download. It is the start of the whole table, so
    /// it reads a file just as that would, or not at all.
    pub const COMMON: &Repertoire = &Repertoire {
        is_whole: false,
        formats: &[&megengine::FORMAT, &trace_event::FORMAT],
        guess: |_| Ok(None),
        unpack_zstd: None,
        decode: |bytes| bytes,
    };

    pub fn find(&self, id: &str) -> Option<&'static Format> {
        self.formats.iter().copied().find(|format| format.id == id)
    }

    /// The format with the greatest evidence.
    pub(crate) fn best_match(&self, head: &Head) -> Option<(Evidence, &'static Format)> {
        let matches =
            self.formats.iter().filter_map(|&format| Some(((format.detect)(head)?, format)));
        matches.min_by_key(|&(evidence, _)| Reverse(evidence))
    }

    pub(crate) fn guess(&self, head: &Head) -> Result<Option<&'static Format>, ReadError> {
        (self.guess)(head)
    }

    pub(crate) fn names(&self) -> String {
        self.formats.iter().map(|format| format.name).collect::<Vec<_>>().join(", ")
    }
}
