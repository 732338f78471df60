//! The routes for reports, insights, resources, memory, apps and metrics.

use super::request::{Parts, Reply, json, parameters, parts, reply};
use crate::answers::{apps, health, insights, memory, metrics, report};
use crate::model::query::parse_dimensions;
use crate::model::time::now_ms;
use crate::render;
use crate::serve::cache::Freshness;
use crate::serve::reading::{Reading, freshness, time_headers};
use crate::store::Store;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::IntoResponse;

pub async fn report(State(reading): State<Reading>, uri: Uri) -> Reply {
    let given = parameters(&uri, report::Request::PARAMETERS)?;
    let request = report::Request::from_parameters(&given)?;
    let answer = move |store: &dyn Store| {
        request.plan(&store.label_names()?, now_ms())?.run_with_evidence(store)
    };
    reply(&reading, answer).await
}

pub async fn insights(State(reading): State<Reading>, headers: HeaderMap, uri: Uri) -> Reply {
    let given = parameters(&uri, insights::Request::PARAMETERS)?;
    let request = insights::Request::from_parameters(&given);
    let result = reading.insights(request, freshness(&headers, Freshness::CaughtUp)).await?;
    let body = json(render::insights::json(&result.value).to_string());
    Ok((time_headers(&result), body).into_response())
}

pub async fn resources(State(reading): State<Reading>, uri: Uri) -> Reply {
    let selection = parameters(&uri, &[])?.selection();
    let answer = move |store: &dyn Store| {
        let filter = selection.resolve(&store.label_names()?, now_ms())?;
        Ok(render::health::json(&health::assess(store, &filter)?))
    };
    reply(&reading, answer).await
}

pub async fn memory(State(reading): State<Reading>, uri: Uri) -> Reply {
    let given = parameters(&uri, &["by"])?;
    let answer = move |store: &dyn Store| {
        let known = store.label_names()?;
        let filter = given.selection().resolve(&known, now_ms())?;
        memory::figures(store, &filter, &parse_dimensions(&given.list("by"), &known)?)
    };
    reply(&reading, answer).await
}

pub async fn apps(State(reading): State<Reading>, uri: Uri) -> Reply {
    let selection = parameters(&uri, &[])?.selection();
    reply(&reading, move |store| apps::list(store, &selection, now_ms())).await
}

fn metrics_request(app: String, uri: &Uri) -> anyhow::Result<metrics::Request> {
    metrics::Request::from_parameters(app, &parameters(uri, metrics::Request::PARAMETERS)?)
}

/// It has insights, so it is served from its last result as they are.
pub async fn app_metrics(
    State(reading): State<Reading>,
    path: Parts<String>,
    headers: HeaderMap,
    uri: Uri,
) -> Reply {
    let (request, budgets) = (metrics_request(parts(path)?, &uri)?, reading.budgets.clone());
    let answer = move |store: &dyn Store| {
        let metrics = request.of_recent_versions(store, &budgets, now_ms())?;
        Ok(render::metrics::json(&metrics).to_string())
    };
    let result = reading
        .documents
        .get(uri.to_string(), freshness(&headers, Freshness::CaughtUp), answer)
        .await?;
    Ok((time_headers(&result), json(result.value.clone())).into_response())
}

pub async fn version_metrics(
    State(reading): State<Reading>,
    path: Parts<(String, String)>,
    uri: Uri,
) -> Reply {
    let (app, version) = parts(path)?;
    let request = metrics_request(app, &uri)?;
    let answer = move |store: &dyn Store| {
        Ok(render::metrics::json(&request.of_version(store, version, now_ms())?))
    };
    reply(&reading, answer).await
}
