//! The read API's routes. Each is also in `api/openapi.json`.

use super::parameters::{self, insights_request, list};
use super::read::{Reader, refusal};
use crate::answers::api::{self, metrics, users_fault};
use crate::model::query::Dimension;
use crate::model::time::now_ms;
use crate::render::page::address::Address;
use crate::store::Store;
use anyhow::{Context, Result};
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, RawQuery, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde::Serialize;

const METRIC_TYPE: &str = "filter[metricType]";
const DEVICE_TYPE: &str = "filter[deviceType]";

pub fn routes() -> Router<Reader> {
    Router::new()
        .route(
            "/v1/openapi.json",
            get(([(header::CONTENT_TYPE, "application/json")], api::OPENAPI)),
        )
        .route("/v1/insights", get(insights))
        .route("/v1/resources", get(resources))
        .route("/v1/memory", get(memory))
        .route("/v1/apps", get(apps))
        .route("/v1/apps/{app}/metrics", get(app_metrics))
        .route("/v1/apps/{app}/versions/{version}/metrics", get(version_metrics))
}

/// Reads a query that may have the parameters `allowed`, and replies with what `answer` makes of it.
async fn reply<T: Serialize>(
    reader: Reader,
    query: Option<String>,
    allowed: &[&'static str],
    answer: impl FnOnce(&dyn Store, &Address, &[String]) -> Result<T> + Send + 'static,
) -> Response {
    let budgets = reader.budgets.clone();
    match parameters::parse("", query, allowed) {
        Ok(given) => {
            reader
                .answer(move |store| Ok(Json(answer(store, &given, &budgets)?).into_response()))
                .await
        }
        Err(error) => refusal(&error),
    }
}

async fn insights(State(reader): State<Reader>, RawQuery(query): RawQuery) -> Response {
    reply(reader, query, &parameters::OF_INSIGHTS, |store, given, budgets| {
        Ok(crate::render::insights::json(&api::insights(
            store,
            insights_request(given),
            budgets,
            now_ms(),
        )?))
    })
    .await
}

async fn resources(State(reader): State<Reader>, RawQuery(query): RawQuery) -> Response {
    reply(reader, query, &[], |store, given, _| {
        Ok(crate::render::health::json(&crate::answers::health::assess(
            store,
            &parameters::filter(given, store)?,
        )?))
    })
    .await
}

async fn memory(State(reader): State<Reader>, RawQuery(query): RawQuery) -> Response {
    reply(reader, query, &["by"], |store, given, _| {
        let known = store.label_names()?;
        let by = list(given, "by")
            .iter()
            .map(|name| Dimension::resolve(name, &known))
            .collect::<Result<Vec<_>>>();
        crate::answers::memory::figures(
            store,
            &parameters::filter(given, store)?,
            &by.map_err(users_fault)?,
        )
    })
    .await
}

async fn apps(State(reader): State<Reader>, RawQuery(query): RawQuery) -> Response {
    reply(reader, query, &[], |store, given, _| {
        api::apps::list(store, &given.request.selection, now_ms())
    })
    .await
}

async fn app_metrics(
    State(reader): State<Reader>,
    path: Result<Path<String>, PathRejection>,
    RawQuery(query): RawQuery,
) -> Response {
    reply(reader, query, &[METRIC_TYPE, DEVICE_TYPE, "limit"], |store, given, budgets| {
        let Path(app) = path.map_err(|error| users_fault(error.into()))?;
        Ok(crate::render::metrics::json(&metrics_request(app, given)?.of_recent_versions(
            store,
            budgets,
            now_ms(),
        )?))
    })
    .await
}

async fn version_metrics(
    State(reader): State<Reader>,
    path: Result<Path<(String, String)>, PathRejection>,
    RawQuery(query): RawQuery,
) -> Response {
    reply(reader, query, &[METRIC_TYPE, DEVICE_TYPE, "limit"], |store, given, _| {
        let Path((app, version)) = path.map_err(|error| users_fault(error.into()))?;
        Ok(crate::render::metrics::json(&metrics_request(app, given)?.of_version(
            store,
            version,
            now_ms(),
        )?))
    })
    .await
}

fn metrics_request(app: String, given: &Address) -> Result<metrics::Request> {
    let limit = given.values("limit").pop().map(|text| {
        let number = text.parse().ok().filter(|number| *number <= metrics::MOST_DEVICES);
        number.with_context(|| {
            format!("limit must be a whole number up to {}", metrics::MOST_DEVICES)
        })
    });
    Ok(metrics::Request {
        app,
        metric_types: list(given, METRIC_TYPE),
        // A model's name can have a comma in it, so each value also counts as a whole.
        devices: list(given, DEVICE_TYPE).into_iter().chain(given.values(DEVICE_TYPE)).collect(),
        limit: limit.transpose().map_err(users_fault)?,
        selection: given.request.selection.clone(),
    })
}
