//! The routes that read the store, behind the access guard.

use super::Capacity;
use super::access::{self, Access};
use super::metrics::Metrics;
use super::room::Room;
use crate::answers::report::Request;
use crate::model::query::Selection;
use crate::store::Store;
use anyhow::{Context, Result, bail};
use axum::extract::{RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router, middleware};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;

/// A query takes a core and up to hundreds of megabytes. Further ones wait, so that the collector keeps its share.
const MAX_QUERIES: usize = 2;

/// Runs work that reads the store.
#[derive(Clone)]
pub struct Reader {
    store: Arc<dyn Store>,
    places: Arc<Semaphore>,
    /// For the queries that run and those that wait.
    queue: Room,
    patience: Duration,
    metrics: Arc<Metrics>,
    /// The server's standing budgets.
    pub budgets: Arc<[String]>,
}

impl Reader {
    pub fn new(
        store: Arc<dyn Store>,
        budgets: Vec<String>,
        capacity: Capacity,
        metrics: Arc<Metrics>,
    ) -> Self {
        let (places, queue) =
            (Arc::new(Semaphore::new(MAX_QUERIES)), Room::new(capacity.queries, &metrics.queries));
        Self {
            store,
            places,
            queue,
            patience: capacity.query_wait,
            metrics,
            budgets: budgets.into(),
        }
    }

    /// Runs `answer` off the server's threads. Its error is the store's fault, and the details go only to the log.
    pub async fn answer(
        &self,
        answer: impl FnOnce(&dyn Store) -> Result<Response> + Send + 'static,
    ) -> Response {
        let Some(turn) = self.queue.take(1) else {
            self.metrics.busy_queries.inc();
            return come_back("too many queries are waiting");
        };
        let answered = async {
            let (store, place) = (self.store.clone(), self.places.clone().acquire_owned().await);
            // A query cannot be cancelled, so it keeps its place until it ends, whether or not anyone still waits.
            let work = move || {
                let _held = (turn, place);
                answer(&*store)
            };
            tokio::task::spawn_blocking(work).await
        };
        let Ok(answered) = tokio::time::timeout(self.patience, answered).await else {
            self.metrics.timed_out_queries.inc();
            tracing::warn!(seconds = self.patience.as_secs(), "a query was not answered in time");
            return come_back(
                "the store did not answer in time; a shorter span of time is quicker",
            );
        };
        answered.map_err(anyhow::Error::from).flatten().unwrap_or_else(|error| {
            if error.is::<crate::store::TooManyGroups>()
                || error.is::<crate::model::query::BadRequest>()
            {
                return refusal(&error);
            }
            if error.is::<crate::answers::api::NotFound>() {
                return failure(StatusCode::NOT_FOUND, &error.to_string());
            }
            self.metrics.failed_queries.inc();
            tracing::error!(error = crate::system::log::causes(&error), "a query failed");
            if error.is::<crate::store::Unavailable>() {
                return come_back("the store is down");
            }
            failure(StatusCode::INTERNAL_SERVER_ERROR, "the store could not be read")
        })
    }
}

fn come_back(message: &str) -> Response {
    ([(header::RETRY_AFTER, "10")], failure(StatusCode::SERVICE_UNAVAILABLE, message))
        .into_response()
}

/// The reply to a request that is wrong.
pub fn refusal(error: &anyhow::Error) -> Response {
    failure(StatusCode::BAD_REQUEST, &format!("{error:#}"))
}

/// An error as JSON.
pub fn failure(status: StatusCode, message: &str) -> Response {
    (status, Json(serde_json::json!({ "error": message }))).into_response()
}

pub fn routes(reader: Reader, access: Access) -> Router {
    Router::new()
        .route("/v1/report", get(report))
        .merge(super::api::routes())
        .merge(super::hangs_api::routes())
        .merge(super::pages::routes())
        .route_layer(middleware::from_fn_with_state(access, access::guard))
        .with_state(reader)
}

/// Reads a URL's query, whose parameters are the flags of `report`. One that is empty is not given.
pub fn parse_request(query: &str) -> Result<Request> {
    let mut request = Request::default();
    for (name, value) in
        form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.trim().is_empty())
    {
        let value = value.into_owned();
        let Selection { since, until, conditions } = &mut request.selection;
        match &*name {
            "by" => request.by.extend(value.split(',').map(String::from)),
            "signal" => request.signal = Some(value),
            "sort" => request.sort = Some(value),
            "min-sessions" => {
                request.min_sessions =
                    value.parse().context("min-sessions must be a whole number")?
            }
            "limit" => request.limit = Some(value.parse().context("limit must be a whole number")?),
            "since" => *since = Some(value),
            "until" => *until = Some(value),
            "where" => conditions.push(value),
            _ => bail!(
                "there is no parameter {name:?}; use by, signal, sort, min-sessions, limit, since, until and where"
            ),
        }
    }
    Ok(request)
}

async fn report(State(reader): State<Reader>, RawQuery(query): RawQuery) -> Response {
    let answer = move |store: &dyn Store| {
        let known = store.label_names()?;
        match parse_request(&query.unwrap_or_default())
            .and_then(|request| request.plan(&known, crate::model::time::now_ms()))
        {
            Ok(plan) => Ok(Json(plan.run_with_evidence(store)?).into_response()),
            Err(error) => Ok(refusal(&error)),
        }
    };
    reader.answer(answer).await
}
