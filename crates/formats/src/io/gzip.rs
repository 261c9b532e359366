//! Decodes gzip files, which may have several members and may end in bytes that are not gzip.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use flate2::bufread::GzDecoder;

/// Every member starts with it. Stray bytes that are shorter than a header are told by this alone.
const FIRST_BYTE: u8 = 0x1f;

/// The error that ends a file whose last member is followed by other bytes.
#[derive(Debug, thiserror::Error)]
#[error("other bytes follow the gzip data")]
pub(super) struct TrailingBytes;

pub(super) struct Decoder<R> {
    /// `None` only while switching from one member to the next.
    member: Option<GzDecoder<BufReader<R>>>,
    is_first: bool,
}

impl<R: Read> Decoder<R> {
    pub(super) fn new(source: R) -> Self {
        Decoder {
            member: Some(GzDecoder::new(BufReader::with_capacity(32 << 10, source))),
            is_first: true,
        }
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = self.member.as_mut().filter(|_| !buffer.is_empty()) {
            match member.read(buffer) {
                Ok(0) if !member.get_mut().fill_buf()?.is_empty() => {
                    if member.get_ref().buffer()[0] != FIRST_BYTE {
                        return Err(io::Error::other(TrailingBytes));
                    }
                    self.member = self.member.take().map(|it| GzDecoder::new(it.into_inner()));
                    self.is_first = false;
                }
                Err(error)
                    if error.kind() == ErrorKind::InvalidInput
                        && !self.is_first
                        && member.header().is_none() =>
                {
                    return Err(io::Error::other(TrailingBytes));
                }
                other => return other,
            }
        }
        Ok(0)
    }
}
