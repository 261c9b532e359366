//! Loads one file into a trace a step at a time, with a parser pool to share the parsing.

use std::io::Read;

use flamewalk_core::{Place, Trace};

use super::parser::{ActiveReader, ReadOptions, StreamParser};
use super::pool::{ParserPool, Threads};
use crate::api::error::ReadError;
use crate::api::format::Format;
use crate::io::decoding::{DecodedStream, ReadStatus};

/// The size of one read. It fits in a processor's L2 cache and takes about a millisecond to parse.
const CHUNK: usize = 256 << 10;

/// Reads a whole trace, using all cores. If `format` is set, detection is skipped.
pub fn read(
    source: impl Read,
    format: Option<&'static Format>,
) -> Result<(Trace, &'static Format), ReadError> {
    read_with(source, ReadOptions { format, ..ReadOptions::default() })
}

pub fn read_with(
    source: impl Read,
    read_options: ReadOptions,
) -> Result<(Trace, &'static Format), ReadError> {
    let mut loader = Loader::new(source, read_options, Threads::one_for_each_core())?;
    while loader.step()? != Step::Ended {}
    loader.finish()
}

/// Loads a file in steps. Between steps, the caller can show progress, answer queries or stop.
pub struct Loader<'a> {
    text: DecodedStream<'a>,
    has_ended: bool,
    parser: StreamParser,
    pool: Box<dyn ParserPool + 'a>,
    /// How many slices have been submitted to the pool and not yet collected.
    submitted: usize,
    /// `buffer[..filled]` is the text that has been read but not yet passed on for parsing.
    buffer: Vec<u8>,
    filled: usize,
    spare_buffers: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Advanced,
    /// The source answered [`std::io::ErrorKind::WouldBlock`]. Step again when it has more.
    NeedsInput,
    /// Step again when the parser pool has finished a slice.
    Waiting,
    /// Call [`Loader::finish`].
    Ended,
}

impl<'a> Loader<'a> {
    /// The source must be able to give its first bytes without `WouldBlock`.
    pub fn new(
        source: impl Read + 'a,
        read_options: ReadOptions,
        pool: impl ParserPool + 'a,
    ) -> Result<Self, ReadError> {
        Ok(Loader {
            text: DecodedStream::new(source, read_options.max_unpacked_bytes)?,
            has_ended: false,
            parser: StreamParser::new(read_options)?,
            pool: Box::new(pool),
            submitted: 0,
            buffer: Vec::new(),
            filled: 0,
            spare_buffers: Vec::new(),
        })
    }

    pub fn step(&mut self) -> Result<Step, ReadError> {
        if self.submitted > 0 {
            let must_wait = self.has_ended || self.submitted == self.pool.capacity();
            if let Some((slice, chunk)) = self.pool.collect(must_wait) {
                self.submitted -= 1;
                self.parser.push_scanned(&slice, chunk)?;
                self.spare_buffers.push(slice);
                return Ok(Step::Advanced);
            } else if must_wait {
                return Ok(Step::Waiting);
            }
        }
        if self.has_ended { Ok(Step::Ended) } else { self.read() }
    }

    /// How many bytes of the file have been read, before decompression.
    pub fn bytes_read(&self) -> u64 {
        self.text.bytes_in()
    }

    /// An estimate of the peak memory, in bytes, needed for the input read so far.
    pub fn footprint(&self) -> u64 {
        self.parser.active.as_ref().map_or(0, |active| active.reader.footprint())
    }

    /// A copy of the trace so far. It doubles the memory in use, and takes as long as
    /// finishing would.
    pub fn preview(&self) -> Option<(Trace, &'static Format)> {
        let active = self.parser.active.as_ref()?;
        Some((active.reader.preview()?, active.format))
    }

    pub fn finish(mut self) -> Result<(Trace, &'static Format), ReadError> {
        drop((self.pool, self.spare_buffers));
        self.parser.push(&self.buffer[..self.filled])?;
        let offset = self.text.bytes_out;
        if let Some(anomaly) = self.text.anomaly.filter(|_| self.parser.detect().is_err()) {
            return Err(ReadError::DamagedArchive {
                offset,
                cause: format!("the {}", anomaly.one),
            });
        }
        let wanted = self.parser.options.sample_type.clone();
        let (ActiveReader { format, mut reader }, rest) = self.parser.finish()?;
        if let Some(anomaly) = self.text.anomaly {
            let line = reader.line();
            reader.builder().warn(anomaly, || Place::Byte { line, offset });
        }
        let trace = reader.finish(&rest)?;
        let offered = &trace.sources()[0].sample_types;
        match wanted.filter(|wanted| offered.first() != Some(wanted)) {
            Some(wanted) => {
                Err(ReadError::NoSuchSampleType { wanted, offered: offered.join(", ") })
            }
            None => Ok((trace, format)),
        }
    }

    fn read(&mut self) -> Result<Step, ReadError> {
        // Parse the first slice here: a file that small is done before a helper could start.
        let slice_bytes = self.pool.slice_bytes();
        let is_worth_sharing =
            self.pool.capacity() > 0 && self.text.bytes_out >= slice_bytes as u64;
        let format = self.parser.active.as_ref().map(|active| active.format);
        let shared = format.filter(|format| is_worth_sharing && format.scan_slice.is_some());

        self.buffer.resize(if shared.is_some() { slice_bytes } else { CHUNK.min(slice_bytes) }, 0);
        match self.text.read(&mut self.buffer[self.filled..])? {
            ReadStatus::Bytes(count) => self.filled += count,
            ReadStatus::NotYet => return Ok(Step::NeedsInput),
            ReadStatus::End => self.has_ended = true,
        }
        match shared {
            None => self.parser.push(&self.buffer[..std::mem::take(&mut self.filled)])?,
            Some(format) if self.filled == slice_bytes => {
                let next = self.spare_buffers.pop().unwrap_or_default();
                self.pool.submit(format, std::mem::replace(&mut self.buffer, next));
                (self.submitted, self.filled) = (self.submitted + 1, 0);
            }
            Some(_) => {}
        }
        Ok(Step::Advanced)
    }
}
