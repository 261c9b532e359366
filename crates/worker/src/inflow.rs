//! A file's bytes, which the browser gives only by promise, as a source that can be pulled from.

use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind, Read};

use js_sys::{Array, Object, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, ReadableStream, ReadableStreamByobReader, ReadableStreamDefaultReader,
    ReadableStreamReadResult,
};

/// Each read waits for this much. Left to itself a stream gives small chunks, at half as much CPU again.
const CHUNK_BYTES: u32 = 2 << 20;
/// Less, so that progress shows on a slow line.
const NETWORK_CHUNK_BYTES: u32 = 256 << 10;

/// Enough for a gzip header and a byte order mark, which the loader must get without waiting.
const FIRST_BYTES: u64 = 64 << 10;

#[wasm_bindgen]
extern "C" {
    /// A `ReadableStreamBYOBReader`, whose options web-sys does not yet have.
    type ReusingReader;

    #[wasm_bindgen(method)]
    fn read(this: &ReusingReader, view: &Uint8Array, options: &Object) -> Promise;
}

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
    Reusing(ReusingReader),
    Plain(ReadableStreamDefaultReader),
}

impl Inflow {
    pub(crate) fn from_blob(blob: &Blob) -> Inflow {
        let excuse = "the browser could not read it. It may be a folder, or have changed since it was chosen";
        Inflow::new(&blob.stream(), CHUNK_BYTES, Some(blob.size() as u64), excuse)
    }

    pub(crate) async fn from_url(url: &str) -> Result<Inflow, String> {
        let response = crate::fetching::get(url).await?;
        let body = response.body().unwrap_or_else(|| Blob::new().unwrap_throw().stream());
        let header = |name| response.headers().get(name).ok().flatten();
        // With a content encoding, the length is not that of the bytes that arrive here.
        let length = header("content-length").filter(|_| header("content-encoding").is_none());
        Ok(Inflow::new(
            &body,
            NETWORK_CHUNK_BYTES,
            length.and_then(|length| length.parse().ok()),
            "the download broke off. Try again",
        ))
    }

    fn new(
        stream: &ReadableStream,
        chunk_bytes: u32,
        total: Option<u64>,
        excuse: &'static str,
    ) -> Inflow {
        let reader = ReadableStreamByobReader::new(stream).map_or_else(
            |_| Reader::Plain(stream.get_reader().unchecked_into()),
            |reader| Reader::Reusing(reader.unchecked_into()),
        );
        let unread = RefCell::new(Uint8Array::new_with_length(chunk_bytes).subarray(0, 0));
        Inflow { total, reader, excuse, unread, has_ended: Cell::new(false) }
    }

    pub(crate) async fn first_bytes(&self) -> Result<Vec<u8>, String> {
        let mut first = Vec::new();
        while self.take(FIRST_BYTES - first.len() as u64).read_to_end(&mut first).is_err() {
            self.refill().await?;
        }
        Ok(first)
    }

    /// All of it, given what has been read. The browser keeps a large one on disk.
    pub(crate) async fn into_blob(self, first: &[u8]) -> Result<Blob, String> {
        let blob = |parts: &Array| Blob::new_with_blob_sequence(parts).map_err(|_| self.excuse);
        let parts = Array::of1(&Uint8Array::new_from_slice(first));
        loop {
            parts.push(&blob(&Array::of1(&self.unread.borrow()))?.into());
            if self.has_ended.get() {
                return Ok(blob(&parts)?);
            }
            self.refill().await?;
        }
    }

    pub(crate) async fn refill(&self) -> Result<(), String> {
        let read = match &self.reader {
            Reader::Reusing(reader) => {
                let (view, options) =
                    (Uint8Array::new(&self.unread.borrow().buffer()), Object::new());
                Reflect::set(&options, &"min".into(), &view.length().into()).unwrap_throw();
                reader.read(&view, &options)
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
