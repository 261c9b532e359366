//! Tells the format from the first text, then feeds its reader and keeps what that cannot take yet.

use flamewalk_core::MAX_EVENTS;

use crate::crew::Piece;
use crate::error::{ReadError, excerpt};
use crate::format::{FORMATS, Format, Reader};

/// A format must be recognised within this much text.
const HEAD: usize = 64 << 10;
/// The most text that a reader may need in one piece: one event, or one line.
pub(crate) const MAX_RECORD_MIB: usize = 256;

pub(crate) struct Reading {
    pub(crate) format: &'static Format,
    pub(crate) reader: Box<dyn Reader>,
}

impl Reading {
    fn new(format: &'static Format) -> Reading {
        Reading { format, reader: (format.new_reader)() }
    }
}

pub(crate) struct Feeder {
    pub(crate) reading: Option<Reading>,
    /// The text that the reader has yet to take.
    rest: Vec<u8>,
    /// The reader is not tried again on less text than this, or a huge event would be quadratic.
    retry_at: usize,
}

impl Feeder {
    pub(crate) fn new(format: Option<&'static Format>) -> Feeder {
        Feeder { reading: format.map(Reading::new), rest: Vec::new(), retry_at: 0 }
    }

    pub(crate) fn push(&mut self, text: &[u8]) -> Result<(), ReadError> {
        self.rest.extend_from_slice(text);
        if self.reading.is_none() {
            let head = &self.rest[..self.rest.len().min(HEAD)];
            self.reading =
                FORMATS.iter().copied().find(|format| (format.recognises)(head)).map(Reading::new);
            if self.reading.is_none() && self.rest.len() >= HEAD {
                return Err(self.unrecognised());
            }
        }
        if self.rest.len() >= self.retry_at { self.feed() } else { Ok(()) }
    }

    /// The same as pushing `slice`. Whoever read `piece` had to guess where a record starts, and
    /// may have been fooled by a string that looks like one. So it counts only if the reader,
    /// which has seen all that came before, stops at that very byte.
    pub(crate) fn push_scanned(
        &mut self,
        slice: &[u8],
        piece: Option<Piece>,
    ) -> Result<(), ReadError> {
        let Some(piece) = piece else { return self.push(slice) };
        let range = piece.range.clone();
        self.push(&slice[..range.start])?;
        let reading = self.reading.as_mut().filter(|_| self.rest.is_empty());
        let adopted = reading.is_some_and(|reading| reading.reader.adopt(piece));
        self.push(&slice[if adopted { range.end } else { range.start }..])
    }

    /// With the text that the reader has left.
    pub(crate) fn finish(mut self) -> Result<(Reading, Vec<u8>), ReadError> {
        self.feed()?;
        match self.reading {
            Some(reading) => Ok((reading, self.rest)),
            None => Err(self.unrecognised()),
        }
    }

    fn feed(&mut self) -> Result<(), ReadError> {
        let Some(Reading { reader, .. }) = &mut self.reading else { return Ok(()) };
        let taken = reader.feed(&self.rest)?;
        self.rest.drain(..taken);
        let (left, limit) = (self.rest.len(), MAX_RECORD_MIB << 20);
        self.retry_at = if left < HEAD { 0 } else { (2 * left).min(limit) };
        if left >= limit {
            return Err(ReadError::RecordTooLarge { line: reader.line() });
        }
        // One feed adds fewer events than there is room for between the limit and overflow.
        if reader.builder().event_count() > MAX_EVENTS {
            return Err(ReadError::TooManyEvents { line: reader.line() });
        }
        Ok(())
    }

    fn unrecognised(&self) -> ReadError {
        let mut lines = (1..).zip(self.rest.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii));
        match lines.find(|(_, text)| !text.is_empty()) {
            Some(_) if self.rest[..self.rest.len().min(HEAD)].contains(&0) => ReadError::Binary,
            Some((line, text)) => ReadError::UnknownFormat { line, found: excerpt(text) },
            None => ReadError::Empty,
        }
    }
}
