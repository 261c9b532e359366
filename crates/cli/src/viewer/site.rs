//! The viewer inside the binary, as both servers give it out.

use std::io::{self, Read};
use std::sync::LazyLock;
use std::{fs, path};

use axum::Router;
use axum::extract::{Path, Request};
use axum::http::header::{
    ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG,
    IF_NONE_MATCH, REFERRER_POLICY, VARY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use flamewalk_protocol::ChecksumBuilder;
use flamewalk_protocol::bundle::{INDEX, PAGE_MODULE};
use flate2::read::GzDecoder;
use include_dir::{Dir, include_dir};
use serde_json::Value;

/// Each file is gzipped.
static SITE: Dir = include_dir!("$OUT_DIR/gzipped");

/// `connect-src` is open because a link may name a trace anywhere.
const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; \
    style-src 'self'; img-src 'self'; connect-src *; base-uri 'none'; form-action 'none'";

pub(crate) fn gzipped(path: &str) -> io::Result<&'static [u8]> {
    let file =
        SITE.get_file(path).ok_or_else(|| io::Error::other(format!("this build lacks {path}")));
    Ok(file?.contents())
}

pub(crate) fn text(path: &str) -> io::Result<String> {
    io::read_to_string(GzDecoder::new(gzipped(path)?))
}

fn unpacked(gzipped: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    GzDecoder::new(gzipped).read_to_end(&mut bytes).map(|_| bytes)
}

/// A text that changes whenever the file does.
fn fingerprint(bytes: &[u8]) -> String {
    let mut checksum = ChecksumBuilder::default();
    checksum.add(bytes);
    checksum.finish().to_string()
}

/// Identifies the page's code, and with it the encoding of the messages.
pub(super) fn build_id() -> &'static str {
    static ID: LazyLock<String> =
        LazyLock::new(|| fingerprint(gzipped(PAGE_MODULE).unwrap_or_default()));
    &ID
}

/// Writes the viewer into a folder, for a static host. Other files in the folder are kept.
pub(crate) fn write(folder: &path::Path) -> anyhow::Result<()> {
    fn extract(from: &Dir, root: &path::Path) -> io::Result<()> {
        fs::create_dir_all(root.join(from.path()))?;
        for file in from.files() {
            fs::write(root.join(file.path()), unpacked(file.contents())?)?;
        }
        from.dirs().try_for_each(|inner| extract(inner, root))
    }
    anyhow::Context::with_context(extract(&SITE, folder), || {
        format!("cannot write to {}", folder.display())
    })
}

/// `base` is empty, or starts with a slash and ends without one. `config` is for the Share dialog.
pub(crate) fn routes<S: Clone + Send + Sync + 'static>(base: &str, config: Value) -> Router<S> {
    files(base, config)
        .route(&format!("{base}/"), get(|headers| asset(Path(INDEX.to_owned()), headers)))
}

/// The same routes, except for that of the page itself.
pub(super) fn files<S: Clone + Send + Sync + 'static>(base: &str, config: Value) -> Router<S> {
    Router::new()
        .without_v07_checks()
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
    let gzipped = gzipped(&path).map_err(|_| StatusCode::NOT_FOUND)?;
    let tag = format!("W/\"{}\"", fingerprint(gzipped));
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
        (headers, unpacked(gzipped).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?).into_response()
    })
}
