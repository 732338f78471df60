//! The dashboard's routes.

mod background;
mod pages;

pub use background::keep_ready;

use super::reading::{Reading, freshness};
use super::replies::Failure;
use crate::model::query::Parameters;
use crate::model::signal::Signal;
use crate::render::page::frame::{SERVED_POLICY, STYLE, STYLE_PATH};
use crate::render::page::notice;
use crate::serve::cache::Freshness;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header, uri::Authority};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Router, middleware};
use pages::{PAGES, Page};

pub fn routes() -> Router<Reading> {
    let mut router = Router::new();
    for page in &PAGES {
        let handler = move |State(reading), headers, RawQuery(query)| {
            show(page, reading, headers, query.unwrap_or_default())
        };
        router = router.route(page.path, get(handler));
    }
    router
        .route(STYLE_PATH, get(([(header::CONTENT_TYPE, "text/css; charset=utf-8")], STYLE)))
        .route_layer(middleware::map_response(harden))
}

async fn show(
    page: &'static Page,
    reading: Reading,
    headers: HeaderMap,
    query: String,
) -> Response {
    let given = match Parameters::parse(&query, page.parameters) {
        Ok(given) => given,
        Err(error) => return failed(page, &Parameters::default(), error.into()),
    };
    let signals = reading.reader.signals().await.unwrap_or(Signal::ALL.into());
    if signals.is_empty() {
        return Html(notice::empty_store(page.path, &origin(&headers))).into_response();
    }
    match page.document(&reading, &given, signals, freshness(&headers, Freshness::Last)).await {
        Ok(document) => Html(document).into_response(),
        Err(failure) => failed(page, &given, failure),
    }
}

/// A mistake is a page with the filters in view, so that the wrong one can be removed.
fn failed(page: &Page, given: &Parameters, failure: Failure) -> Response {
    if failure.status != StatusCode::BAD_REQUEST {
        return failure.into_response();
    }
    (failure.status, Html(page.mistake(given, &failure.message))).into_response()
}

async fn harden(response: Response) -> impl IntoResponse {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, SERVED_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "private, no-cache"),
    ];
    (headers, response)
}

/// This server as the browser reached it.
fn origin(headers: &HeaderMap) -> String {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_secure = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    format!(
        "http{}://{}",
        if is_secure { "s" } else { "" },
        host.as_ref().map_or("HOST:PORT", Authority::as_str)
    )
}
