//! `flamewalk serve`: the viewer, and storage for the traces that its links name.
//!
//! The server keeps no state of its own, so any number of replicas can share one store.

mod admission;
mod bucket;
mod connections;
mod download;
mod id;
mod log;
mod refusal;
mod routes;
mod service;
mod store;
mod upload;

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::admission::Admission;
pub(crate) use self::admission::TOKEN;
pub(crate) use self::id::ShareId;
use self::service::Service;
use self::store::Store;
pub(crate) use self::upload::Receipt;
use crate::{signals, terminal};

const SWEEP_EVERY: Duration = Duration::from_secs(3600);
/// How long requests in progress get to finish after a signal to stop.
const GRACE: Duration = Duration::from_secs(20);
/// How long aborted uploads then get to delete their parts.
const ABORT_GRACE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Options {
    /// The address and port to listen on. Any but loopback needs a token
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7411")]
    listen: String,
    /// A folder, or s3://BUCKET/PREFIX, gs://… or az://… [default: flamewalk/shares in your data folder]
    #[arg(long, value_name = "URL_OR_DIR")]
    store: Option<String>,
    /// What an upload must give. Downloads need only their link
    #[arg(long, env = TOKEN, hide_env_values = true)]
    token: Option<String>,
    /// The most bytes in one upload
    #[arg(long, value_name = "SIZE", default_value = "2GB", value_parser = |text: &str| parse_size::parse_size(text))]
    max_size: u64,
    /// The most uploads that this replica takes in a minute
    #[arg(long, value_name = "N", default_value = "600")]
    uploads_per_minute: NonZeroU32,
    /// End every share this long after its upload at the latest, such as 90d. Older shares are deleted
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    max_age: Option<Duration>,
    /// Drop a connection that sends or takes nothing for this long
    #[arg(long, value_name = "DURATION", default_value = "60s", value_parser = duration)]
    idle_timeout: Duration,
    /// Serve under this path, for a proxy that does not strip it
    #[arg(long, value_name = "PATH", default_value = "", hide_default_value = true, value_parser = base_path)]
    base_path: String,
}

/// Parses a duration, capped so that adding it to a clock cannot overflow.
pub(crate) fn duration(text: &str) -> Result<Duration> {
    const MAX_SECONDS: u64 = 1000 * 365 * 86_400;
    let duration = humantime::parse_duration(text)?;
    ensure!(duration.as_secs() > 0, "it must be a second or more");
    Ok(duration.min(Duration::from_secs(MAX_SECONDS)))
}

/// Normalizes a base path to be empty, or to have a leading slash and no trailing slash.
fn base_path(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|it| it.is_ascii_alphanumeric() || "/-_.~".contains(it));
    let parts = text.split('/').filter(|part| !part.is_empty());
    is_plain
        .then(|| parts.flat_map(|part| ["/", part]).collect())
        .ok_or("write a plain path, such as /flamewalk")
}

/// Installs the TLS crypto provider. Call this before any use of TLS.
#[allow(
    deprecated,
    reason = "for its lack of post-quantum key exchange; the other provider takes minutes to build"
)]
pub(crate) fn choose_cryptography() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}

#[tokio::main]
pub(crate) async fn run(options: &Options) -> Result<()> {
    choose_cryptography();
    let Options { listen, base_path, .. } = options;
    let listener = TcpListener::bind(listen).await.with_context(|| {
        format!("cannot listen on {listen}; choose another HOST:PORT with --listen")
    })?;
    let (address, token) =
        (listener.local_addr()?, options.token.as_deref().filter(|it| !it.is_empty()));
    ensure!(
        address.ip().is_loopback() || token.is_some(),
        "other computers can reach {address}, so uploads need a token. Set {TOKEN} to a long random text"
    );
    let store = Store::open(options.store.as_deref(), options.max_age).await?;
    let service = Arc::new(Service {
        store,
        admission: Admission::new(token, options.uploads_per_minute),
        max_size: options.max_size,
        max_age: options.max_age,
        idle_timeout: options.idle_timeout,
        abort_uploads: CancellationToken::new(),
    });
    let (stopping, stop) = (CancellationToken::new(), signals::stop()?);
    writeln!(io::stdout(), "http://{address}{base_path}/")?;
    terminal::report(
        "flamewalk",
        &format!("keeping shares in {}; press Ctrl+C to stop", service.store.description),
    );
    tokio::spawn(sweep(service.clone()));
    let router = routes::router(service.clone(), base_path);
    let server = connections::serve(listener, router, options.idle_timeout, stopping.clone());
    let deadline = async {
        stop.await;
        stopping.cancel();
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        () = server => {}
        () = deadline => terminal::report("warning", "stopped with requests under way"),
    }
    service.abort_uploads.cancel();
    let _ = tokio::time::timeout(ABORT_GRACE, service.admission.idle()).await;
    Ok(())
}

async fn sweep(service: Arc<Service>) {
    loop {
        if let Err(error) = service.store.sweep().await {
            terminal::report(
                "warning",
                &format!("expired shares were not removed: {}", store::cause(&error)),
            );
        }
        tokio::time::sleep(SWEEP_EVERY).await;
    }
}
