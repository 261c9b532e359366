//! The share server's routes. None of them may be renamed or removed.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS,
};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use flamewalk_protocol::SHARES;
use serde_json::json;

use super::admission::bearer;
use super::download::download;
use super::id::ShareId;
use super::log::log;
use super::refusal::Refusal;
use super::service::Service;
use super::upload::upload;
use crate::viewer::site;

pub(super) fn router(service: Arc<Service>, base: &str) -> Router {
    let shares = Router::new()
        .route(&format!("{base}/{SHARES}"), post(upload))
        .route(&format!("{base}/{SHARES}/{{id}}"), get(download).delete(delete))
        .layer(middleware::from_fn(allow_other_sites));
    let config = json!({
        "server": "./",
        "needs_token": service.admission.needs_token(),
        "max_age": service.max_age.map(|it| it.as_secs()),
    });
    let mut router =
        site::routes(base, config).route(&format!("{base}/health"), get(health)).merge(shares);
    if let Some((_, last)) = base.rsplit_once('/') {
        // Redirect to a trailing slash, because the page's own addresses are relative.
        router = router.route(base, get(Redirect::permanent(&format!("{last}/"))));
    }
    router
        .layer(middleware::from_fn(site::guard))
        .layer(middleware::from_fn(log))
        .with_state(service)
}

/// A viewer on another host may use this server. No cookie is involved.
async fn allow_other_sites(request: Request, next: Next) -> Response {
    let headers = [
        (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
        (ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, if-range, range"),
        (ACCESS_CONTROL_EXPOSE_HEADERS, "accept-ranges, content-range, etag"),
    ];
    match *request.method() {
        Method::OPTIONS => (StatusCode::NO_CONTENT, headers).into_response(),
        _ => (headers, next.run(request).await).into_response(),
    }
}

async fn health(State(service): State<Arc<Service>>) -> Result<&'static str, Refusal> {
    service.store.check().await.map(|()| "ok\n").map_err(|error| Refusal::of_store(&*error))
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
