//! Decodes zstd from a source that may return `WouldBlock`. The library's own reader cannot resume
//! after that error.

use std::io::{self, ErrorKind, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// More than a header, a block and a checksum. With this much buffered, a step has enough input.
const STEP_BYTES: usize = 132 << 10;

pub(crate) struct Decoder<R> {
    source: R,
    /// `input[used..]` has not been decoded yet.
    input: Vec<u8>,
    used: usize,
    frame: FrameDecoder,
    is_in_frame: bool,
    /// The source ended inside a frame.
    is_cut: bool,
}

impl<R: Read> Decoder<R> {
    pub(crate) fn new(source: R) -> Self {
        Decoder {
            source,
            input: Vec::new(),
            used: 0,
            frame: FrameDecoder::new(),
            is_in_frame: false,
            is_cut: false,
        }
    }

    /// Returns false at the end of the source.
    fn refill(&mut self) -> io::Result<bool> {
        while self.input.len() < self.used.saturating_add(STEP_BYTES) {
            let spent = self.used.min(self.input.len());
            self.input.drain(..spent);
            self.used -= spent;
            if self.source.by_ref().take(4 * STEP_BYTES as u64).read_to_end(&mut self.input)? == 0 {
                break;
            }
        }
        Ok(self.used < self.input.len())
    }

    fn step(&mut self) -> Result<(), FrameDecoderError> {
        let (mut rest, mut skipped) = (&self.input[self.used.min(self.input.len())..], 0);
        if self.is_in_frame {
            /// An empty last block and room for a checksum. It makes the library flush its output.
            const END: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];
            let is_last = rest.len() < STEP_BYTES;
            match self.frame.decode_blocks(&mut rest, BlockDecodingStrategy::UptoBlocks(1)) {
                Err(_) if is_last && rest.is_empty() => {
                    self.is_cut = true;
                    self.frame.decode_blocks(&END[..], BlockDecodingStrategy::UptoBlocks(1))?
                }
                other => other?,
            };
        } else {
            match self.frame.reset(&mut rest) {
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                    length,
                    ..
                })) => skipped = length as usize,
                other => other.map(|()| self.is_in_frame = true)?,
            }
        }
        self.used = (self.input.len() - rest.len()).saturating_add(skipped);
        Ok(())
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if self.is_cut {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            if self.is_in_frame && self.frame.is_finished() {
                self.is_in_frame = false;
                if self
                    .frame
                    .get_checksum_from_data()
                    .is_some_and(|it| Some(it) != self.frame.get_calculated_checksum())
                {
                    return Err(io::Error::new(ErrorKind::InvalidData, "its checksum is wrong"));
                }
            }
            if !self.refill()? && !self.is_in_frame {
                return Ok(0);
            }
            self.step()
                .map_err(|error| io::Error::new(ErrorKind::InvalidData, error.to_string()))?;
        }
        self.frame.read(buffer)
    }
}
