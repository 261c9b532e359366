//! `GET api/shares/ID`

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header::{
    ACCEPT_RANGES, CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_RANGE, CONTENT_SECURITY_POLICY,
    CONTENT_TYPE, ETAG, IF_RANGE, RANGE,
};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use http_range::{HttpRange, HttpRangeParseError};

use super::id::ShareId;
use super::refusal::Refusal;
use super::service::Service;
use super::store::cause;
use crate::terminal;

pub(super) async fn download(
    State(service): State<Arc<Service>>,
    Path(id): Path<String>,
    method: Method,
    request: HeaderMap,
) -> Result<Response, Refusal> {
    let id = ShareId::parse(&id).filter(|id| !id.has_expired()).ok_or_else(Refusal::absent)?;
    let size = service.store.size(&id).await?.ok_or_else(Refusal::absent)?;
    // The bytes under an id never change, so any tag that is the same on all replicas will do.
    let tag = format!("\"{size:x}\"");
    let is_same = request.get(IF_RANGE).is_none_or(|known| *known == *tag);
    let ranges = request.get(RANGE).filter(|_| is_same && method == Method::GET);
    let part = match ranges.map(|it| HttpRange::parse_bytes(it.as_bytes(), size)) {
        Some(Ok(ranges)) if ranges.len() == 1 && ranges[0].length > 0 => {
            Some(ranges[0].start..ranges[0].start + ranges[0].length)
        }
        Some(Err(HttpRangeParseError::NoOverlap)) => {
            let words = format!("This share has only {size} bytes");
            let refusal = Refusal(StatusCode::RANGE_NOT_SATISFIABLE, words);
            return Ok(([(CONTENT_RANGE, format!("bytes */{size}"))], refusal).into_response());
        }
        // HTTP allows answering several ranges, or a malformed one, with the whole file.
        _ => None,
    };
    let status = if part.is_some() { StatusCode::PARTIAL_CONTENT } else { StatusCode::OK };
    let content_range = part
        .as_ref()
        .map(|it| [(CONTENT_RANGE, format!("bytes {}-{}/{size}", it.start, it.end - 1))]);
    let range = part.unwrap_or(0..size);
    let headers = [
        // Whatever the bytes are, no browser may take them for a page of this site.
        (CONTENT_TYPE, "application/octet-stream"),
        (CONTENT_DISPOSITION, "attachment"),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
        (ACCEPT_RANGES, "bytes"),
        (ETAG, &tag),
        (CONTENT_LENGTH, &(range.end - range.start).to_string()),
    ];
    let body = if method == Method::HEAD || range.is_empty() {
        Body::empty()
    } else {
        let chunks = service.store.read(&id, range).await?;
        Body::from_stream(chunks.inspect_err(|error| terminal::report("error", &cause(error))))
    };
    Ok((status, headers, content_range, body).into_response())
}
