//! Compression, base64, requests and storage, from `static/host.js`. Errors are clauses.

use flamewalk_protocol::Compression;
use js_sys::{Array, JsString, Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::Blob;

#[wasm_bindgen(js_namespace = flamewalkHost)]
extern "C" {
    #[wasm_bindgen(js_name = fromBase64, catch)]
    pub(crate) fn from_base64(text: &str) -> Result<Blob, JsValue>;
    /// In a page that was exported as one file.
    #[wasm_bindgen(js_name = embeddedFile)]
    pub(crate) fn embedded_file(name: &str) -> Option<Blob>;
    #[wasm_bindgen(js_name = siteFile)]
    fn site_file_promise(name: &str) -> Promise;
    #[wasm_bindgen(js_name = gzip)]
    fn gzip_promise(blob: &Blob) -> Promise;
    #[wasm_bindgen(js_name = toBase64)]
    fn base64_promise(blob: &Blob) -> Promise;
    #[wasm_bindgen(js_name = request)]
    fn request_promise(
        method: &str,
        url: &str,
        bearer: &str,
        body: Option<&Blob>,
        goes_on: &Closure<dyn Fn(f64) -> bool>,
    ) -> Promise;
    #[wasm_bindgen(js_name = recentFiles)]
    fn recent_files_promise() -> Promise;
    #[wasm_bindgen(js_name = keepFile)]
    pub(crate) fn keep_file(id: &str, name: &str, blob: &Blob) -> Promise;
    #[wasm_bindgen(js_name = forgetFile)]
    pub(crate) fn forget_file(id: &str) -> Promise;
}

async fn outcome(promise: Promise) -> Result<JsValue, String> {
    promise
        .await
        .map_err(|error| text_of(&error, "message").unwrap_or("the browser refused".to_owned()))
}

/// `undefined` if there is none, or if it is no object.
pub(crate) fn member(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub(crate) fn text_of(object: &JsValue, name: &str) -> Option<String> {
    member(object, name).as_string()
}

pub(crate) async fn site_file(name: &str) -> Result<Blob, String> {
    outcome(site_file_promise(name)).await.map(JsCast::unchecked_into)
}

/// A page that was exported as one file has none, and may not even ask.
pub(crate) async fn config() -> Result<String, String> {
    match embedded_file(flamewalk_protocol::bundle::INDEX) {
        Some(_) => Ok("{}".to_owned()),
        None => text(&site_file("config.json").await?).await,
    }
}

pub(crate) async fn text(blob: &Blob) -> Result<String, String> {
    outcome(blob.text()).await.map(|text| text.as_string().unwrap_or_default())
}

/// Gzipped, unless it is compressed already.
pub(crate) async fn packed(blob: &Blob) -> Result<Blob, String> {
    let head = outcome(
        blob.slice_with_i32_and_i32(0, Compression::MAGIC_BYTES as i32)
            .unwrap_throw()
            .array_buffer(),
    )
    .await?;
    if Compression::detect(&Uint8Array::new(&head).to_vec()).is_some() {
        return Ok(blob.clone());
    }
    outcome(gzip_promise(blob)).await.map(JsCast::unchecked_into)
}

/// It stays outside wasm memory, which never shrinks.
pub(crate) async fn base64(blob: &Blob) -> Result<JsString, String> {
    outcome(base64_promise(blob)).await.map(JsCast::unchecked_into)
}

/// Gives the body of a success. `goes_on` hears how many bytes have been sent, and may stop it.
pub(crate) async fn request(
    (method, url): (&str, &str),
    bearer: &str,
    body: Option<&Blob>,
    goes_on: impl Fn(f64) -> bool + 'static,
) -> Result<Blob, String> {
    let goes_on = Closure::new(goes_on);
    let response = outcome(request_promise(method, url, bearer, body, &goes_on)).await?;
    let (status, body) = (
        member(&response, "status").as_f64().unwrap_or(0.0) as u16,
        member(&response, "body").unchecked_into(),
    );
    match status {
        200..300 => Ok(body),
        0 => Err(format!(
            "{url} did not answer, or does not let this page use it. Check the address"
        )),
        _ => {
            let explanation = text(&body)
                .await
                .ok()
                .filter(|it| (1..300).contains(&it.len()) && !it.contains('<'));
            let explanation =
                explanation.as_deref().unwrap_or("Check its address").trim().trim_end_matches('.');
            Err(format!("the server answered {status}. {explanation}"))
        }
    }
}

/// Each is `{id, name, blob, used}`. A browser that keeps nothing has none.
pub(crate) async fn recent_files() -> Array {
    outcome(recent_files_promise()).await.map(JsCast::unchecked_into).unwrap_or_default()
}

/// Whether this page was exported, and so has no site around it.
pub(crate) fn is_one_file() -> bool {
    embedded_file(flamewalk_protocol::bundle::INDEX).is_some()
}
