//! `POST /v1/summaries`.

use super::commit::Committer;
use super::control::{Control, Order};
use crate::ingest::{limits::MAX_BODY_BYTES, read_body};
use crate::store::Outcome;
use axum::Json;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::State;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::LengthLimitError;
use serde::Serialize;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

const BODY_TIMEOUT: Duration = Duration::from_secs(30);
const RETRY_AFTER_SECONDS: &str = "30";
/// Any page may post, also a packaged app whose origin is `null`, and may read the reply.
const CORS: [(HeaderName, &str); 2] =
    [(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (header::ACCESS_CONTROL_EXPOSE_HEADERS, "Retry-After, Date")];

pub struct Collector {
    pub committer: Committer,
    pub control: Control,
}

#[derive(Default, Serialize)]
struct Reply {
    stored: usize,
    repeats: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    refused: Vec<Refusal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    control: Option<Order>,
}

#[derive(Serialize)]
struct Refusal {
    /// The summary's place in the body, from 0.
    index: usize,
    error: String,
}

type Failure = (StatusCode, String);

/// The package needs no preflight, but a sink with headers of its own does.
pub async fn preflight() -> impl IntoResponse {
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "POST"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "*, Authorization, Content-Type"),
        (header::ACCESS_CONTROL_MAX_AGE, "86400"),
    ];
    (StatusCode::NO_CONTENT, CORS, allowed)
}

pub async fn receive(State(collector): State<Arc<Collector>>, body: Body) -> Response {
    match collect(&collector, body).await {
        Ok(reply) => {
            let is_all_refused = reply.stored + reply.repeats == 0 && !reply.refused.is_empty();
            (if is_all_refused { StatusCode::BAD_REQUEST } else { StatusCode::OK }, CORS, Json(reply)).into_response()
        }
        Err((status, error)) => {
            let retry =
                (status == StatusCode::SERVICE_UNAVAILABLE).then_some([(header::RETRY_AFTER, RETRY_AFTER_SECONDS)]);
            (status, CORS, retry, Json(serde_json::json!({ "error": error }))).into_response()
        }
    }
}

async fn read_bytes(body: Body) -> Result<Bytes, Failure> {
    let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, format!("the body is past the limit of {MAX_BODY_BYTES} bytes"));
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(BODY_TIMEOUT, axum::body::to_bytes(body, MAX_BODY_BYTES)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(error)) if error.source().is_some_and(|cause| cause.is::<LengthLimitError>()) => Err(too_large()),
        // A body that broke off is worth sending again.
        _ => Err((StatusCode::REQUEST_TIMEOUT, format!("the body did not arrive whole within {BODY_TIMEOUT:?}"))),
    }
}

async fn collect(collector: &Collector, body: Body) -> Result<Reply, Failure> {
    let bytes = read_bytes(body).await?;
    let results = read_body(&String::from_utf8_lossy(&bytes), crate::time::now_ms())
        .map_err(|error| (StatusCode::BAD_REQUEST, format!("{error:#}")))?;
    let mut reply = Reply::default();
    let (mut indexes, mut records) = (Vec::new(), Vec::new());
    for (index, result) in results.into_iter().enumerate() {
        match result {
            Ok(record) => {
                indexes.push(index);
                records.push(record);
            }
            Err(error) => reply.refused.push(Refusal { index, error: format!("{error:#}") }),
        }
    }
    reply.control = records.last().and_then(|record| collector.control.order_for(record));
    let outcomes =
        collector.committer.commit(records).await.map_err(|reason| (StatusCode::SERVICE_UNAVAILABLE, reason.into()))?;
    for (index, outcome) in indexes.into_iter().zip(outcomes) {
        match outcome {
            Outcome::Stored => reply.stored += 1,
            Outcome::Repeat => reply.repeats += 1,
            Outcome::Refused(error) => reply.refused.push(Refusal { index, error }),
        }
    }
    reply.refused.sort_by_key(|refusal| refusal.index);
    Ok(reply)
}
