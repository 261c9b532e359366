//! The local viewer: the embedded site and the files named, and nothing else.
//!
//! Other users of the machine can reach loopback, so everything is behind an unguessable path.
//! A web page can point its own host name at loopback, so the Host header must name this machine.

use std::io;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::body::Body;
use axum::extract::{self, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_LOCATION, CONTENT_TYPE, HOST};
use axum::http::uri::Authority;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;
use tokio::task::spawn_blocking;

use super::site;
use super::snapshots::Snapshots;
use crate::secrets;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

pub(crate) struct ServedFile {
    /// The last part of its address, which the page shows as the title.
    pub(crate) name: String,
    pub(crate) content: Snapshots,
}

pub(crate) struct Viewer {
    token: String,
    files: Vec<ServedFile>,
}

impl Viewer {
    pub(crate) fn new(files: Vec<ServedFile>) -> Result<Viewer> {
        Ok(Viewer { token: secrets::random()?, files })
    }

    /// The path that everything is under, with no slash at the end.
    pub(crate) fn base(&self) -> String {
        format!("/{}", self.token)
    }

    /// The address of each file, relative to the page.
    pub(crate) fn file_urls(&self) -> impl Iterator<Item = String> {
        let numbered = self.files.iter().enumerate();
        numbered.map(|(number, file)| {
            format!("files/{number}/{}", utf8_percent_encode(&file.name, ESCAPED))
        })
    }

    /// `config` is served as `config.json`.
    pub(crate) fn router(self, config: Value) -> Router {
        let base = self.base();
        site::routes(&base, config)
            .route(&format!("{base}/files/{{number}}/{{name}}"), get(trace))
            .layer(middleware::from_fn(site::guard))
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
    next.run(request).await
}

#[derive(Deserialize)]
struct Parameters {
    /// Without it, the file is served as it is now.
    version: Option<u64>,
}

/// The address only picks one of the files named; no part of it reaches the file system.
async fn trace(
    State(viewer): State<Arc<Viewer>>,
    extract::Path((number, name)): extract::Path<(usize, String)>,
    Query(Parameters { version }): Query<Parameters>,
) -> Result<Response, StatusCode> {
    const CHUNK: u64 = 1 << 20;
    viewer.files.get(number).filter(|file| file.name == name).ok_or(StatusCode::NOT_FOUND)?;
    let find = move || {
        let content = &viewer.files[number].content;
        version.map_or_else(|| content.latest().ok(), |version| content.version(version))
    };
    let snapshot = spawn_blocking(find).await.ok().flatten().ok_or(StatusCode::GONE)?;
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".to_owned()),
        (CONTENT_LENGTH, snapshot.size.to_string()),
    ];
    let location = snapshot.version.map(|version| {
        [(CONTENT_LOCATION, format!("{}?version={version}", utf8_percent_encode(&name, ESCAPED)))]
    });
    let chunks = futures_util::stream::try_unfold(0, move |offset| {
        let snapshot = snapshot.clone();
        async move {
            if offset >= snapshot.size {
                return io::Result::Ok(None);
            }
            let bytes = spawn_blocking(move || snapshot.read_at(offset, CHUNK)).await??;
            let end = offset + bytes.len() as u64;
            Ok(Some((bytes, end)))
        }
    });
    Ok((headers, location, Body::from_stream(chunks)).into_response())
}
