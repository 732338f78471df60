//! Puts the routes together, starts the background work, and serves until told to end.

use super::access::Access;
use super::arrivals::ArrivalLog;
use super::collector::{self, Collector, Committer, Readiness, retention};
use super::dashboard::Dashboard;
use super::metrics::Metrics;
use super::reader::Reader;
use super::reading::Reading;
use super::replies::Failure;
use super::semaphore::Semaphore;
use super::settings::Settings;
use super::{access, api, connections, dashboard, signals};
use crate::store::Store;
use anyhow::Result;
use axum::http::{StatusCode, Uri};
use axum::middleware;
use axum::response::IntoResponse;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Serves until the process is told to end, then finishes the requests under way.
pub fn run(listener: TcpListener, store: Arc<dyn Store>, settings: Settings) -> Result<()> {
    let Settings { access, control, retention_ms, budgets, drain, is_store_up, capacity } =
        settings;
    let metrics = Arc::new(Metrics::new());
    let readiness = Arc::new(Readiness::new(is_store_up.then(Instant::now)));
    if let Some(retention_ms) = retention_ms {
        let (store, metrics) = (store.clone(), metrics.clone());
        std::thread::spawn(move || retention::enforce(&*store, retention_ms, &metrics));
    }
    let (watched, watcher) = (store.clone(), readiness.clone());
    std::thread::spawn(move || watcher.watch(&*watched));
    let arrivals = Arc::new(ArrivalLog::new());
    let collector = Collector {
        arrivals: arrivals.clone(),
        committer: Committer::start(
            store.clone(),
            capacity.queued_bytes,
            capacity.commit_wait,
            readiness.clone(),
            metrics.clone(),
        ),
        bodies: Semaphore::new(capacity.body_bytes, &metrics.body_bytes),
        control,
        readiness: readiness.clone(),
        metrics: metrics.clone(),
    };
    let reader = Reader::new(store, capacity, metrics.clone());
    let reading = Reading::new(reader, arrivals, budgets, capacity.quick_answer);
    let pages = Dashboard::new(reading.clone(), capacity);
    let can_be_read = !matches!(access, Access::Closed);
    let guarded = api::routes()
        .with_state(reading)
        .merge(dashboard::routes(pages.clone()))
        .route_layer(middleware::from_fn_with_state(access.clone(), access::guard));
    let router = collector::routes(collector, access)
        .merge(guarded)
        .fallback(async |uri: Uri| {
            if !uri.path().starts_with("/v1/") {
                return dashboard::no_such_page(&uri);
            }
            Failure::new(StatusCode::NOT_FOUND, "there is no such path; see /v1/openapi.json")
                .into_response()
        })
        .method_not_allowed_fallback(async || {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "this path does not take that method")
        });
    signals::until_done(async |mut signals| {
        let (address, version) = (listener.local_addr()?, env!("CARGO_PKG_VERSION"));
        tracing::info!(%address, version, "listening");
        if can_be_read {
            tokio::spawn(dashboard::keep_ready(pages));
        }
        let drained = async {
            let drain = if signals.next().await == signals::Ending::Terminate {
                drain
            } else {
                Duration::ZERO
            };
            readiness.note_stopping();
            tracing::info!(drain_seconds = drain.as_secs_f64(), "shutting down");
            let _ = tokio::time::timeout(drain, signals.next()).await;
        };
        connections::serve(listener, router, &metrics.connections, drained).await?;
        tracing::info!("stopped");
        Ok(())
    })
}
