//! The viewer inside the binary, as both servers give it out.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{LazyLock, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Request};
use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG,
    IF_NONE_MATCH, REFERRER_POLICY, VARY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flamewalk_protocol::bundle::INDEX;
use flate2::write::GzEncoder;
use include_dir::{Dir, include_dir};
use serde_json::Value;

static SITE: Dir = include_dir!("$OUT_DIR/site");

/// `connect-src` is open because a link may name a trace anywhere.
const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; \
    style-src 'self'; img-src 'self'; connect-src *; base-uri 'none'; form-action 'none'";

pub(crate) fn file(path: &str) -> Option<&'static [u8]> {
    SITE.get_file(path).map(|file| file.contents())
}

/// Writes the viewer into a folder, for a static host. Other files in the folder are kept.
pub(crate) fn write(folder: &std::path::Path) -> anyhow::Result<()> {
    let written = std::fs::create_dir_all(folder).and_then(|()| SITE.extract(folder));
    anyhow::Context::with_context(written, || format!("cannot write to {}", folder.display()))
}

/// `base` is empty, or starts with a slash and ends without one. `config` is for the Share dialog.
pub(crate) fn routes<S: Clone + Send + Sync + 'static>(base: &str, config: Value) -> Router<S> {
    Router::new()
        .route(&format!("{base}/"), get(|headers| asset(Path(INDEX.to_owned()), headers)))
        .route(&format!("{base}/config.json"), get(axum::Json(config)))
        .route(&format!("{base}/{{*path}}"), get(asset))
}

/// Adds security and cache headers to every response, unless the response has set them itself.
pub(crate) async fn guard(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "no-referrer"),
        (CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn asset(Path(path): Path<String>, request: HeaderMap) -> Result<Response, StatusCode> {
    let contents = file(&path).ok_or(StatusCode::NOT_FOUND)?;
    let (tag, gzipped) = prepared(&path, contents);
    let content_type = mime_guess::from_path(&path).first_or_octet_stream().to_string();
    let headers = [
        (CONTENT_TYPE, &*content_type),
        (ETAG, &tag),
        (CACHE_CONTROL, "no-cache"),
        (VARY, "accept-encoding"),
    ];
    let says = |name, word: &str| {
        request.get(name).and_then(|it| it.to_str().ok()).is_some_and(|it| it.contains(word))
    };
    Ok(if says(IF_NONE_MATCH, &tag) {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else if says(ACCEPT_ENCODING, "gzip") {
        (headers, [(CONTENT_ENCODING, "gzip")], gzipped).into_response()
    } else {
        (headers, contents).into_response()
    })
}

/// A file's entity tag and its gzipped bytes, each worked out once.
fn prepared(path: &str, contents: &[u8]) -> (String, Bytes) {
    static PREPARED: LazyLock<Mutex<HashMap<String, (String, Bytes)>>> =
        LazyLock::new(Mutex::default);
    let prepare = || {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
        let gzipped = encoder
            .write_all(contents)
            .and_then(|()| encoder.finish())
            .expect("memory can be written to");
        (format!("W/\"{}\"", crate::secrets::digest(contents)), gzipped.into())
    };
    PREPARED
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner())
        .entry(path.to_owned())
        .or_insert_with(prepare)
        .clone()
}
