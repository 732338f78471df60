//! The HTTP server: the collector, and the routes that read.

mod access;
mod api;
mod collect;
mod commit;
mod connections;
pub mod control;
mod hangs_api;
mod hangs_page;
mod insight_pages;
mod pages;
mod parameters;
mod read;

use crate::store::Store;
use anyhow::{Context, Result};
use axum::Router;
use axum::http::StatusCode;
use axum::routing::post;
use control::Control;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

pub use access::Access;

const RETENTION_PERIOD: Duration = Duration::from_secs(3600);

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
}

impl Settings {
    /// No orders for devices, and nothing deleted.
    pub fn new(access: Access) -> Self {
        Self { access, control: Control::default(), retention_ms: None, budgets: Vec::new() }
    }
}

/// Serves until the process is told to end, then finishes the requests under way.
pub fn run(listener: TcpListener, store: Arc<dyn Store>, settings: Settings) -> Result<()> {
    if let Some(retention_ms) = settings.retention_ms {
        let store = store.clone();
        std::thread::spawn(move || enforce_retention(&*store, retention_ms));
    }
    let collector =
        collect::Collector { committer: commit::Committer::start(store.clone()), control: settings.control };
    let router = Router::new()
        .route("/v1/summaries", post(collect::receive).options(collect::preflight))
        .with_state(Arc::new(collector))
        .merge(read::routes(store, settings.access, settings.budgets))
        .fallback(async || read::failure(StatusCode::NOT_FOUND, "there is no such path; see /v1/openapi.json"))
        .method_not_allowed_fallback(async || {
            read::failure(StatusCode::METHOD_NOT_ALLOWED, "this path does not take that method")
        });
    let runtime = tokio::runtime::Runtime::new().context("cannot start the server's threads")?;
    runtime.block_on(connections::serve(listener, router))
}

fn enforce_retention(store: &dyn Store, retention_ms: i64) {
    loop {
        match store.delete_before(crate::time::now_ms() - retention_ms) {
            Ok(0) => {}
            Ok(deleted) => eprintln!("retention: deleted {deleted} summaries"),
            Err(error) => eprintln!("retention failed: {error:#}"),
        }
        std::thread::sleep(RETENTION_PERIOD);
    }
}
