//! Accepts connections from the internet: bounded in number, and dropped when they stall.

use anyhow::Result;
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use prometheus_client::metrics::gauge::Gauge;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

const MAX_CONNECTIONS: usize = 4096;
/// Also ends a connection that is idle for so long.
const HEADER_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_HEADER_BYTES: usize = 64 * 1024;
/// Longer than a post waits for the store.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(25);

/// Accepts until `closing` resolves, then finishes the requests under way. `open` counts the
/// connections.
pub async fn serve(
    listener: std::net::TcpListener,
    router: Router,
    open: &Gauge,
    closing: impl Future,
) -> Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let mut closing = std::pin::pin!(closing);
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let graceful = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIMEOUT)
        .max_buf_size(MAX_HEADER_BYTES);
    loop {
        let (place, accepted) = tokio::select! {
            next = async {
                (places.clone().acquire_owned().await, listener.accept().await)
            } => next,
            _ = &mut closing => break,
        };
        let Ok((stream, _)) = accepted else {
            // Most likely there are no descriptors left, until some connection ends.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let connection = graceful.watch(
            http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone())),
        );
        let open = open.clone();
        tokio::spawn(async move {
            open.inc();
            let _ = connection.await;
            open.dec();
            drop(place);
        });
    }
    drop(listener);
    if tokio::time::timeout(SHUTDOWN_TIMEOUT, graceful.shutdown()).await.is_err() {
        tracing::warn!(
            connections = open.get(),
            "closed connections whose requests had not finished"
        );
    }
    Ok(())
}
