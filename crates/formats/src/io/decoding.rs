//! A file's bytes as UTF-8 text: unpacked, transcoded from UTF-16, and without a byte order mark.

use std::cell::Cell;
use std::io::{self, Cursor, ErrorKind, Read};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flamewalk_compression::Compression;
use flamewalk_core::WarningKind;

use super::gzip::{self, TrailingBytes};
use crate::api::error::ReadError;
use crate::api::limits::MAX_EXPANSION;

/// Any file may decompress to this size, whatever its compression ratio.
const HARMLESS_BYTES: u64 = 256 << 20;

pub(crate) fn expands_too_much(packed: u64, unpacked: u64) -> bool {
    unpacked > max_unpacked_bytes(packed)
}

/// The most bytes that `packed` compressed bytes may expand to.
pub(crate) fn max_unpacked_bytes(packed: u64) -> u64 {
    HARMLESS_BYTES.max(packed.saturating_mul(MAX_EXPANSION))
}

static CUT_ARCHIVE: WarningKind = WarningKind {
    id: "cut-archive",
    is_data_loss: true,
    one: "compressed stream stops early",
    many: "compressed streams stop early",
    explanation: "The compressed data ends in the middle, so the trace shows only what came before. \
        The writer may have crashed, or a download or copy may have been interrupted.",
};

static TRAILING_BYTES: WarningKind = WarningKind {
    id: "trailing-bytes",
    is_data_loss: true,
    one: "gzip stream is followed by other bytes",
    many: "gzip streams are followed by other bytes",
    explanation: "What follows the compressed data is not gzip, and was ignored. It is usually padding.",
};

pub(crate) struct DecodedStream<'a> {
    decoded: Box<dyn Read + 'a>,
    compressed: bool,
    bytes_in: Rc<Cell<u64>>,
    pub(crate) bytes_out: u64,
    max_unpacked_bytes: Option<u64>,
    /// What was wrong at the end of the compressed data, if anything.
    pub(crate) anomaly: Option<&'static WarningKind>,
}

pub(crate) enum ReadStatus {
    Bytes(usize),
    NotYet,
    End,
}

impl<'a> DecodedStream<'a> {
    pub(crate) fn new(
        source: impl Read + 'a,
        max_unpacked_bytes: Option<u64>,
    ) -> Result<Self, ReadError> {
        let bytes_in = Rc::default();
        let (mut source, mut magic) = (Counted { source, count: Rc::clone(&bytes_in) }, Vec::new());
        source.by_ref().take(Compression::MAGIC_BYTES as u64).read_to_end(&mut magic)?;
        let compression = Compression::detect(&magic);
        let source = Cursor::new(magic).chain(source);
        let (bytes, compressed): (Box<dyn Read>, _) = match compression {
            Some(Compression::Gzip) => (Box::new(gzip::Decoder::new(source)), true),
            Some(Compression::Zstd) => (Box::new(super::zstd::Decoder::new(source)), true),
            // A zip cannot be streamed, and is opened as an `Archive` instead.
            Some(Compression::Zip) | None => (Box::new(source), false),
        };
        Ok(DecodedStream {
            decoded: Box::new(
                DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes),
            ),
            compressed,
            bytes_in,
            bytes_out: 0,
            max_unpacked_bytes,
            anomaly: None,
        })
    }

    /// How many bytes of the file have been read, before decompression.
    pub(crate) fn bytes_in(&self) -> u64 {
        self.bytes_in.get()
    }

    pub(crate) fn read(&mut self, buffer: &mut [u8]) -> Result<ReadStatus, ReadError> {
        let count = match self.decoded.read(buffer) {
            Ok(0) => return Ok(ReadStatus::End),
            Ok(count) => count,
            Err(error) => return self.interpret(error),
        };
        self.bytes_out += count as u64;
        if self.bytes_out
            > self.max_unpacked_bytes.unwrap_or_else(|| max_unpacked_bytes(self.bytes_in()))
        {
            return Err(ReadError::ExpandsTooMuch);
        }
        Ok(ReadStatus::Bytes(count))
    }

    fn interpret(&mut self, error: io::Error) -> Result<ReadStatus, ReadError> {
        match error.kind() {
            ErrorKind::WouldBlock => Ok(ReadStatus::NotYet),
            ErrorKind::Interrupted => Ok(ReadStatus::Bytes(0)),
            ErrorKind::UnexpectedEof if self.compressed => {
                self.anomaly = Some(&CUT_ARCHIVE);
                Ok(ReadStatus::End)
            }
            _ if error.get_ref().is_some_and(|cause| cause.is::<TrailingBytes>()) => {
                self.anomaly = Some(&TRAILING_BYTES);
                Ok(ReadStatus::End)
            }
            ErrorKind::InvalidInput | ErrorKind::InvalidData if self.compressed => {
                Err(ReadError::DamagedArchive { offset: self.bytes_out, cause: error.to_string() })
            }
            _ => Err(error.into()),
        }
    }
}

struct Counted<R> {
    source: R,
    count: Rc<Cell<u64>>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer).inspect(|&count| self.count.update(|total| total + count as u64))
    }
}
