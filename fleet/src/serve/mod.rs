//! The HTTP server: the collector, and the routes that read.

mod access;
mod api;
mod collect;
mod commit;
mod connections;
pub mod control;
pub mod exporter;
mod hangs_api;
mod hangs_page;
mod insight_pages;
mod metrics;
mod pages;
mod parameters;
mod probes;
mod read;
mod retention;
mod room;
mod signals;
mod vitals;

use crate::store::Store;
use anyhow::Result;
use axum::Router;
use axum::http::StatusCode;
use axum::routing::post;
use control::Control;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use access::Access;

/// How much may be under way before requests are told to come back later.
#[derive(Clone, Copy)]
pub struct Capacity {
    /// Of large bodies that are being received.
    pub body_bytes: usize,
    /// Of summaries that wait for the store.
    pub queued_bytes: usize,
    /// How long a post waits for the store.
    pub commit_wait: Duration,
    /// Reads that run or wait.
    pub queries: usize,
    /// How long a read takes at the most, with its wait.
    pub query_wait: Duration,
}

impl Default for Capacity {
    fn default() -> Self {
        Self {
            body_bytes: 64 << 20,
            queued_bytes: 128 << 20,
            // The package gives a request 20 s, and should hear `Retry-After` before that.
            commit_wait: Duration::from_secs(15),
            queries: 32,
            query_wait: Duration::from_secs(300),
        }
    }
}

/// How to serve.
pub struct Settings {
    /// Who may read.
    pub access: Access,
    /// What to tell devices.
    pub control: Control,
    /// How long summaries are kept; for ever if `None`.
    pub retention_ms: Option<i64>,
    /// Checked whenever insights are asked for.
    pub budgets: Vec<String>,
    /// How long after SIGTERM it is not ready but still serves, so that a load balancer can notice.
    pub drain: Duration,
    /// Whether the store answered just now. If not, the collector begins as not ready.
    pub is_store_up: bool,
    /// When to push back.
    pub capacity: Capacity,
}

impl Settings {
    /// No orders for devices, and nothing deleted.
    pub fn new(access: Access) -> Self {
        let (control, capacity) = Default::default();
        Self {
            access,
            control,
            retention_ms: None,
            budgets: Vec::new(),
            drain: Duration::ZERO,
            is_store_up: true,
            capacity,
        }
    }
}

/// Serves until the process is told to end, then finishes the requests under way.
pub fn run(listener: TcpListener, store: Arc<dyn Store>, settings: Settings) -> Result<()> {
    let Settings { access, control, retention_ms, budgets, drain, is_store_up, capacity } =
        settings;
    let metrics = Arc::new(metrics::Metrics::new());
    let vitals = Arc::new(vitals::Vitals::new(is_store_up.then(Instant::now)));
    if let Some(retention_ms) = retention_ms {
        let (store, metrics) = (store.clone(), metrics.clone());
        std::thread::spawn(move || retention::enforce(&*store, retention_ms, &metrics));
    }
    let (watched, watcher) = (store.clone(), vitals.clone());
    std::thread::spawn(move || watcher.watch(&*watched));
    let collector = collect::Collector {
        committer: commit::Committer::start(
            store.clone(),
            capacity.queued_bytes,
            capacity.commit_wait,
            vitals.clone(),
            metrics.clone(),
        ),
        bodies: room::Room::new(capacity.body_bytes, &metrics.body_bytes),
        control,
        vitals: vitals.clone(),
        metrics: metrics.clone(),
    };
    let router = Router::new()
        .route("/v1/summaries", post(collect::receive).options(collect::preflight))
        .merge(probes::routes(access.clone()))
        .with_state(Arc::new(collector))
        .merge(read::routes(read::Reader::new(store, budgets, capacity, metrics.clone()), access))
        .fallback(async || {
            read::failure(StatusCode::NOT_FOUND, "there is no such path; see /v1/openapi.json")
        })
        .method_not_allowed_fallback(async || {
            read::failure(StatusCode::METHOD_NOT_ALLOWED, "this path does not take that method")
        });
    signals::until_done(async |mut signals| {
        tracing::info!(address = %listener.local_addr()?, version = env!("CARGO_PKG_VERSION"), "listening");
        let drained = async {
            let drain = if signals.next().await == signals::Ending::Terminate {
                drain
            } else {
                Duration::ZERO
            };
            vitals.note_stopping();
            tracing::info!(drain_seconds = drain.as_secs_f64(), "shutting down");
            let _ = tokio::time::timeout(drain, signals.next()).await;
        };
        connections::serve(listener, router, &metrics.connections, drained).await?;
        tracing::info!("stopped");
        Ok(())
    })
}
