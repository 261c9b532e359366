//! A file's bytes, which the browser gives only by promise, as a source that can be pulled from.

use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind, Read};

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, ReadableStream, ReadableStreamByobReader, ReadableStreamDefaultReader,
    ReadableStreamReadResult, Response,
};

const CHUNK_BYTES: u32 = 2 << 20;

/// Reading it gives [`ErrorKind::WouldBlock`] when [`Inflow::refill`] is due.
pub(crate) struct Inflow {
    pub(crate) total: Option<u64>,
    reader: Reader,
    /// What to say if reading fails.
    excuse: &'static str,
    /// What has come and is not yet read. It stays outside wasm memory until it is.
    unread: RefCell<Uint8Array>,
    has_ended: Cell<bool>,
}

enum Reader {
    /// Fills one buffer again and again, so that gigabytes of chunks never become garbage.
    Reusing(ReadableStreamByobReader),
    Plain(ReadableStreamDefaultReader),
}

impl Inflow {
    pub(crate) fn from_blob(blob: &Blob) -> Inflow {
        let excuse = "the browser could not read it. It may be a folder, or have changed since it was chosen";
        Inflow::new(&blob.stream(), Some(blob.size() as u64), excuse)
    }

    pub(crate) async fn from_url(url: &str) -> Result<Inflow, String> {
        let response = JsFuture::from(crate::scope().fetch_with_str(url)).await.map_err(|_| {
            "the server did not answer, or does not let other sites read the file (CORS). \
             Check the address, or download the file and drop it here"
        })?;
        let response: Response = response.unchecked_into();
        if !response.ok() {
            let status = format!("{} {}", response.status(), response.status_text());
            return Err(format!("the server answered {}. Check the address", status.trim_end()));
        }
        let body = response.body().unwrap_or_else(|| Blob::new().unwrap_throw().stream());
        let header = |name| response.headers().get(name).ok().flatten();
        // With a content encoding, the length is not that of the bytes that arrive here.
        let length = header("content-length").filter(|_| header("content-encoding").is_none());
        Ok(Inflow::new(
            &body,
            length.and_then(|length| length.parse().ok()),
            "the download broke off. Try again",
        ))
    }

    fn new(stream: &ReadableStream, total: Option<u64>, excuse: &'static str) -> Inflow {
        let reader = ReadableStreamByobReader::new(stream)
            .map_or_else(|_| Reader::Plain(stream.get_reader().unchecked_into()), Reader::Reusing);
        let unread = RefCell::new(Uint8Array::new_with_length(CHUNK_BYTES).subarray(0, 0));
        Inflow { total, reader, excuse, unread, has_ended: Cell::new(false) }
    }

    pub(crate) async fn refill(&self) -> Result<(), String> {
        let read = match &self.reader {
            Reader::Reusing(reader) => {
                reader.read_with_array_buffer_view(&Uint8Array::new(&self.unread.borrow().buffer()))
            }
            Reader::Plain(reader) => reader.read(),
        };
        let read: ReadableStreamReadResult =
            JsFuture::from(read).await.map_err(|_| self.excuse)?.unchecked_into();
        self.has_ended.set(read.get_done() == Some(true));
        self.unread.replace(read.get_value().dyn_into().unwrap_or_default());
        Ok(())
    }
}

impl Read for &Inflow {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut unread = self.unread.borrow_mut();
        let count = unread.length().min(buffer.len() as u32);
        if count == 0 {
            return if self.has_ended.get() { Ok(0) } else { Err(ErrorKind::WouldBlock.into()) };
        }
        unread.subarray(0, count).copy_to(&mut buffer[..count as usize]);
        *unread = unread.subarray(count, unread.length());
        Ok(count as usize)
    }
}
