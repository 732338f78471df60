//! The routes for whatever supervises the collector: `/healthz`, `/readyz` and `/metrics`.

use super::access::{self, Access};
use super::collect::Collector;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Router, middleware};
use prometheus_client::encoding::prometheus_text;
use prometheus_client::registry::Registry;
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

/// The reply to a probe.
pub fn verdict(complaint: Option<&str>) -> Response {
    let status = if complaint.is_some() { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK };
    (status, [(header::CACHE_CONTROL, "no-store")], format!("{}\n", complaint.unwrap_or("ok")))
        .into_response()
}

/// The reply to a scrape.
pub fn exposition(registry: &Registry) -> Response {
    match crate::system::instruments::exposition(registry) {
        Ok(text) => ([(header::CONTENT_TYPE, prometheus_text::CONTENT_TYPE)], text).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

/// Fails only for what a restart would mend, which a store that is down is not.
async fn health(State(collector): State<Arc<Collector>>) -> Response {
    verdict((!collector.committer.is_alive()).then_some("the writer has ended"))
}

fn complaint(collector: &Collector) -> Option<&'static str> {
    if collector.committer.is_alive() {
        collector.vitals.complaint(Instant::now())
    } else {
        Some("the writer has ended")
    }
}

async fn readiness(State(collector): State<Arc<Collector>>) -> Response {
    verdict(complaint(&collector))
}

async fn metrics(State(collector): State<Arc<Collector>>) -> Response {
    collector.metrics.ready.set(complaint(&collector).is_none().into());
    exposition(&collector.metrics.registry)
}
