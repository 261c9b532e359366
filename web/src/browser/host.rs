//! Compression, base64, requests and storage, from `static/host.js`. Errors are lower-case clauses.

use std::cell::RefCell;
use std::rc::Rc;

use flamewalk_protocol::{Checksum, ChecksumBuilder, Compression, explain_refusal};
use js_sys::{Array, JsString, Promise, Uint8Array};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_wasm_bindgen::{from_value, preserve};
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, Blob};

type OnChunk = Closure<dyn Fn(Vec<u8>)>;

#[wasm_bindgen(js_namespace = flamewalkHost)]
extern "C" {
    #[wasm_bindgen(js_name = fromBase64, catch)]
    pub(crate) fn from_base64(text: &str) -> Result<Blob, JsValue>;
    /// Finds a file embedded in a page that was exported as one HTML file.
    #[wasm_bindgen(js_name = embeddedFile)]
    pub(crate) fn embedded_file(name: &str) -> Option<Blob>;
    #[wasm_bindgen(js_name = hasEmbeddedFile)]
    pub(crate) fn has_embedded_file(name: &str) -> bool;
    #[wasm_bindgen(js_name = siteFile)]
    fn site_file_promise(name: &str) -> Promise;
    #[wasm_bindgen(js_name = eachChunk)]
    fn each_chunk_promise(blob: &Blob, on_chunk: &OnChunk) -> Promise;
    #[wasm_bindgen(js_name = pack)]
    fn pack_promise(
        blob: &Blob,
        should_gzip: bool,
        on_chunk: &OnChunk,
        signal: &AbortSignal,
    ) -> Promise;
    #[wasm_bindgen(js_name = unpackedText)]
    fn unpacked_text_promise(blob: &Blob, max_bytes: f64) -> Promise;
    #[wasm_bindgen(js_name = toBase64)]
    fn base64_promise(blob: &Blob) -> Promise;
    #[wasm_bindgen(js_name = request)]
    fn request_promise(
        method: &str,
        url: &str,
        bearer: &str,
        body: Option<&Blob>,
        on_sent: &Closure<dyn Fn(f64)>,
        signal: &AbortSignal,
    ) -> Promise;
    pub(crate) fn sleep(milliseconds: u32) -> Promise;
    #[wasm_bindgen(js_name = recentFiles)]
    fn recent_files_promise(id: Option<&str>) -> Promise;
    #[wasm_bindgen(js_name = keepFile)]
    pub(crate) fn keep_file(id: &str, name: &str, blob: &Blob) -> Promise;
    #[wasm_bindgen(js_name = forgetFile)]
    pub(crate) fn forget_file(id: &str) -> Promise;
}

pub(super) async fn outcome(promise: Promise) -> Result<JsValue, String> {
    #[derive(Deserialize)]
    struct Error {
        message: String,
    }
    promise.await.map_err(|error| {
        from_value(error).map_or("the browser refused".to_owned(), |it: Error| it.message)
    })
}

/// Uses the browser's JSON parser, which keeps a Rust one out of the page's download.
pub(crate) fn parse_json<T: DeserializeOwned>(text: &str) -> Option<T> {
    from_value(js_sys::JSON::parse(text).ok()?).ok()
}

pub(crate) async fn site_file(name: &str) -> Result<Blob, String> {
    outcome(site_file_promise(name)).await.map(JsCast::unchecked_into)
}

/// The text of `config.json`. An exported HTML file has none, and must not make the request.
pub(crate) async fn config() -> Result<String, String> {
    match embedded_file(flamewalk_protocol::bundle::INDEX) {
        Some(_) => Ok("{}".to_owned()),
        None => text(&site_file("config.json").await?).await,
    }
}

pub(crate) async fn text(blob: &Blob) -> Result<String, String> {
    outcome(blob.text()).await.map(|text| text.as_string().unwrap_or_default())
}

pub(crate) async fn checksum(blob: &Blob) -> Result<Checksum, String> {
    read_chunks(|on_chunk| each_chunk_promise(blob, on_chunk)).await.map(|(_, checksum)| checksum)
}

