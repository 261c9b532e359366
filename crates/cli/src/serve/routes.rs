//! The share server's routes. None of them, and no field of a receipt, may be renamed or removed.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use async_compression::tokio::bufread::GzipEncoder;
use axum::body::Body;
use axum::extract::{MatchedPath, Path, Query, Request, State};
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, RETRY_AFTER,
};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use flamewalk_protocol::{Compression, Link, Place, SHARES, Source, grouped};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::io::{AsyncBufRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio_util::io::StreamReader;

use super::ShareId;
use super::admission::{Admission, bearer};
use super::store::{Store, cause};
use crate::{site, terminal};

/// An upload that sends nothing for this long gives up its turn.
const SILENCE: Duration = Duration::from_secs(60);

pub(super) struct Service {
    pub(super) store: Store,
    pub(super) admission: Admission,
    pub(super) max_size: u64,
    pub(super) max_age: Option<Duration>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub(crate) id: String,
    /// Relative to the server's root, whose public address only the client knows.
    link: String,
    pub(crate) secret: String,
    /// In seconds since 1970.
    expires: Option<u64>,
}

/// With the cause and what to try.
pub(super) struct Refusal(pub(super) StatusCode, pub(super) String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let retry = (self.0 == StatusCode::TOO_MANY_REQUESTS).then_some([(RETRY_AFTER, "60")]);
        (self.0, retry, self.1 + ".\n").into_response()
    }
}

impl Refusal {
    fn absent() -> Refusal {
        Refusal(
            StatusCode::NOT_FOUND,
            "There is no such share. It may have expired or been deleted".to_owned(),
        )
    }

    fn of_store(error: &dyn std::error::Error) -> Refusal {
        terminal::tell("error", &cause(error));
        Refusal(
            StatusCode::SERVICE_UNAVAILABLE,
            "The server's store failed. Try again, or see its log".to_owned(),
        )
    }
}

impl From<object_store::Error> for Refusal {
    fn from(error: object_store::Error) -> Refusal {
        if matches!(error, object_store::Error::NotFound { .. }) {
            Refusal::absent()
        } else {
            Refusal::of_store(&error)
        }
    }
}

pub(super) fn router(service: Arc<Service>, base: &str) -> Router {
    let shares = Router::new()
        .route(&format!("{base}/{SHARES}"), post(upload))
        .route(&format!("{base}/{SHARES}/{{id}}"), get(download).delete(delete))
        .layer(middleware::from_fn(allow_other_sites));
    let mut router =
        site::routes(base, json!({"server": "./", "needs_token": service.admission.needs_token()}))
            .route(&format!("{base}/health"), get(health))
            .merge(shares);
    if let Some((_, last)) = base.rsplit_once('/') {
        // The page's own addresses are relative to a folder.
        router = router.route(base, get(Redirect::permanent(&format!("{last}/"))));
    }
    router
        .layer(middleware::from_fn(site::guard))
        .layer(middleware::from_fn(log))
        .with_state(service)
}

/// By its route, never its path: an id is as good as the link.
async fn log(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map_or("(no route)", MatchedPath::as_str);
    let (line, began) = (format!("{} {route}", request.method()), Instant::now());
    let response = next.run(request).await;
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    terminal::tell(
        &time,
        &format!("{line} {} {} ms", response.status().as_u16(), began.elapsed().as_millis()),
    );
    response
}

/// A viewer on another host may use this server. No cookie is involved.
async fn allow_other_sites(request: Request, next: Next) -> Response {
    let headers = [
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
        (ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type"),
    ];
    match *request.method() {
        Method::OPTIONS => (StatusCode::NO_CONTENT, headers).into_response(),
        _ => (headers, next.run(request).await).into_response(),
    }
}

async fn health(State(service): State<Arc<Service>>) -> Result<&'static str, Refusal> {
    service.store.check().await.map(|()| "ok\n").map_err(|error| Refusal::of_store(&*error))
}

#[derive(Deserialize)]
struct Wishes {
    /// In seconds from now.
    expires: Option<u64>,
}

