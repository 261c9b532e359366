//! Tells the format from the first text, then feeds its reader and keeps what that cannot take yet.

use flamewalk_core::{MAX_EVENTS, Place};

use super::registry;
use crate::api::chunk::ParsedChunk;
use crate::api::error::{ReadError, excerpt};
use crate::api::format::{Format, Reader};
use crate::api::head::{Evidence, HEAD_BYTES, Head};
use crate::api::limits::MAX_RECORD_MIB;
use crate::common::warnings::OTHER_OUTPUT;

pub(crate) struct ActiveReader {
    pub(crate) format: &'static Format,
    pub(crate) reader: Box<dyn Reader>,
}

impl ActiveReader {
    fn new(format: &'static Format, sample_type: Option<&str>) -> ActiveReader {
        let mut reader = (format.new_reader)();
        sample_type.into_iter().for_each(|name| reader.want_sample_type(name));
        ActiveReader { format, reader }
    }
}

pub(crate) struct StreamParser {
    pub(crate) active: Option<ActiveReader>,
    pub(crate) sample_type: Option<String>,
    /// The text that the reader has yet to take.
    rest: Vec<u8>,
    /// The reader is not tried again on less text than this, or a huge event would be quadratic.
    retry_at: usize,
    /// How much text the format is next told from, so that the size of the chunks has no say in it.
    head_bytes: usize,
}

impl StreamParser {
    pub(crate) fn new(ReadOptions { format, sample_type, .. }: ReadOptions) -> StreamParser {
        let active = format.map(|format| ActiveReader::new(format, sample_type.as_deref()));
        StreamParser { active, sample_type, rest: Vec::new(), retry_at: 0, head_bytes: HEAD_BYTES }
    }

    pub(crate) fn push(&mut self, text: &[u8]) -> Result<(), ReadError> {
        self.rest.extend_from_slice(text);
        while self.active.is_none() && self.rest.len() >= self.head_bytes {
            self.examine_head()?;
        }
        if self.rest.len() >= self.retry_at { self.feed() } else { Ok(()) }
    }

    /// Settles the format on the text that has come, unless it is known.
    pub(crate) fn detect(&mut self) -> Result<(), ReadError> {
        while self.active.is_none() {
            self.examine_head()?;
        }
        Ok(())
    }

    /// Starts a reader or, if the keys that tell the format may come later, asks for a longer head.
    fn examine_head(&mut self) -> Result<(), ReadError> {
        let head = Head::new(&self.rest[..self.rest.len().min(self.head_bytes)]);
        let may_go_on = (self.head_bytes..).contains(&self.rest.len())
            && self.head_bytes < MAX_RECORD_MIB << 20;
        let (format, preamble) = match registry::best_match(&head) {
            Some((evidence, format)) => {
                (format, head.json_start.filter(|_| evidence >= Evidence::Keys))
            }
            None if head.is_in_first_object && may_go_on => {
                self.head_bytes *= 4;
                return Ok(());
            }
            None => (registry::guess(&head)?.ok_or_else(|| self.unrecognised())?, None),
        };
        let mut active = ActiveReader::new(format, self.sample_type.as_deref());
        // Blanks keep the places that messages name.
        for (number, line) in
            (1..).zip(self.rest[..preamble.unwrap_or(0)].split_mut(|&it| it == b'\n'))
        {
            if !line.trim_ascii().is_empty() {
                active.reader.builder().warn(&OTHER_OUTPUT, || Place::Line(number));
                line.fill(b' ');
            }
        }
        self.active = Some(active);
        Ok(())
    }

    /// The same as pushing `slice`. Whoever read `chunk` had to guess where a record starts, and
    /// may have been fooled by a string that looks like one. So it counts only if the reader,
    /// which has seen all that came before, stops at that very byte.
    pub(crate) fn push_scanned(
        &mut self,
        slice: &[u8],
        chunk: Option<ParsedChunk>,
    ) -> Result<(), ReadError> {
        let Some(chunk) = chunk else { return self.push(slice) };
        let range = chunk.range.clone();
        self.push(&slice[..range.start])?;
        let active = self.active.as_mut().filter(|_| self.rest.is_empty());
        let adopted = active.is_some_and(|active| active.reader.adopt(chunk));
        self.push(&slice[if adopted { range.end } else { range.start }..])
    }

    /// With the text that the reader has left.
    pub(crate) fn finish(mut self) -> Result<(ActiveReader, Vec<u8>), ReadError> {
        self.detect()?;
        self.feed()?;
        match self.active {
            Some(active) => Ok((active, self.rest)),
            None => Err(self.unrecognised()),
        }
    }

    fn feed(&mut self) -> Result<(), ReadError> {
        let Some(ActiveReader { reader, .. }) = &mut self.active else { return Ok(()) };
        let taken = reader.feed(&self.rest)?;
        self.rest.drain(..taken);
        let (left, limit) = (self.rest.len(), MAX_RECORD_MIB << 20);
        self.retry_at = if left < HEAD_BYTES { 0 } else { (2 * left).min(limit) };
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
        let known = registry::names();
        match lines.find(|(_, text)| !text.is_empty()) {
            Some(_) if self.rest[..self.rest.len().min(HEAD_BYTES)].contains(&0) => {
                ReadError::Binary { known }
            }
            Some((line, text)) => ReadError::UnknownFormat { line, found: excerpt(text), known },
            None => ReadError::Empty,
        }
    }
}

/// How a file is to be read.
#[derive(Clone, Default)]
pub struct ReadOptions {
    /// Overrides detection.
    pub format: Option<&'static Format>,
    /// What a profile's samples are to be weighed by.
    pub sample_type: Option<String>,
    /// For a file in a zip, its [`Member::room`](crate::Member::room).
    pub room: Option<u64>,
}
