//! Reads a request's path and query, and replies with JSON.

use crate::model::query::Parameters;
use crate::serve::reading::Reading;
use crate::serve::replies::Failure;
use crate::store::Store;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

/// What a route returns.
pub type Reply = Result<Response, Failure>;
/// The variable parts of a path.
pub type Parts<T> = Result<Path<T>, PathRejection>;

pub fn parts<T>(path: Parts<T>) -> anyhow::Result<T> {
    Ok(path?.0)
}

pub fn parameters(uri: &Uri, allowed: &[&'static str]) -> anyhow::Result<Parameters> {
    Parameters::parse(uri.query().unwrap_or_default(), allowed)
}

pub fn json(text: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], text).into_response()
}

/// Replies with what `answer` reads now. Even its JSON is written off the server's threads, which
/// acknowledge summaries.
pub async fn reply<T: Serialize>(
    reading: &Reading,
    answer: impl FnOnce(&dyn Store) -> anyhow::Result<T> + Send + 'static,
) -> Reply {
    reading.reader.read(|store| Ok(json(serde_json::to_string(&answer(store)?)?))).await
}
