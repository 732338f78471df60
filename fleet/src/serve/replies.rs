//! The replies that all routes share: errors, probes and scrapes.

use axum::Json;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::prometheus_text;
use prometheus_client::registry::Registry;

/// Why a request was not answered, in words that its sender may see.
#[derive(Clone, Debug)]
pub struct Failure {
    pub status: StatusCode,
    pub message: String,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn come_back(message: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
    }

    /// The header that says when to come back, if that would help.
    pub fn retry_after(&self) -> Option<[(HeaderName, &'static str); 1]> {
        (self.status == StatusCode::SERVICE_UNAVAILABLE).then_some([(header::RETRY_AFTER, "10")])
    }
}

/// An error outside the store is a mistake in the request.
impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::new(StatusCode::BAD_REQUEST, format!("{error:#}"))
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let retry = self.retry_after();
        (self.status, retry, Json(serde_json::json!({ "error": self.message }))).into_response()
    }
}

/// The reply to a probe.
pub fn probe_reply(problem: Option<&str>) -> Response {
    let status = if problem.is_some() { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK };
    (status, [(header::CACHE_CONTROL, "no-store")], format!("{}\n", problem.unwrap_or("ok")))
        .into_response()
}

/// The reply to a scrape.
pub fn exposition(registry: &Registry) -> Response {
    match crate::system::instruments::exposition(registry) {
        Ok(text) => ([(header::CONTENT_TYPE, prometheus_text::CONTENT_TYPE)], text).into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}
