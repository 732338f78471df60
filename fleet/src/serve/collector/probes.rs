//! The routes for whatever supervises the collector: `/healthz`, `/readyz` and `/metrics`.

use super::receive::Collector;
use crate::serve::access::{self, Access};
use crate::serve::replies::{exposition, probe_reply};
use axum::extract::State;
use axum::response::Response;
use axum::routing::get;
use axum::{Router, middleware};
use std::sync::Arc;
use std::time::Instant;

pub fn routes(access: Access) -> Router<Arc<Collector>> {
    Router::new()
        // The counts tell the size of an audience, so they are guarded like the data.
        .route("/metrics", get(metrics))
        .route_layer(middleware::from_fn_with_state(access, access::guard))
        .route("/healthz", get(health))
        .route("/readyz", get(readiness))
}

/// Fails only for what a restart would mend, which a store that is down is not.
async fn health(State(collector): State<Arc<Collector>>) -> Response {
    probe_reply((!collector.committer.is_alive()).then_some("the writer has ended"))
}

fn problem(collector: &Collector) -> Option<&'static str> {
    if collector.committer.is_alive() {
        collector.readiness.problem(Instant::now())
    } else {
        Some("the writer has ended")
    }
}

async fn readiness(State(collector): State<Arc<Collector>>) -> Response {
    probe_reply(problem(&collector))
}

async fn metrics(State(collector): State<Arc<Collector>>) -> Response {
    collector.metrics.ready.set(problem(&collector).is_none().into());
    exposition(&collector.metrics.registry)
}
