//! Logs each request by its route, never its path: anyone who has a share's id can read it.

use std::time::{Instant, SystemTime};

use axum::body::Body;
use axum::extract::{MatchedPath, Request};
use axum::http::Method;
use axum::http::header::CONTENT_LENGTH;
use axum::middleware::Next;
use axum::response::Response;
use futures_util::TryStreamExt;

use crate::terminal;

/// A log line, written on drop. For a download, that is when the body ends or is abandoned.
struct Entry {
    request: String,
    began: Instant,
    /// `None` until there is a response.
    status: Option<u16>,
    length: u64,
    sent: u64,
}

pub(super) async fn log(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("(no route)", MatchedPath::as_str);
    let mut entry = Entry {
        request: format!("{} {route}", request.method()),
        began: Instant::now(),
        status: None,
        length: 0,
        sent: 0,
    };
    let is_get = request.method() == Method::GET;
    let response = next.run(request).await;
    entry.status = Some(response.status().as_u16());
    let length =
        response.headers().get(CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    let Some(length) = length.filter(|_| is_get && response.status().is_success()) else {
        return response;
    };
    entry.length = length;
    response.map(|body| {
        Body::from_stream(body.into_data_stream().inspect_ok(move |chunk| entry.count(chunk.len())))
    })
}

impl Entry {
    fn count(&mut self, bytes: usize) {
        self.sent += bytes as u64;
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let outcome = match self.status {
            None => "left by the client".to_owned(),
            Some(_) if self.sent < self.length => {
                format!("cut off after {} of {} bytes", self.sent, self.length)
            }
            Some(status) => status.to_string(),
        };
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let elapsed = self.began.elapsed().as_millis();
        terminal::report(&time, &format!("{} {outcome} {elapsed} ms", self.request));
    }
}
