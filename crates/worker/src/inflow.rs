//! A file's bytes as the browser hands them over: in chunks, and only by promise.

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReadableStreamDefaultReader, ReadableStreamReadResult, Response};

/// Each slice is a round trip to the browser's own process, so they should not be small.
const SLICE_BYTES: f64 = (4 << 20) as f64;

pub(crate) struct Inflow {
    source: Source,
    pub(crate) total: Option<u64>,
}

enum Source {
    /// The next slice is always on its way, so reading overlaps with parsing.
    Blob {
        blob: Blob,
        next: Promise,
        next_end: f64,
    },
    Stream(ReadableStreamDefaultReader),
}

impl Inflow {
    pub(crate) fn from_blob(blob: Blob) -> Inflow {
        let (total, next) = (Some(blob.size() as u64), slice(&blob, 0.0));
        Inflow { source: Source::Blob { blob, next, next_end: SLICE_BYTES }, total }
    }

    pub(crate) async fn from_url(url: String) -> Result<Inflow, String> {
        let response = JsFuture::from(crate::scope().fetch_with_str(&url)).await.map_err(|_| {
            "the server did not answer, or does not let other sites read the file (CORS). \
             Check the address, or download the file and drop it here"
        })?;
        let response: Response = response.unchecked_into();
        if !response.ok() {
            let status = format!("{} {}", response.status(), response.status_text());
            return Err(format!("the server answered {}. Check the address", status.trim_end()));
        }
        let Some(body) = response.body() else {
            return Ok(Inflow::from_blob(Blob::new().unwrap_throw()));
        };
        let header = |name| response.headers().get(name).ok().flatten();
        // With a content encoding, the length is not that of the bytes that arrive here.
        let length = header("content-length").filter(|_| header("content-encoding").is_none());
        let total = length.and_then(|length| length.parse().ok());
        Ok(Inflow { source: Source::Stream(body.get_reader().unchecked_into()), total })
    }

    /// `None` at the end.
    pub(crate) async fn next_chunk(&mut self) -> Result<Option<Uint8Array>, String> {
        match &mut self.source {
            Source::Blob { blob, next, next_end } => {
                let current = std::mem::replace(next, slice(blob, *next_end));
                *next_end += SLICE_BYTES;
                let buffer = JsFuture::from(current).await.map_err(|_| {
                    "the browser could not read it. It may be a folder, or have changed since it was chosen"
                })?;
                Ok(Some(Uint8Array::new(&buffer)).filter(|chunk| chunk.length() > 0))
            }
            Source::Stream(reader) => {
                let read = JsFuture::from(reader.read())
                    .await
                    .map_err(|_| "the download broke off. Try again")?;
                let read: ReadableStreamReadResult = read.unchecked_into();
                Ok((read.get_done() != Some(true)).then(|| read.get_value().unchecked_into()))
            }
        }
    }
}

fn slice(blob: &Blob, start: f64) -> Promise {
    match blob.slice_with_f64_and_f64(start, start + SLICE_BYTES) {
        Ok(slice) => slice.array_buffer(),
        Err(error) => Promise::reject(&error),
    }
}
