//! Why a file could not be opened: the cause, the place, and what to try.

use std::io;

use flamewalk_core::{MAX_EVENTS, Place};

use super::limits::{MAX_EXPANSION, MAX_RECORD_MIB};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    #[error(
        "the part of the viewer that reads this format did not load ({cause}). Check your connection, and reload the page"
    )]
    NoReader { cause: String },
    #[error("{0}")]
    Io(#[from] io::Error),

    #[error(
        "the compressed data is damaged after {offset} bytes of content ({cause}). \
         Copy or download the file again"
    )]
    DamagedArchive { offset: u64, cause: String },

    #[error(
        "the compressed data expands by more than the limit of {MAX_EXPANSION} times, which no real trace does. \
         If you trust it, unpack it yourself and open the result"
    )]
    ExpandsTooMuch,

    #[error("the zip archive is damaged or cut short ({0}). Copy or download it again")]
    DamagedZip(String),

    #[error(
        "it was zipped with {0}, which flamewalk does not read. Unpack it, and open the result"
    )]
    UnsupportedZip(String),

    #[error(
        "the file is empty. Check that the program that wrote it finished and flushed its output. \
         Vortex and LLVM write nothing when they have nothing to report. In the viewer, open the other run and compare this one with it. \
         On the command line, add `--format vortex` or `--format llvm`"
    )]
    Empty,

    #[error(
        "line {line} starts with {found:?}, which is no format that flamewalk knows. \
         It reads {known}: plain, or packed with gzip, zstd or zip"
    )]
    UnknownFormat { line: u64, found: String, known: String },

    #[error(
        "the file is binary, or UTF-16 with no byte order mark. flamewalk reads {known}: plain, or packed with gzip, zstd or zip; \
         unpack any other archive first"
    )]
    Binary { known: String },

    #[error("this is {kind}, which flamewalk does not read. {advice}")]
    Unsupported { kind: &'static str, advice: &'static str },
    #[error("the file has no sample type {wanted:?}. It has {}", if offered.is_empty() { "none to choose from" } else { offered })]
    NoSuchSampleType { wanted: String, offered: String },
    #[error("the samples make over {0} frames, which is the limit. Record fewer of them")]
    TooManyFrames(u64),

    #[error("{place}: {problem}. {advice}")]
    Malformed { place: Place, problem: String, advice: &'static str },

    #[error(
        "line {line}: one event or line is over the limit of {MAX_RECORD_MIB} MiB. \
         Look there for a string or bracket that is never closed"
    )]
    RecordTooLarge { line: u64 },

    #[error(
        "the file is over the limit of {mib} MiB for its format, once unpacked. Record a smaller run"
    )]
    FileTooLarge { mib: usize },

    #[error(
        "line {line}: the trace is over the limit of {MAX_EVENTS} events. Record a shorter one"
    )]
    TooManyEvents { line: u64 },
}

impl From<rawzip::Error> for ReadError {
    fn from(error: rawzip::Error) -> ReadError {
        ReadError::DamagedZip(error.to_string())
    }
}

/// The most text that [`excerpt`] looks at.
pub(crate) const EXCERPT_BYTES: usize = 160;

/// The first few characters of the first line of `text`, to quote in a message.
pub(crate) fn excerpt(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(&text[..text.len().min(EXCERPT_BYTES)]);
    text.lines().next().unwrap_or_default().chars().take(EXCERPT_BYTES / 4).collect()
}
