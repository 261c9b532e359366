//! The local viewer's routes: the site, the engine, the files and source root named, and no more.
//!
//! Other users of the machine can reach loopback, so everything is behind an unguessable path.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State, WebSocketUpgrade};
use axum::http::header::{CONTENT_LENGTH, CONTENT_LOCATION, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use flamewalk_protocol::{BUILD_META, Link, Open, SERVED_FILES, SOCKET_PATH, bundle};
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::access::Access;
use super::loads::Loads;
use super::source_root::SourceRoot;
use super::versions::{AddressError, NamedPath, Target};
use super::{site, socket};
use crate::secrets;

/// The largest request on the socket. One that names ten thousand files takes about 1 MB.
const MAX_MESSAGE_BYTES: usize = 8 << 20;
const MAX_SESSIONS: usize = 64;

pub(crate) struct Viewer {
    /// The path that everything is under.
    pub(crate) token: String,
    access: Access,
    source_root: Option<SourceRoot>,
    loads: Arc<Loads>,
    sessions: Arc<Semaphore>,
}

impl Viewer {
    pub(crate) fn new(
        named: Vec<NamedPath>,
        access: Access,
        source_root: Option<SourceRoot>,
    ) -> Result<Viewer> {
        let (loads, sessions) = (Loads::new(named).into(), Semaphore::new(MAX_SESSIONS).into());
        Ok(Viewer { token: secrets::random()?, access, source_root, loads, sessions })
    }

    /// Starts to load a trace before any page has asked for it.
    pub(crate) fn preload(&self, open: &Open) -> Result<()> {
        self.loads.get(open).map(drop).map_err(anyhow::Error::msg)
    }

    /// `config` is served as `config.json`. The page opens `default_link` if its address has none.
    pub(crate) fn router(self, config: Value, default_link: Option<&Link>) -> Result<Router> {
        let mut head = format!("<meta name=\"{BUILD_META}\" content=\"{}\">\n", site::build_id());
        head.extend(default_link.map(bundle::link_element));
        let page = Html(site::text(bundle::INDEX)?.replacen("<title>", &(head + "<title>"), 1));
        // Some proxies pass their own path on, and others remove it.
        let mut prefixes = vec![""];
        prefixes.extend(self.access.proxy.iter().map(|url| url.path().trim_end_matches('/')));
        prefixes.dedup();
        let mut router = Router::new().without_v07_checks();
        for base in prefixes.into_iter().map(|prefix| format!("{prefix}/{}", self.token)) {
            router = router
                .route(&format!("{base}/"), get(page.clone()))
                .route(&format!("{base}/engine"), get(engine))
                .route(&format!("{base}/source"), get(source))
                .route(&format!("{base}/{SERVED_FILES}{{*address}}"), get(file))
                .merge(site::files(&base, config.clone()));
        }
        let viewer = Arc::new(self);
        let router = router.layer(middleware::from_fn(site::guard));
        Ok(router.layer(middleware::from_fn_with_state(viewer.clone(), guard)).with_state(viewer))
    }

    /// The address relative to the page.
    fn relative<'a>(&self, uri: &'a Uri) -> &'a str {
        let whole = uri.path_and_query().map_or("", |it| it.as_str());
        whole.split_once(&format!("/{}/", self.token)).map_or("", |(_, relative)| relative)
    }
}

async fn guard(State(viewer): State<Arc<Viewer>>, request: Request, next: Next) -> Response {
    const REFUSAL: &str =
        "This viewer answers only to 127.0.0.1, localhost and the host of --proxy-url.\n";
    match viewer.access.allows_host(request.headers()) {
        true => next.run(request).await,
        false => (StatusCode::FORBIDDEN, REFUSAL).into_response(),
    }
}

async fn engine(
    State(viewer): State<Arc<Viewer>>,
    (uri, headers): (Uri, HeaderMap),
    upgrade: WebSocketUpgrade,
) -> Result<Response, (StatusCode, &'static str)> {
    if !viewer.access.allows_origin(&headers) {
        return Err((StatusCode::FORBIDDEN, "Only this viewer's own page may use its engine.\n"));
    } else if viewer.relative(&uri).strip_prefix(SOCKET_PATH) != Some(site::build_id()) {
        return Err((StatusCode::CONFLICT, "The page is of another build. Reload it.\n"));
    }
    let permit = viewer.sessions.clone().try_acquire_owned();
    let permit =
        permit.map_err(|_| (StatusCode::SERVICE_UNAVAILABLE, "Too many pages are open.\n"))?;
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    Ok(upgrade.on_upgrade(move |socket| socket::serve(socket, viewer.loads.clone(), permit)))
}

/// The page fetches a file to share it, or to open it in a worker beside a dropped file.
async fn file(State(viewer): State<Arc<Viewer>>, uri: Uri) -> Result<Response, StatusCode> {
    const CHUNK_BYTES: u64 = 1 << 20;
    let own_name = uri.path().rsplit('/').next().unwrap_or_default().to_owned();
    let find = move || match Target::find(&viewer.loads.named, viewer.relative(&uri)) {
        Ok(target) if !target.is_folder() => {
            Ok((target.files()[0].content().map_err(|_| StatusCode::GONE)?, target.location()))
        }
        Err(AddressError::Gone(_)) => Err(StatusCode::GONE),
        _ => Err(StatusCode::NOT_FOUND),
    };
    let (content, location) = spawn_blocking(find).await.map_err(|_| StatusCode::GONE)??;
    let headers = [
        (CONTENT_TYPE, "application/octet-stream".to_owned()),
        (CONTENT_LENGTH, content.size().to_string()),
        (CONTENT_LOCATION, own_name + &location),
    ];
    Ok((headers, Body::from_stream(content.chunks(CHUNK_BYTES))).into_response())
}

/// The page asks for any file that a frame names, so a file that is not there is no error.
async fn source(State(viewer): State<Arc<Viewer>>, uri: Uri) -> Response {
    let read = move || {
        let (_, path) =
            url::form_urlencoded::parse(uri.query()?.as_bytes()).find(|it| it.0 == "path")?;
        viewer.source_root.as_ref()?.read(&path)
    };
    match spawn_blocking(read).await {
        Ok(Some(content)) => content.into_response(),
        _ => StatusCode::NO_CONTENT.into_response(),
    }
}
