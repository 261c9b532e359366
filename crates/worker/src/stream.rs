//! Adapts the browser's asynchronous streams to [`ByteSource`].
//!
//! The bytes are checksummed and copied as they pass, since a second read may give other bytes.

use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind};

use flamewalk_engine::load::ByteSource;
use flamewalk_protocol::{Checksum, ChecksumBuilder};
use js_sys::{Array, Promise, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, ReadableStream, ReadableStreamByobReader, ReadableStreamDefaultReader,
    ReadableStreamReadResult,
};

/// Each read waits for this many bytes. The default small chunks take 50% more CPU time.
const CHUNK_BYTES: u32 = 2 << 20;
/// A download waits for fewer, so that progress shows on a slow connection.
const NETWORK_CHUNK_BYTES: u32 = 256 << 10;

#[wasm_bindgen]
extern "C" {
    /// A `ReadableStreamBYOBReader`, whose options web-sys does not yet have.
    type ReusingReader;

    #[wasm_bindgen(method)]
    fn read(this: &ReusingReader, view: &Uint8Array, options: &JsValue) -> Promise;
}

#[derive(Serialize)]
struct ReadOptions {
    /// How many bytes to wait for.
    min: u32,
}

/// A stream of bytes. When a read fails with [`ErrorKind::WouldBlock`], call `refill`.
pub(crate) struct StreamSource {
    total: Option<u64>,
    /// The response's `Content-Location`.
    pub(crate) location: Option<String>,
    reader: Reader,
    /// How many bytes each read waits for.
    least_bytes: u32,
    /// What to say if reading fails.
    read_error: &'static str,
    /// The bytes received but not yet read. They stay outside wasm memory until they are read.
    unread: RefCell<Uint8Array>,
    has_ended: Cell<bool>,
    checksum: RefCell<ChecksumBuilder>,
    /// A `Blob` for each chunk so far. `None` once they are over the limit.
    copy: RefCell<Option<Array>>,
    copy_limit: Cell<u64>,
    received: Cell<u64>,
}

enum Reader {
    /// Fills one buffer again and again, so that gigabytes of chunks never become garbage.
    Reusing(ReusingReader),
    Plain(ReadableStreamDefaultReader),
}

impl StreamSource {
    pub(crate) fn from_blob(blob: &Blob, read_error: &'static str) -> StreamSource {
        StreamSource::new(&blob.stream(), CHUNK_BYTES, Some(blob.size() as u64), read_error)
    }

    pub(crate) async fn from_url(url: &str) -> Result<StreamSource, String> {
        let response = crate::fetching::get(url).await?;
        let body = response.body().unwrap_or_else(|| Blob::new().unwrap_throw().stream());
        let header = |name| response.headers().get(name).ok().flatten();
        // With a content encoding, the length is not that of the bytes that arrive here.
        let length = header("content-length").filter(|_| header("content-encoding").is_none());
        let total = length.and_then(|length| length.parse().ok());
        let stream = StreamSource::new(
            &body,
            NETWORK_CHUNK_BYTES,
            total,
            "the download broke off. Try again",
        );
        let location = header("content-location").filter(|_| !response.redirected());
        Ok(StreamSource { location, ..stream })
    }

    fn new(
        stream: &ReadableStream,
        least_bytes: u32,
        total: Option<u64>,
        read_error: &'static str,
    ) -> StreamSource {
        let reader = ReadableStreamByobReader::new(stream).map_or_else(
            |_| Reader::Plain(stream.get_reader().unchecked_into()),
            |reader| Reader::Reusing(reader.unchecked_into()),
        );
        let unread = RefCell::new(Uint8Array::new_with_length(CHUNK_BYTES).subarray(0, 0));
        StreamSource {
            total,
            location: None,
            reader,
            least_bytes,
            read_error,
            unread,
            has_ended: Cell::new(false),
            checksum: RefCell::default(),
            copy: RefCell::new(Some(Array::new())),
            copy_limit: Cell::new(u64::MAX),
            received: Cell::new(0),
        }
    }

    /// Gives up the copy if the file is larger than this.
    pub(crate) fn limit_copy(&self, limit: u64) {
        self.copy_limit.set(limit);
        if self.received.get().max(self.total.unwrap_or(0)) > limit {
            self.copy.take();
        }
    }

    /// Reads to the end. Returns the checksum of the whole file, and its copy if there is one.
    pub(crate) async fn finish(&self) -> Result<(Checksum, Option<Blob>), String> {
        let mut rest = vec![0; NETWORK_CHUNK_BYTES as usize];
        loop {
            match self.read(&mut rest) {
                Ok(0) => break,
                Ok(_) => {}
                Err(_) => self.refill().await?,
            }
        }
        let copy = self.copy.take().and_then(|parts| Blob::new_with_blob_sequence(&parts).ok());
        Ok((self.checksum.borrow().finish(), copy))
    }
}

impl ByteSource for StreamSource {
    fn size(&self) -> Option<u64> {
        self.total
    }

    async fn refill(&self) -> Result<(), String> {
        let read = match &self.reader {
            Reader::Reusing(reader) => {
                let view = Uint8Array::new(&self.unread.borrow().buffer());
                let options = serde_wasm_bindgen::to_value(&ReadOptions { min: self.least_bytes })
                    .unwrap_throw();
                reader.read(&view, &options)
            }
            Reader::Plain(reader) => reader.read(),
        };
        let read: ReadableStreamReadResult =
            JsFuture::from(read).await.map_err(|_| self.read_error)?.unchecked_into();
        self.has_ended.set(read.get_done() == Some(true));
        let chunk: Uint8Array = read.get_value().dyn_into().unwrap_or_default();
        self.received.update(|received| received + u64::from(chunk.length()));
        self.limit_copy(self.copy_limit.get());
        let parts = self.copy.take();
        self.copy.replace(parts.filter(|parts| {
            Blob::new_with_blob_sequence(&Array::of1(&chunk)).map(|it| parts.push(&it)).is_ok()
        }));
        self.unread.replace(chunk);
        Ok(())
    }

    fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut unread = self.unread.borrow_mut();
        let count = unread.length().min(buffer.len() as u32);
        if count == 0 {
            return if self.has_ended.get() { Ok(0) } else { Err(ErrorKind::WouldBlock.into()) };
        }
        unread.subarray(0, count).copy_to(&mut buffer[..count as usize]);
        self.checksum.borrow_mut().add(&buffer[..count as usize]);
        *unread = unread.subarray(count, unread.length());
        Ok(count as usize)
    }
}
