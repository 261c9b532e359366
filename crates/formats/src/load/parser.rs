//! Detects the format from the start of the text, then feeds the text to that format's reader. Text
//! that the reader cannot consume yet is buffered.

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
    fn new(format: &'static Format, options: &ReadOptions) -> Result<ActiveReader, ReadError> {
        let mut reader = (format.new_reader)()?;
        options.sample_type.iter().for_each(|name| reader.want_sample_type(name));
        reader.expect_bytes(options.expected_bytes);
        Ok(ActiveReader { format, reader })
    }
}

pub(crate) struct StreamParser {
    pub(crate) active: Option<ActiveReader>,
    pub(crate) options: ReadOptions,
    /// The text that the reader has not consumed yet.
    rest: Vec<u8>,
    /// The reader is not called again until `rest` is this long. Retrying after every chunk would
    /// take quadratic time on a huge event.
    retry_at: usize,
    /// How many bytes the next attempt at detection looks at. Waiting for exactly this many keeps
    /// the result independent of chunk sizes.
    head_bytes: usize,
}

impl StreamParser {
    pub(crate) fn new(options: ReadOptions) -> Result<StreamParser, ReadError> {
        let active =
            options.format.map(|format| ActiveReader::new(format, &options)).transpose()?;
        Ok(StreamParser { active, options, rest: Vec::new(), retry_at: 0, head_bytes: HEAD_BYTES })
    }

    pub(crate) fn push(&mut self, text: &[u8]) -> Result<(), ReadError> {
        self.rest.extend_from_slice(text);
        while self.active.is_none() && self.rest.len() >= self.head_bytes {
            self.examine_head()?;
        }
        if self.rest.len() >= self.retry_at { self.feed() } else { Ok(()) }
    }

    /// Detects the format from the text received so far, unless the format is already known.
    pub(crate) fn detect(&mut self) -> Result<(), ReadError> {
        while self.active.is_none() {
            self.examine_head()?;
        }
        Ok(())
    }

    /// Starts a reader, or raises `head_bytes` if what identifies the format may come later.
    fn examine_head(&mut self) -> Result<(), ReadError> {
        let head = Head::new(&self.rest[..self.rest.len().min(self.head_bytes)]);
        let may_go_on = (self.head_bytes..).contains(&self.rest.len())
            && self.head_bytes < MAX_RECORD_MIB << 20;
        let (format, preamble) = match registry::best_match(&head) {
            Some((evidence, format)) => {
                (format, head.json_start.filter(|_| evidence >= Evidence::Keys))
            }
            None if may_go_on && (head.is_in_first_object || head.may_be_longer_log()) => {
                self.head_bytes *= 4;
                return Ok(());
            }
            None => (registry::guess(&head)?.ok_or_else(|| self.unrecognised())?, None),
        };
        let mut active = ActiveReader::new(format, &self.options)?;
        // Overwrite the text before the JSON with spaces, so that positions in messages
        // stay correct.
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

    /// Has the same effect as pushing `slice`, but uses `chunk` where possible. The
    /// helper that parsed `chunk` had to guess where a record starts, and a string can
    /// look like a record. So the chunk is used only if the reader, which has seen all
    /// the earlier text, stops at exactly that byte.
    pub(crate) fn push_scanned(
        &mut self,
        slice: &[u8],
        chunk: Option<ParsedChunk>,
    ) -> Result<(), ReadError> {
        let Some(chunk) = chunk else { return self.push(slice) };
        let range = chunk.range.clone();
        self.push(&slice[..range.start])?;
        let active = self.active.as_mut().filter(|_| self.rest.is_empty());
        let adopted = active.is_some_and(|active| active.reader.merge_chunk(chunk));
        self.push(&slice[if adopted { range.end } else { range.start }..])
    }

    /// Returns the reader and the text that it has not consumed.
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
        // Checking once per feed is enough: one feed cannot get from the limit to an overflow.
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
    /// If set, detection is skipped.
    pub format: Option<&'static Format>,
    /// The sample type that gives a profile's samples their weights, such as `alloc_space`.
    pub sample_type: Option<String>,
    /// The most bytes that the file may decompress to. Set it to
    /// [`Member::max_unpacked_bytes`](crate::Member::max_unpacked_bytes) for a file in a zip.
    pub max_unpacked_bytes: Option<u64>,
    /// The size of the file, or 0 if that is not known. It only helps to plan memory.
    pub expected_bytes: u64,
}
