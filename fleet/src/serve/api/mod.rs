//! The API's routes. Each is also in `openapi.json`.

mod answers;
mod arrivals;
mod hangs;
mod request;
mod source_maps;

use super::reading::Reading;
use axum::Router;
use axum::http::header;
use axum::routing::{get, put};

const OPENAPI: &str = include_str!("openapi.json");

pub fn routes() -> Router<Reading> {
    Router::new()
        .route("/v1/openapi.json", get(([(header::CONTENT_TYPE, "application/json")], OPENAPI)))
        .route("/v1/arrivals", get(arrivals::latest))
        .route("/v1/report", get(answers::report))
        .route("/v1/insights", get(answers::insights))
        .route("/v1/resources", get(answers::resources))
        .route("/v1/memory", get(answers::memory))
        .route("/v1/apps", get(answers::apps))
        .route("/v1/apps/{app}/metrics", get(answers::app_metrics))
        .route("/v1/apps/{app}/versions/{version}/metrics", get(answers::version_metrics))
        .route("/v1/apps/{app}/versions/{version}/diagnosticSignatures", get(hangs::signatures))
        .route("/v1/apps/{app}/versions/{version}/diagnosticSignatures/{id}/logs", get(hangs::logs))
        .route("/v1/apps/{app}/versions/{version}/sourceMaps/{script}", put(source_maps::upload))
}