/// Returns a copy, gzipped unless it is already compressed, and the checksum of the original.
pub(crate) async fn packed(blob: &Blob, signal: &AbortSignal) -> Result<(Blob, Checksum), String> {
    let head = blob.slice_with_i32_and_i32(0, Compression::MAGIC_BYTES as i32).unwrap_throw();
    let head = Uint8Array::new(&outcome(head.array_buffer()).await?).to_vec();
    let should_gzip = Compression::detect(&head).is_none();
    let (packed, checksum) =
        read_chunks(|on_chunk| pack_promise(blob, should_gzip, on_chunk, signal)).await?;
    Ok((packed.unchecked_into(), checksum))
}

async fn read_chunks(
    start: impl FnOnce(&OnChunk) -> Promise,
) -> Result<(JsValue, Checksum), String> {
    let builder = Rc::new(RefCell::new(ChecksumBuilder::default()));
    let on_chunk = OnChunk::new({
        let builder = builder.clone();
        move |chunk: Vec<u8>| builder.borrow_mut().add(&chunk)
    });
    let result = outcome(start(&on_chunk)).await?;
    Ok((result, builder.take().finish()))
}

/// Encodes a blob as a JavaScript string, to keep it out of wasm memory, which never shrinks.
pub(crate) async fn base64(blob: &Blob) -> Result<JsString, String> {
    outcome(base64_promise(blob)).await.map(JsCast::unchecked_into)
}

#[derive(Deserialize)]
pub(crate) struct Response {
    pub(crate) status: u16,
    /// Where the answer came from, if that is not where the request went.
    #[serde(rename = "url")]
    pub(crate) redirected_to: Option<String>,
    #[serde(with = "preserve")]
    pub(crate) body: Blob,
}

impl Response {
    /// An error message for an unexpected response.
    pub(crate) async fn explain(&self) -> String {
        match &self.redirected_to {
            Some(url) => format!(
                "the request was redirected to {url:.200}. If that is a sign-in, sign in there and try again"
            ),
            None => explain_refusal(self.status, &text(&self.body).await.unwrap_or_default()),
        }
    }
}

/// Fails only if nothing answers. `url` is absolute, and `on_sent` gets the bytes sent so far.
pub(crate) async fn request(
    (method, url): (&str, &str),
    bearer: &str,
    body: Option<&Blob>,
    on_sent: impl Fn(f64) + 'static,
    signal: &AbortSignal,
) -> Result<Response, String> {
    let on_sent = Closure::new(on_sent);
    let response = outcome(request_promise(method, url, bearer, body, &on_sent, signal)).await?;
    match from_value(response) {
        Ok(Response { status: status @ 1.., redirected_to, body }) => {
            Ok(Response { status, redirected_to: redirected_to.filter(|last| last != url), body })
        }
        _ => Err(format!(
            "{url} did not answer, or does not let this page use it. Check the address"
        )),
    }
}

pub(crate) async fn download(url: &str, signal: &AbortSignal) -> Result<Blob, String> {
    let response = request(("GET", url), "", None, drop, signal).await?;
    if response.status == 200 { Ok(response.body) } else { Err(response.explain().await) }
}

/// The text in a blob, which may be gzipped.
pub(crate) async fn unpacked_text(blob: &Blob, max_bytes: u64) -> Result<String, String> {
    outcome(unpacked_text_promise(blob, max_bytes as f64))
        .await
        .map(|text| text.as_string().unwrap_or_default())
}

/// The records that [`keep_file`] has stored, or the one with this id. A browser that keeps nothing has none.
pub(crate) async fn recent_files<T: DeserializeOwned>(id: Option<&str>) -> Vec<T> {
    let records: Array =
        outcome(recent_files_promise(id)).await.map(JsCast::unchecked_into).unwrap_or_default();
    records.iter().filter_map(|record| from_value(record).ok()).collect()
}

/// Whether this page is an exported HTML file, with no site to fetch from.
pub(crate) fn is_one_file() -> bool {
    has_embedded_file(flamewalk_protocol::bundle::INDEX)
}
