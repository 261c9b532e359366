//! Synchronous random access to a `Blob`, which browsers allow only in a worker.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use js_sys::Uint8Array;
use web_sys::{Blob, FileReaderSync};

pub(crate) struct BlobReader {
    blob: Blob,
    position: u64,
}

impl BlobReader {
    pub(crate) fn new(blob: Blob) -> BlobReader {
        BlobReader { blob, position: 0 }
    }
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position as f64;
        let bytes = (self.blob.slice_with_f64_and_f64(start, start + buffer.len() as f64))
            .and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice))
            .map_err(|_| {
                io::Error::other(
                    "the browser could not read it. It may have changed since it was chosen",
                )
            })?;
        let count = bytes.byte_length() as usize;
        Uint8Array::new(&bytes).copy_to(&mut buffer[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(by) => (self.blob.size() as u64).checked_add_signed(by),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
