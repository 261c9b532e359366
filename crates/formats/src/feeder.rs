//! Tells the format from the first text, then feeds its reader and keeps what that cannot take yet.

use flamewalk_core::MAX_EVENTS;

use crate::Wishes;
use crate::crew::Piece;
use crate::error::{ReadError, excerpt};
use crate::format::{Format, Reader};
use crate::repertoire::Repertoire;

/// A format is told from this much text, so that the size of the chunks has no say in it.
const HEAD: usize = 64 << 10;
/// The most text that a reader may need in one piece: one event, or one line.
pub(crate) const MAX_RECORD_MIB: usize = 256;

pub(crate) struct Reading {
    pub(crate) format: &'static Format,
    pub(crate) reader: Box<dyn Reader>,
}

impl Reading {
    fn new(format: &'static Format, sample_type: Option<&str>) -> Reading {
        let mut reader = (format.new_reader)();
        sample_type.into_iter().for_each(|name| reader.want_sample_type(name));
        Reading { format, reader }
    }
}

pub(crate) struct Feeder {
    repertoire: &'static Repertoire,
    pub(crate) reading: Option<Reading>,
    pub(crate) sample_type: Option<String>,
    /// The text that the reader has yet to take.
    rest: Vec<u8>,
    /// The reader is not tried again on less text than this, or a huge event would be quadratic.
    retry_at: usize,
}

impl Feeder {
    pub(crate) fn new(
        repertoire: &'static Repertoire,
        Wishes { format, sample_type, .. }: Wishes,
    ) -> Feeder {
        let reading = format.map(|format| Reading::new(format, sample_type.as_deref()));
        Feeder { repertoire, reading, sample_type, rest: Vec::new(), retry_at: 0 }
    }

    pub(crate) fn push(&mut self, text: &[u8]) -> Result<(), ReadError> {
        self.rest.extend_from_slice(text);
        if self.rest.len() >= HEAD {
            self.detect()?;
        }
        if self.rest.len() >= self.retry_at { self.feed() } else { Ok(()) }
    }

    /// Settles the format on the text that has come, unless it is known.
    pub(crate) fn detect(&mut self) -> Result<&mut Reading, ReadError> {
        let reading = match self.reading.take() {
            Some(reading) => reading,
            None => {
                let format = self.repertoire.detect(&self.rest[..self.rest.len().min(HEAD)])?;
                Reading::new(
                    format.ok_or_else(|| self.unrecognised())?,
                    self.sample_type.as_deref(),
                )
            }
        };
        Ok(self.reading.insert(reading))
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
        self.detect()?;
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
        if !self.repertoire.is_whole {
            return ReadError::Unfamiliar;
        }
        let mut lines = (1..).zip(self.rest.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii));
        let known = self.repertoire.names();
        match lines.find(|(_, text)| !text.is_empty()) {
            Some(_) if self.rest[..self.rest.len().min(HEAD)].contains(&0) => {
                ReadError::Binary { known }
            }
            Some((line, text)) => ReadError::UnknownFormat { line, found: excerpt(text), known },
            None => ReadError::Empty,
        }
    }
}
