//! The table of formats, and which of them a program reads.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::format::Format;
use crate::{jay, llvm, megengine, trace_event, vize, vortex};

/// In the order in which they are tried.
pub static FORMATS: &[&Format] = &[
    &megengine::FORMAT,
    &trace_event::FORMAT,
    &vize::FORMAT,
    &llvm::FORMAT,
    &jay::FORMAT,
    &vortex::FORMAT,
];

type Decode = for<'a> fn(Box<dyn Read + 'a>) -> Box<dyn Read + 'a>;

/// The linker leaves out the readers that a program's repertoire lacks.
#[derive(Debug)]
pub struct Repertoire {
    /// If not, a file that it does not recognise may still be one that flamewalk reads.
    pub is_whole: bool,
    formats: &'static [&'static Format],
    /// For text that no format is sure of.
    guess: fn(head: &[u8]) -> Option<&'static Format>,
    pub(crate) decode: Decode,
}

impl Repertoire {
    pub const WHOLE: &Repertoire = &Repertoire {
        is_whole: true,
        formats: FORMATS,
        // `traceEvents` may come after megabytes of other keys.
        guess: |head| trace_event::may_start(head).then_some(&trace_event::FORMAT),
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
        guess: |_| None,
        decode: |bytes| bytes,
    };

    pub fn find(&self, id: &str) -> Option<&'static Format> {
        self.formats.iter().copied().find(|format| format.id == id)
    }

    pub(crate) fn detect(&self, head: &[u8]) -> Option<&'static Format> {
        let sure = self.formats.iter().copied().find(|format| (format.recognises)(head));
        sure.or_else(|| (self.guess)(head))
    }

    pub(crate) fn names(&self) -> String {
        self.formats.iter().map(|format| format.name).collect::<Vec<_>>().join(", ")
    }
}
