//! Reads a request's path and query, with mistakes as JSON errors.

use crate::model::query::Parameters;
use crate::serve::replies::Failure;
use axum::Json;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::Uri;

/// What a route returns.
pub type Reply<T = serde_json::Value> = Result<Json<T>, Failure>;
/// The variable parts of a path.
pub type Parts<T> = Result<Path<T>, PathRejection>;

pub fn parts<T>(path: Parts<T>) -> anyhow::Result<T> {
    Ok(path?.0)
}

pub fn parameters(uri: &Uri, allowed: &[&'static str]) -> anyhow::Result<Parameters> {
    Parameters::parse(uri.query().unwrap_or_default(), allowed)
}
