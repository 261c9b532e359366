//! Accepts connections, and drops those that stall. `axum::serve` has no timeouts.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;

/// Returns once `stopping` is cancelled and every request under way has been answered.
pub(super) async fn serve(
    mut listener: TcpListener,
    router: Router,
    idle_timeout: Duration,
    stopping: CancellationToken,
) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            // Unlike tokio's `accept`, axum's waits and retries when file descriptors run out.
            (stream, _) = Listener::accept(&mut listener) => {
                connections.spawn(answer(stream, router.clone(), idle_timeout, stopping.clone()));
            }
            Some(_) = connections.join_next() => {}
            () = stopping.cancelled() => break,
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn answer(
    stream: TcpStream,
    router: Router,
    idle_timeout: Duration,
    stopping: CancellationToken,
) {
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(idle_timeout));
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        // This timeout also applies between requests. An upload's body has its own timeout.
        .header_read_timeout(idle_timeout)
        .serve_connection(TokioIo::new(Box::pin(stream)), TowerToHyperService::new(router));
    let mut connection = pin!(connection);
    if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
