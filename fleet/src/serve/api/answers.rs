//! The routes for reports, insights, resources, memory, apps and metrics.

use super::request::{Parts, Reply, parameters, parts};
use crate::answers::{apps, health, insights, memory, metrics, report, served_insights};
use crate::model::query::parse_dimensions;
use crate::model::time::now_ms;
use crate::render;
use crate::serve::reader::Reader;
use crate::store::Store;
use axum::Json;
use axum::extract::State;
use axum::http::Uri;

pub async fn report(State(reader): State<Reader>, uri: Uri) -> Reply<report::Report> {
    let request =
        report::Request::from_parameters(&parameters(&uri, report::Request::PARAMETERS)?)?;
    let answer = move |store: &dyn Store| {
        request.plan(&store.label_names()?, now_ms())?.run_with_evidence(store)
    };
    Ok(Json(reader.read(answer).await?))
}

pub async fn insights(State(reader): State<Reader>, uri: Uri) -> Reply {
    let request =
        insights::Request::from_parameters(&parameters(&uri, insights::Request::PARAMETERS)?);
    let budgets = reader.budgets.clone();
    let answer = move |store: &dyn Store| served_insights::find(store, request, &budgets, now_ms());
    Ok(Json(render::insights::json(&reader.read(answer).await?)))
}

pub async fn resources(State(reader): State<Reader>, uri: Uri) -> Reply {
    let selection = parameters(&uri, &[])?.selection();
    let answer = move |store: &dyn Store| {
        health::assess(store, &selection.resolve(&store.label_names()?, now_ms())?)
    };
    Ok(Json(render::health::json(&reader.read(answer).await?)))
}

pub async fn memory(State(reader): State<Reader>, uri: Uri) -> Reply<memory::Figures> {
    let given = parameters(&uri, &["by"])?;
    let answer = move |store: &dyn Store| {
        let known = store.label_names()?;
        let filter = given.selection().resolve(&known, now_ms())?;
        memory::figures(store, &filter, &parse_dimensions(&given.list("by"), &known)?)
    };
    Ok(Json(reader.read(answer).await?))
}

pub async fn apps(State(reader): State<Reader>, uri: Uri) -> Reply<apps::Apps> {
    let selection = parameters(&uri, &[])?.selection();
    Ok(Json(reader.read(move |store| apps::list(store, &selection, now_ms())).await?))
}

fn metrics_request(app: String, uri: &Uri) -> anyhow::Result<metrics::Request> {
    metrics::Request::from_parameters(app, &parameters(uri, metrics::Request::PARAMETERS)?)
}

pub async fn app_metrics(State(reader): State<Reader>, path: Parts<String>, uri: Uri) -> Reply {
    let (request, budgets) = (metrics_request(parts(path)?, &uri)?, reader.budgets.clone());
    let answer = move |store: &dyn Store| request.of_recent_versions(store, &budgets, now_ms());
    Ok(Json(render::metrics::json(&reader.read(answer).await?)))
}

pub async fn version_metrics(
    State(reader): State<Reader>,
    path: Parts<(String, String)>,
    uri: Uri,
) -> Reply {
    let (app, version) = parts(path)?;
    let request = metrics_request(app, &uri)?;
    let answer = move |store: &dyn Store| request.of_version(store, version, now_ms());
    Ok(Json(render::metrics::json(&reader.read(answer).await?)))
}
