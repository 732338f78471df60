//! The routes for hang signatures and their logs.

use super::request::{Parts, Reply, parameters, parts, reply};
use crate::answers::hangs::{Request, SourceMaps};
use crate::model::query::NotFound;
use crate::model::time::now_ms;
use crate::render::hangs::apple;
use crate::serve::reading::Reading;
use crate::store::Store;
use anyhow::{Context, Result, ensure};
use axum::extract::State;
use axum::http::Uri;

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;
const DIAGNOSTIC_TYPE: &str = "filter[diagnosticType]";

/// The request, and its limit.
fn parse(app: String, version: String, uri: &Uri) -> Result<(Request, usize)> {
    let given = parameters(uri, &["limit", DIAGNOSTIC_TYPE])?;
    let is_about_hangs = given.all(DIAGNOSTIC_TYPE).iter().all(|name| name == "HANGS");
    ensure!(is_about_hangs, "the only diagnosticType is HANGS");
    let limit = given.number("limit").unwrap_or(Some(0)).unwrap_or(DEFAULT_LIMIT);
    ensure!((1..=MAX_LIMIT).contains(&limit), "limit must be a whole number from 1 to {MAX_LIMIT}");
    Ok((Request { app: Some(app), version: Some(version), selection: given.selection() }, limit))
}

pub async fn signatures(
    State(reading): State<Reading>,
    path: Parts<(String, String)>,
    uri: Uri,
) -> Reply {
    let (app, version) = parts(path)?;
    let (request, limit) = parse(app, version, &uri)?;
    let answer = move |store: &dyn Store| {
        let ranking = request.load(store, &SourceMaps::default(), now_ms())?.ranking(limit);
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        Ok(apple::signatures(&ranking, limit, |each| {
            format!("{}/{}/logs{query}", uri.path(), each.id)
        }))
    };
    reply(&reading, answer).await
}

pub async fn logs(
    State(reading): State<Reading>,
    path: Parts<(String, String, String)>,
    uri: Uri,
) -> Reply {
    let (app, version, id) = parts(path)?;
    let (request, limit) = parse(app, version, &uri)?;
    let answer = move |store: &dyn Store| {
        let hangs = request.load(store, &SourceMaps::default(), now_ms())?;
        let signature =
            hangs.find(&id)?.context(NotFound("this version has no such signature".into()))?;
        Ok(apple::logs(&hangs.detail(signature, limit)))
    };
    reply(&reading, answer).await
}
