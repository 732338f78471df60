//! `POST /v1/summaries`.

use super::commit::Committer;
use super::control::Control;
use super::readiness::Readiness;
use super::rules::Order;
use crate::answers::arrival::{Arrival, Fate, Heard};
use crate::ingest::{limits::MAX_BODY_BYTES, read_body};
use crate::serve::arrivals::ArrivalLog;
use crate::serve::metrics::{Metrics, Reason};
use crate::serve::semaphore::Semaphore;
use crate::store::Outcome;
use axum::Json;
use axum::body::{Body, HttpBody};
use axum::extract::State;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use flate2::read::MultiGzDecoder;
use http_body_util::BodyExt;
use serde::Serialize;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// So much of each body needs no permit: the limit on connections bounds it, and a few large bodies
/// that stall cannot then keep ordinary summaries out.
const FREE_BODY_BYTES: usize = 16 * 1024;
const RETRY_AFTER_SECONDS: &str = "30";
/// Any page may post, also a packaged app whose origin is `null`, and may read the reply.
const CORS: [(HeaderName, &str); 2] = [
    (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    (header::ACCESS_CONTROL_EXPOSE_HEADERS, "Retry-After, Date"),
];

pub struct Collector {
    pub committer: Committer,
    pub bodies: Semaphore,
    pub control: Control,
    pub readiness: Arc<Readiness>,
    pub metrics: Arc<Metrics>,
    pub arrivals: Arc<ArrivalLog>,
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

struct Failure {
    reason: Reason,
    status: StatusCode,
    error: String,
}

impl From<Reason> for Failure {
    fn from(reason: Reason) -> Self {
        let later = |error: &str| (StatusCode::SERVICE_UNAVAILABLE, error.into());
        let (status, error) = match reason {
            Reason::Malformed => (StatusCode::BAD_REQUEST, "the body is not summaries".into()),
            Reason::TooLarge => (
                StatusCode::PAYLOAD_TOO_LARGE,
                format!("the body is past the limit of {MAX_BODY_BYTES} bytes"),
            ),
            // A body that broke off is worth sending again.
            Reason::Incomplete => (
                StatusCode::REQUEST_TIMEOUT,
                format!("the body did not arrive whole within {BODY_TIMEOUT:?}"),
            ),
            Reason::BodiesFull | Reason::QueueFull => later("the collector is overloaded"),
            Reason::StoreError => later("the store cannot be written"),
            Reason::StoreTimeout => later("the store did not answer in time"),
        };
        Self { reason, status, error }
    }
}

/// The package needs no preflight, but a sink with headers of its own does.
pub async fn preflight() -> impl IntoResponse {
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "POST"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "*, Authorization, Content-Type, Content-Encoding"),
        (header::ACCESS_CONTROL_MAX_AGE, "86400"),
    ];
    (StatusCode::NO_CONTENT, CORS, allowed)
}

pub async fn receive(
    State(collector): State<Arc<Collector>>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    collector.metrics.requests.inc();
    let user_agent = headers.get(header::USER_AGENT).and_then(|agent| agent.to_str().ok());
    match collect(&collector, &headers, body).await {
        Ok(reply) => {
            for refusal in &reply.refused {
                collector.arrivals.add_refusal(&refusal.error, user_agent);
            }
            let is_all_refused = reply.stored + reply.repeats == 0 && !reply.refused.is_empty();
            (
                if is_all_refused { StatusCode::BAD_REQUEST } else { StatusCode::OK },
                CORS,
                Json(reply),
            )
                .into_response()
        }
        Err(Failure { reason, status, error }) => {
            collector.metrics.count_refusal(reason);
            collector.arrivals.add_refusal(&error, user_agent);
            let retry = (status == StatusCode::SERVICE_UNAVAILABLE)
                .then_some([(header::RETRY_AFTER, RETRY_AFTER_SECONDS)]);
            (status, CORS, retry, Json(serde_json::json!({ "error": error }))).into_response()
        }
    }
}

/// Memory is reserved as bytes arrive, so a length that is only announced costs nothing.
async fn read_bytes(mut body: Body, memory: &Semaphore) -> Result<Vec<u8>, Reason> {
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(Reason::TooLarge);
    }
    let (mut bytes, mut permits, mut covered) = (Vec::new(), Vec::new(), FREE_BODY_BYTES);
    while let Some(frame) = body.frame().await {
        let Ok(data) = frame.map_err(|_| Reason::Incomplete)?.into_data() else { continue };
        let length = bytes.len() + data.len();
        if length > MAX_BODY_BYTES {
            return Err(Reason::TooLarge);
        } else if length > covered {
            // In steps, so that a body that comes byte by byte does not have a permit for each.
            let more = (length - covered).next_multiple_of(FREE_BODY_BYTES);
            permits.push(memory.try_acquire(more).ok_or(Reason::BodiesFull)?);
            covered += more;
        }
        bytes.extend_from_slice(&data);
    }
    Ok(bytes)
}

/// The body as it was before any `Content-Encoding: gzip`, within the same limit.
fn inflate(headers: &HeaderMap, bytes: Vec<u8>) -> Result<Vec<u8>, Failure> {
    let encoding = headers.get(header::CONTENT_ENCODING).map(|name| name.as_bytes());
    if !encoding.is_some_and(|name| name.eq_ignore_ascii_case(b"gzip")) {
        return Ok(bytes);
    }
    let mut plain = Vec::new();
    let read =
        MultiGzDecoder::new(&bytes[..]).take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut plain);
    match read {
        Ok(length) if length > MAX_BODY_BYTES => Err(Reason::TooLarge.into()),
        Ok(_) => Ok(plain),
        Err(why) => Err(Failure {
            error: format!("the body is not whole gzip: {why}"),
            ..Reason::Malformed.into()
        }),
    }
}

async fn collect(collector: &Collector, headers: &HeaderMap, body: Body) -> Result<Reply, Failure> {
    let received = tokio::time::timeout(BODY_TIMEOUT, read_bytes(body, &collector.bodies)).await;
    let bytes = inflate(headers, received.map_err(|_| Reason::Incomplete)??)?;
    let received_ms = crate::model::time::now_ms();
    let results = read_body(&String::from_utf8_lossy(&bytes), received_ms)
        .map_err(|error| Failure { error: format!("{error:#}"), ..Reason::Malformed.into() })?;
    drop(bytes);
    let mut reply = Reply::default();
    let mut records = Vec::new();
    for (index, result) in results.into_iter().enumerate() {
        match result {
            Ok(record) => {
                records.push(record);
            }
            Err(error) => reply.refused.push(Refusal { index, error: format!("{error:#}") }),
        }
    }
    reply.control = records.last().and_then(|record| collector.control.order_for(record));
    collector.metrics.invalid.inc_by(reply.refused.len() as u64);
    let heard: Vec<_> = records.iter().map(Heard::from).collect();
    let outcomes = collector.committer.commit(records).await?;
    for (outcome, summary) in outcomes.into_iter().zip(heard) {
        let (count, outcome) = match outcome {
            Outcome::Stored | Outcome::Overflowed => (&mut reply.stored, Fate::Stored),
            Outcome::Repeat => (&mut reply.repeats, Fate::Repeat),
        };
        *count += 1;
        let summary = Some(summary);
        collector.arrivals.add(Arrival { received_ms, outcome, summary, ..Arrival::default() });
    }
    Ok(reply)
}
