//! The API's routes for hang signatures and their logs.

use super::read::{Reader, failure, refusal};
use crate::answers::hangs::{Hangs, Request, SourceMaps, apple};
use crate::model::query::Selection;
use crate::model::text::excerpt;
use crate::store::Store;
use anyhow::{Context, Result, bail};
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;

pub fn routes() -> Router<Reader> {
    Router::new()
        .route("/v1/apps/{app}/versions/{version}/diagnosticSignatures", get(signatures))
        .route("/v1/apps/{app}/versions/{version}/diagnosticSignatures/{id}/logs", get(logs))
}

/// Reads a URL's query. A parameter that is empty is not given.
fn parse_query(query: &str) -> Result<(Selection, usize)> {
    let (mut selection, mut limit) = (Selection::default(), DEFAULT_LIMIT);
    for (name, value) in
        form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.trim().is_empty())
    {
        match &*name {
            "since" => selection.since = Some(value.into()),
            "until" => selection.until = Some(value.into()),
            "where" => selection.conditions.push(value.into()),
            "limit" => {
                let given = value.parse().ok().filter(|limit| (1..=MAX_LIMIT).contains(limit));
                limit = given.with_context(|| {
                    format!("limit must be a whole number from 1 to {MAX_LIMIT}")
                })?;
            }
            "filter[diagnosticType]" if value == "HANGS" => {}
            "filter[diagnosticType]" => bail!("the only diagnosticType is HANGS"),
            _ => bail!(
                "there is no parameter {:?}; use since, until, where and limit",
                excerpt(&name)
            ),
        }
    }
    Ok((selection, limit))
}

async fn answer(
    reader: Reader,
    [app, version]: [String; 2],
    uri: &Uri,
    reply: impl FnOnce(&Hangs, usize) -> Result<Response> + Send + 'static,
) -> Response {
    let (selection, limit) = match parse_query(uri.query().unwrap_or_default()) {
        Ok(parsed) => parsed,
        Err(error) => return refusal(&error),
    };
    let request = Request { app: Some(app), version: Some(version), selection };
    let load = move |store: &dyn Store| {
        request.load(store, &SourceMaps::default(), crate::model::time::now_ms())
    };
    reader.answer(move |store| reply(&load(store)?, limit)).await
}

async fn signatures(
    State(reader): State<Reader>,
    path: Result<Path<(String, String)>, PathRejection>,
    uri: Uri,
) -> Response {
    let (app, version) = match path {
        Ok(Path(parts)) => parts,
        Err(error) => return refusal(&error.into()),
    };
    let (path, query) =
        (uri.path().to_owned(), uri.query().map(|query| format!("?{query}")).unwrap_or_default());
    let reply = move |hangs: &Hangs, limit| {
        let body = apple::signatures(&hangs.ranking(limit), limit, |each| {
            format!("{path}/{}/logs{query}", each.id)
        });
        Ok(Json(body).into_response())
    };
    answer(reader, [app, version], &uri, reply).await
}

async fn logs(
    State(reader): State<Reader>,
    path: Result<Path<(String, String, String)>, PathRejection>,
    uri: Uri,
) -> Response {
    let (app, version, id) = match path {
        Ok(Path(parts)) => parts,
        Err(error) => return refusal(&error.into()),
    };
    let reply = move |hangs: &Hangs, limit| {
        Ok(match hangs.find(&id)? {
            Some(signature) => Json(apple::logs(&hangs.detail(signature, limit))).into_response(),
            None => failure(StatusCode::NOT_FOUND, "this version has no such signature"),
        })
    };
    answer(reader, [app, version], &uri, reply).await
}
