//! `POST api/shares`. No field of a receipt may be renamed or removed.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use async_compression::tokio::bufread::GzipEncoder;
use axum::Json;
use axum::body::{Body, BodyDataStream};
use axum::extract::{Query, State};
use axum::http::header::CONTENT_LENGTH;
use axum::http::{HeaderMap, StatusCode};
use flamewalk_protocol::{Compression, Link, Place, Source, grouped};
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufRead, AsyncReadExt, AsyncWriteExt};
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_util::io::StreamReader;

use super::admission::SMALL_UPLOAD_BYTES;
use super::id::ShareId;
use super::refusal::Refusal;
use super::service::Service;

/// Closing a connection on a client that is still sending resets it, and the answer is lost.
/// So the rest of a refused upload is read and thrown away for this long.
const LINGER: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
pub(crate) struct Receipt {
    pub(crate) id: String,
    /// Relative to the server's root, whose public address only the client knows.
    link: String,
    pub(crate) secret: String,
    /// In seconds since 1970.
    pub(crate) expires: Option<u64>,
}

#[derive(Deserialize)]
pub(super) struct Parameters {
    /// In seconds from now.
    expires: Option<u64>,
}

pub(super) async fn upload(
    State(service): State<Arc<Service>>,
    Query(parameters): Query<Parameters>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<Receipt>), Refusal> {
    let (answer, answered) = oneshot::channel();
    // Use a task: a handler is dropped if the client disconnects, leaving parts in the bucket.
    tokio::spawn(async move {
        let mut body = body.into_data_stream();
        let outcome = receive(&service, parameters, &headers, &mut body).await;
        let is_refused = outcome.is_err();
        match answer.send(outcome) {
            // Nobody has the link or the secret, so nobody could ever read or delete it.
            Err(Ok(receipt)) => {
                _ = service.store.delete(&ShareId::of_secret(&receipt.secret)).await
            }
            Ok(()) if is_refused => {
                _ = timeout(LINGER, async { while let Some(Ok(_)) = body.next().await {} }).await
            }
            _ => {}
        }
    });
    let receipt = answered.await.map_err(|error| Refusal::of_store(&error))??;
    Ok((StatusCode::CREATED, Json(receipt)))
}

async fn receive(
    service: &Service,
    parameters: Parameters,
    headers: &HeaderMap,
    body: &mut BodyDataStream,
) -> Result<Receipt, Refusal> {
    let _slot = service.admission.admit(headers).await?;
    let refusal = |error| explain(service, &error);
    let stated = headers.get(CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse::<u64>().ok());
    if stated.is_some_and(|length| length > service.max_size) {
        return Err(refusal(ErrorKind::FileTooLarge.into()));
    }
    // An upload waits for a large-upload slot only once it has proved to be large.
    let (mut rest, mut head) = (limited(service, body), Vec::new());
    (&mut rest).take(SMALL_UPLOAD_BYTES).read_to_end(&mut head).await.map_err(refusal)?;
    let _large_slot = match head.len() as u64 {
        SMALL_UPLOAD_BYTES => Some(service.admission.admit_large().await?),
        _ => None,
    };

    let wanted = parameters.expires.map(Duration::from_secs);
    let secret = ShareId::new_secret(wanted.into_iter().chain(service.max_age).min())
        .map_err(|error| Refusal::of_store(&*error))?;
    let id = ShareId::of_secret(&secret);
    let (mut whole, mut writer) = (AsyncReadExt::chain(&*head, rest), service.store.writer(&id));
    let written = match Compression::detect(&head) {
        Some(_) => tokio::io::copy_buf(&mut whole, &mut writer).await,
        None => tokio::io::copy(&mut GzipEncoder::new(whole), &mut writer).await,
    };
    if let Err(error) = written {
        let _ = writer.abort().await;
        return Err(refusal(error));
    }
    writer.shutdown().await.map_err(|error| Refusal::of_store(&error))?;
    let source = Source::new(Place::Share, id.to_string(), None);
    let link = Link::new(vec![source], Default::default(), Default::default());
    Ok(Receipt { id: id.to_string(), link: format!("./{link}"), secret, expires: id.expires })
}

/// The body as a reader. It fails with `FileTooLarge` over the size limit, and with
/// `ConnectionAborted` if the client stalls or disconnects.
fn limited<'a>(
    service: &'a Service,
    body: &'a mut BodyDataStream,
) -> impl AsyncBufRead + Unpin + Send + 'a {
    let chunks = futures_util::stream::try_unfold((body, 0), move |(body, size)| async move {
        let next = timeout(service.idle_timeout, body.next());
        match service.abort_uploads.run_until_cancelled(next).await {
            Some(Ok(Some(Ok(chunk)))) => match size + chunk.len() as u64 {
                size if size > service.max_size => Err(io::Error::from(ErrorKind::FileTooLarge)),
                size => Ok(Some((chunk, (body, size)))),
            },
            Some(Ok(None)) if size > 0 => Ok(None),
            _ => Err(ErrorKind::ConnectionAborted.into()),
        }
    });
    StreamReader::new(Box::pin(chunks.fuse()))
}

fn explain(service: &Service, error: &io::Error) -> Refusal {
    match error.kind() {
        ErrorKind::FileTooLarge => Refusal(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!(
                "This server takes {} bytes in an upload. Cut out a piece with `flamewalk export`",
                grouped(service.max_size)
            ),
        ),
        ErrorKind::ConnectionAborted => Refusal(
            StatusCode::BAD_REQUEST,
            "The upload is empty, or broke off. Send it again".to_owned(),
        ),
        _ => Refusal::of_store(error),
    }
}