async fn upload(
    State(service): State<Arc<Service>>,
    Query(wishes): Query<Wishes>,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse, Refusal> {
    let _turn = service.admission.admit(&headers).await?;
    let too_large = || {
        let advice = format!(
            "This server takes {} bytes in an upload. Cut out a piece with `flamewalk export`",
            grouped(service.max_size)
        );
        Refusal(StatusCode::PAYLOAD_TOO_LARGE, advice)
    };
    let stated =
        headers.get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if stated.is_some_and(|length| length > service.max_size) {
        return Err(too_large());
    }
    let lifetime = wishes.expires.map(Duration::from_secs).into_iter().chain(service.max_age).min();
    let secret = ShareId::new_secret(lifetime).map_err(|error| Refusal::of_store(&*error))?;
    let id = ShareId::of_secret(&secret);
    let mut writer = service.store.writer(&id);
    if let Err(error) = pack(limited(body, service.max_size), &mut writer).await {
        let _ = writer.abort().await;
        return Err(match error.kind() {
            ErrorKind::FileTooLarge => too_large(),
            ErrorKind::ConnectionAborted => Refusal(
                StatusCode::BAD_REQUEST,
                "The upload is empty, or broke off. Send it again".to_owned(),
            ),
            _ => Refusal::of_store(&error),
        });
    }
    writer.shutdown().await.map_err(|error| Refusal::of_store(&error))?;
    let link = Link::new(
        vec![Source::new(Place::Share, id.to_string(), None)],
        Default::default(),
        Default::default(),
    );
    Ok((
        StatusCode::CREATED,
        Json(Receipt {
            id: id.to_string(),
            link: format!("./{link}"),
            secret,
            expires: id.expires,
        }),
    ))
}

/// It fails with `FileTooLarge`, or with `ConnectionAborted` if the client does.
fn limited(body: Body, most: u64) -> impl AsyncBufRead + Unpin {
    let chunks = futures_util::stream::try_unfold(
        (body.into_data_stream(), 0),
        move |(mut chunks, size)| async move {
            match tokio::time::timeout(SILENCE, chunks.next()).await {
                Ok(Some(Ok(chunk))) if size + chunk.len() as u64 > most => {
                    Err(io::Error::from(ErrorKind::FileTooLarge))
                }
                Ok(Some(Ok(chunk))) => {
                    let size = size + chunk.len() as u64;
                    Ok(Some((chunk, (chunks, size))))
                }
                Ok(None) if size > 0 => Ok(None),
                _ => Err(ErrorKind::ConnectionAborted.into()),
            }
        },
    );
    StreamReader::new(Box::pin(chunks.fuse()))
}

async fn pack(
    mut content: impl AsyncBufRead + Unpin,
    out: &mut (impl AsyncWrite + Unpin),
) -> io::Result<u64> {
    let mut head = Vec::new();
    (&mut content).take(Compression::MAGIC_BYTES as u64).read_to_end(&mut head).await?;
    let mut whole = AsyncReadExt::chain(&*head, content);
    match Compression::detect(&head).is_some() {
        true => tokio::io::copy_buf(&mut whole, out).await,
        false => tokio::io::copy(&mut GzipEncoder::new(whole), out).await,
    }
}

async fn download(
    State(service): State<Arc<Service>>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, Refusal> {
    let id = ShareId::parse(&id).filter(|id| !id.has_expired()).ok_or_else(Refusal::absent)?;
    let object = service.store.get(&id).await?;
    // Whatever the bytes are, no browser may take them for a page of this site.
    let headers = [
        (CONTENT_TYPE, "application/octet-stream"),
        (CONTENT_DISPOSITION, "attachment"),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
    ];
    Ok((headers, [(CONTENT_LENGTH, object.meta.size)], Body::from_stream(object.into_stream())))
}

async fn delete(
    State(service): State<Arc<Service>>,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<StatusCode, Refusal> {
    let id = ShareId::parse(&id).ok_or_else(Refusal::absent)?;
    if bearer(&headers).map(ShareId::of_secret).as_ref() != Some(&id) {
        return Err(Refusal(
            StatusCode::FORBIDDEN,
            "Deleting a share needs the secret that its upload gave".to_owned(),
        ));
    }
    service.store.delete(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}
