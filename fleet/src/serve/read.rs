//! The routes that read the store, behind the access guard.

use super::access::{self, Access};
use crate::query::Selection;
use crate::report::Request;
use crate::store::Store;
use anyhow::{Context, Result, bail};
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router, middleware};
use std::sync::Arc;
use tokio::sync::Semaphore;

/// A query takes a core and up to hundreds of megabytes. Further ones wait, so that the collector keeps its share.
const MAX_QUERIES: usize = 2;

/// Runs work that reads the store.
#[derive(Clone)]
pub struct Reader {
    store: Arc<dyn Store>,
    places: Arc<Semaphore>,
    /// The server's standing budgets.
    pub budgets: Arc<[String]>,
}

impl Reader {
    /// Runs `answer` off the server's threads. Its error is the store's fault, and the details go only to the log.
    pub async fn answer(&self, answer: impl FnOnce(&dyn Store) -> Result<Response> + Send + 'static) -> Response {
        let (store, place) = (self.store.clone(), self.places.clone().acquire_owned().await);
        let answered = tokio::task::spawn_blocking(move || {
            let _place = place;
            answer(&*store)
        });
        answered.await.map_err(anyhow::Error::from).flatten().unwrap_or_else(|error| {
            if error.is::<crate::store::TooManyGroups>() || error.is::<crate::query::BadRequest>() {
                return refusal(&error);
            }
            if error.is::<crate::api::NotFound>() {
                return failure(StatusCode::NOT_FOUND, &error.to_string());
            }
            eprintln!("a query failed: {error:#}");
            failure(StatusCode::INTERNAL_SERVER_ERROR, "the store could not be read")
        })
    }
}

/// The reply to a request that is wrong.
pub fn refusal(error: &anyhow::Error) -> Response {
    failure(StatusCode::BAD_REQUEST, &format!("{error:#}"))
}

/// An error as JSON.
pub fn failure(status: StatusCode, message: &str) -> Response {
    (status, Json(serde_json::json!({ "error": message }))).into_response()
}

pub fn routes(store: Arc<dyn Store>, access: Access, budgets: Vec<String>) -> Router {
    Router::new()
        .route("/v1/report", get(report))
        .merge(super::api::routes())
        .merge(super::hangs_api::routes())
        .merge(super::pages::routes())
        .route_layer(middleware::from_fn_with_state(access, access::guard))
        .with_state(Reader { store, places: Arc::new(Semaphore::new(MAX_QUERIES)), budgets: budgets.into() })
}

/// Reads a URL's query, whose parameters are the flags of `report`. One that is empty is not given.
pub fn parse_request(query: &str) -> Result<Request> {
    let mut request = Request::default();
    for (name, value) in form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.trim().is_empty()) {
        let value = value.into_owned();
        let Selection { since, until, conditions } = &mut request.selection;
        match &*name {
            "by" => request.by.extend(value.split(',').map(String::from)),
            "signal" => request.signal = Some(value),
            "sort" => request.sort = Some(value),
            "min-sessions" => request.min_sessions = value.parse().context("min-sessions must be a whole number")?,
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
        match parse_request(&query.unwrap_or_default()).and_then(|request| request.plan(&known, crate::time::now_ms()))
        {
            Ok(plan) => Ok(Json(plan.run_with_evidence(store)?).into_response()),
            Err(error) => Ok(refusal(&error)),
        }
    };
    reader.answer(answer).await
}
