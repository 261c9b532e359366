//! The local viewer: the embedded site and the files named, and nothing else.
//!
//! Other users of the machine can reach loopback, so everything is behind an unguessable path.
//! A web page can point its own host name at loopback, so the Host header must name this machine.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::body::Body;
use axum::extract::{self, Request, State};
use axum::http::StatusCode;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, REFERRER_POLICY,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use include_dir::{Dir, include_dir};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use tokio_util::io::ReaderStream;

use crate::input::Rereadable;

static SITE: Dir = include_dir!("$OUT_DIR/site");

/// `connect-src` is open because a link may name a trace anywhere.
const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; \
    style-src 'self'; img-src 'self'; connect-src *; base-uri 'none'; form-action 'none'";

pub(crate) struct ServedFile {
    /// The last part of its address, which the page shows as the title.
    pub(crate) name: String,
    pub(crate) content: Rereadable,
}

pub(crate) struct Viewer {
    token: String,
    files: Vec<ServedFile>,
}

impl Viewer {
    pub(crate) fn new(files: Vec<ServedFile>) -> Result<Viewer> {
        Ok(Viewer { token: format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?), files })
    }

    /// The path that everything is under, with no slash at the end.
    pub(crate) fn base(&self) -> String {
        format!("/{}", self.token)
    }

    /// Relative to the page.
    pub(crate) fn file_urls(&self) -> impl Iterator<Item = String> {
        const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
        let numbered = self.files.iter().enumerate();
        numbered.map(|(number, file)| {
            format!("files/{number}/{}", utf8_percent_encode(&file.name, ESCAPED))
        })
    }

    pub(crate) fn router(self) -> Router {
        let base = self.base();
        Router::new()
            .route(&format!("{base}/"), get(|| asset(extract::Path("index.html".to_owned()))))
            .route(&format!("{base}/files/{{number}}/{{name}}"), get(trace))
            .route(&format!("{base}/{{*path}}"), get(asset))
            .layer(middleware::from_fn(guard))
            .with_state(Arc::new(self))
    }
}

async fn guard(request: Request, next: Next) -> Response {
    let authority =
        request.headers().get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    // Any port will do, since an SSH tunnel may end on another one.
    if !authority
        .is_some_and(|authority| matches!(authority.host(), "127.0.0.1" | "localhost" | "[::1]"))
    {
        return (StatusCode::FORBIDDEN, "This viewer answers only to 127.0.0.1 and localhost.\n")
            .into_response();
    }
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "no-referrer"),
        (CACHE_CONTROL, "no-store"),
    ];
    (headers, next.run(request).await).into_response()
}

async fn asset(extract::Path(path): extract::Path<String>) -> Result<Response, StatusCode> {
    let file = SITE.get_file(&path).ok_or(StatusCode::NOT_FOUND)?;
    let content_type = mime_guess::from_path(&path).first_or_octet_stream();
    Ok(([(CONTENT_TYPE, content_type.as_ref())], file.contents()).into_response())
}

/// The address only picks one of the files named; no part of it reaches the file system.
async fn trace(
    State(viewer): State<Arc<Viewer>>,
    extract::Path((number, name)): extract::Path<(usize, String)>,
) -> Result<Response, StatusCode> {
    const CHUNK: usize = 1 << 20;
    let served =
        viewer.files.get(number).filter(|file| file.name == name).ok_or(StatusCode::NOT_FOUND)?;
    let file = tokio::fs::File::open(served.content.path()).await.map_err(|_| StatusCode::GONE)?;
    let length = file.metadata().await.map_err(|_| StatusCode::GONE)?.len();
    // A trace that is still being written must not outgrow the length that was promised.
    let body = Body::from_stream(ReaderStream::with_capacity(
        tokio::io::AsyncReadExt::take(file, length),
        CHUNK,
    ));
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".to_owned()),
        (CONTENT_LENGTH, length.to_string()),
    ];
    Ok((headers, body).into_response())
}
