//! Drives one file through decompression, text decoding, detection and its format's reader.

use std::io::{self, Cursor, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flamewalk_core::{MAX_EVENTS, Place, Trace, WarningKind};
use flate2::read::MultiGzDecoder;

use crate::error::{ReadError, excerpt};
use crate::format::{FORMATS, Format, Reader};

/// One read. It fits a processor's second-level cache, and takes about a millisecond to parse.
const CHUNK: usize = 256 << 10;
/// A format must be recognised within this much text.
const HEAD: usize = 64 << 10;
/// The most text that a reader may need in one piece: one event, or one line.
pub(crate) const MAX_RECORD_MIB: usize = 256;

static CUT_ARCHIVE: WarningKind = WarningKind {
    id: "cut-archive",
    one: "gzip stream stops early",
    many: "gzip streams stop early",
    explanation: "The compressed data ends in the middle, so the trace shows only what came before. \
        The writer may have crashed, or a download or copy may have been interrupted.",
};

/// Reads a whole trace. `format` overrides detection.
pub fn read<'a>(
    source: impl Read + 'a,
    format: Option<&'static Format>,
) -> Result<(Trace, &'static Format), ReadError> {
    let mut loader = Loader::new(source, format)?;
    while loader.step()? != Step::Ended {}
    loader.finish()
}

/// Reads a trace a chunk at a time, so that the caller can show progress or stop.
pub struct Loader<'a> {
    text: Box<dyn Read + 'a>,
    compressed: bool,
    cut_short: bool,
    /// `buffer[..filled]` is the text that the reader has yet to take.
    buffer: Vec<u8>,
    filled: usize,
    /// The reader is not tried again on less text than this, or a huge event would be quadratic.
    retry_at: usize,
    bytes_decoded: u64,
    reading: Option<(&'static Format, Box<dyn Reader>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Advanced,
    /// The source answered [`ErrorKind::WouldBlock`]. Step again when it has more.
    Starved,
    /// Call [`Loader::finish`].
    Ended,
}

impl<'a> Loader<'a> {
    /// The source must be able to give its first bytes without [`ErrorKind::WouldBlock`].
    pub fn new(
        mut source: impl Read + 'a,
        format: Option<&'static Format>,
    ) -> Result<Self, ReadError> {
        let mut magic = Vec::new();
        source.by_ref().take(2).read_to_end(&mut magic)?;
        let compressed = magic == [0x1f, 0x8b];
        let source = Cursor::new(magic).chain(source);
        let bytes: Box<dyn Read> =
            if compressed { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Loader {
            text: Box::new(text),
            compressed,
            cut_short: false,
            buffer: Vec::new(),
            filled: 0,
            retry_at: 0,
            bytes_decoded: 0,
            reading: format.map(start),
        })
    }

    pub fn step(&mut self) -> Result<Step, ReadError> {
        if self.buffer.len() < self.filled + CHUNK {
            self.buffer.resize(self.filled + CHUNK, 0);
        }
        let count = match self.text.read(&mut self.buffer[self.filled..][..CHUNK]) {
            Ok(0) => return Ok(Step::Ended),
            Ok(count) => count,
            Err(error) => return self.interpret(error),
        };
        self.filled += count;
        self.bytes_decoded += count as u64;
        if self.reading.is_none() {
            let head = &self.buffer[..self.filled.min(HEAD)];
            self.reading =
                FORMATS.iter().copied().find(|format| (format.recognises)(head)).map(start);
            if self.reading.is_none() && self.filled >= HEAD {
                return Err(self.unrecognised());
            }
        }
        if self.filled >= self.retry_at {
            self.feed()?;
        }
        Ok(Step::Advanced)
    }

    pub fn finish(mut self) -> Result<(Trace, &'static Format), ReadError> {
        self.feed()?;
        let Some((format, mut reader)) = self.reading else { return Err(self.unrecognised()) };
        if self.cut_short {
            let place = Place::Byte { line: reader.line(), offset: self.bytes_decoded };
            reader.builder().warn(&CUT_ARCHIVE, || place);
        }
        Ok((reader.finish(&self.buffer[..self.filled])?, format))
    }

    fn feed(&mut self) -> Result<(), ReadError> {
        let Some((_, reader)) = &mut self.reading else { return Ok(()) };
        let taken = reader.feed(&self.buffer[..self.filled])?;
        self.buffer.copy_within(taken..self.filled, 0);
        self.filled -= taken;
        let limit = MAX_RECORD_MIB << 20;
        self.retry_at = if self.filled < HEAD { 0 } else { (2 * self.filled).min(limit) };
        if self.filled >= limit {
            return Err(ReadError::RecordTooLarge { line: reader.line() });
        }
        // One feed adds fewer events than there is room for between the limit and overflow.
        if reader.builder().event_count() > MAX_EVENTS {
            return Err(ReadError::TooManyEvents { line: reader.line() });
        }
        Ok(())
    }

    fn interpret(&mut self, error: io::Error) -> Result<Step, ReadError> {
        match error.kind() {
            ErrorKind::WouldBlock => Ok(Step::Starved),
            ErrorKind::Interrupted => Ok(Step::Advanced),
            ErrorKind::UnexpectedEof if self.compressed && self.reading.is_some() => {
                self.cut_short = true;
                Ok(Step::Ended)
            }
            ErrorKind::UnexpectedEof | ErrorKind::InvalidInput | ErrorKind::InvalidData
                if self.compressed =>
            {
                Err(ReadError::DamagedArchive {
                    offset: self.bytes_decoded,
                    cause: error.to_string(),
                })
            }
            _ => Err(error.into()),
        }
    }

    fn unrecognised(&self) -> ReadError {
        let mut lines = (1..).zip(self.buffer[..self.filled].split(|&byte| byte == b'\n'));
        match lines.find(|(_, text)| !text.trim_ascii().is_empty()) {
            Some((line, text)) => {
                ReadError::UnknownFormat { line, found: excerpt(text.trim_ascii()) }
            }
            None => ReadError::Empty,
        }
    }
}

fn start(format: &'static Format) -> (&'static Format, Box<dyn Reader>) {
    (format, (format.new_reader)())
}
