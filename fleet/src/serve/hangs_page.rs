//! The dashboard's route for hangs.

use super::read::Reader;
use crate::answers::hangs::SourceMaps;
use crate::model::query::BadRequest;
use crate::model::text::excerpt;
use crate::render::page::hangs::{PATH, View};
use crate::store::Store;
use anyhow::{Result, bail};
use axum::Router;
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;

pub fn routes() -> Router<Reader> {
    Router::new().route(PATH, get(page))
}

/// Fills `view` as far as the query is right, so that a mistake can be corrected in the form.
fn parse_query(query: &str, view: &mut View) -> Result<()> {
    for (name, value) in
        form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.trim().is_empty())
    {
        let (request, value) = (&mut view.request, value.into_owned());
        match &*name {
            "app" => request.app = Some(value),
            "version" => request.version = Some(value),
            "since" => request.selection.since = Some(value),
            "until" => request.selection.until = Some(value),
            "where" => request.selection.conditions.push(value),
            "signature" => view.signature = Some(value),
            _ => bail!(BadRequest(format!(
                "there is no parameter {:?}; use app, version, signature, since, until and where",
                excerpt(&name)
            ))),
        }
    }
    Ok(())
}

async fn page(State(reader): State<Reader>, RawQuery(query): RawQuery) -> Response {
    let answer = move |store: &dyn Store| {
        let mut view = View::default();
        let rendered = parse_query(&query.unwrap_or_default(), &mut view).and_then(|()| {
            view.render(&view.request.load(
                store,
                &SourceMaps::default(),
                crate::model::time::now_ms(),
            )?)
        });
        match rendered {
            Err(error) if error.is::<BadRequest>() => {
                Ok((StatusCode::BAD_REQUEST, Html(view.mistake(&error))).into_response())
            }
            rendered => Ok(Html(rendered?).into_response()),
        }
    };
    reader.answer(answer).await
}
