//! The dashboard's routes.

use super::read::{Reader, parse_request};
use crate::render::page::address::{Address, DISTRIBUTIONS, INSIGHTS, RESOURCES, SIDES};
use crate::render::page::distributions::{Page, Questions};
use crate::render::page::frame::{Frame, Medium, SERVED_POLICY, STYLE, STYLE_PATH};
use crate::render::page::{filters, notice};
use crate::store::{Store, TooManyGroups};
use anyhow::{Result, bail};
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode, header, uri::Authority};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Router, middleware};
use maud::{Markup, html};

pub fn routes() -> Router<Reader> {
    Router::new()
        .route(INSIGHTS, get(super::insight_pages::insights))
        .route(SIDES, get(super::insight_pages::sides))
        .route(RESOURCES, get(super::insight_pages::resources))
        .route(DISTRIBUTIONS, get(distributions))
        .merge(super::hangs_page::routes())
        .route(STYLE_PATH, get(([(header::CONTENT_TYPE, "text/css; charset=utf-8")], STYLE)))
        .route_layer(middleware::map_response(harden))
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

/// Reads the query of the page at `path`: the parameters of a report, with `only` and `scale`.
fn parse_address(path: &'static str, query: &str) -> Result<Address> {
    let (mut only, mut is_linear) = (Vec::<String>::new(), false);
    let mut rest = form_urlencoded::Serializer::new(String::new());
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        match (&*name, &*value) {
            ("only", value) if only.iter().any(|earlier| earlier == value) => {}
            ("only", value) => only.push(value.into()),
            ("scale", "linear" | "log" | "") => is_linear = value == "linear",
            ("scale", _) => bail!("scale must be log or linear"),
            _ => _ = rest.append_pair(&name, &value),
        }
    }
    Ok(Address {
        path,
        request: parse_request(&rest.finish())?,
        only,
        is_linear,
        ..Address::at(path)
    })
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

/// A page that has no data.
fn plain_page(title: &str, path: &str, content: Markup) -> Html<String> {
    Html(Frame { title, path, medium: Medium::Served, is_synthetic: false }.around(content))
}

pub fn empty_store(address: &Address, headers: &HeaderMap) -> Response {
    plain_page("No summaries yet", address.path, notice::empty_store(&origin(headers)))
        .into_response()
}

/// Keeps the filters in view, so that the wrong one can be removed.
pub fn mistake(address: &Address, error: &anyhow::Error) -> Response {
    let content =
        html! { (filters::bar(address, Medium::Served)) (notice::mistake(error, address.path)) };
    (StatusCode::BAD_REQUEST, plain_page("Wrong request", address.path, content)).into_response()
}

async fn distributions(
    State(reader): State<Reader>,
    headers: HeaderMap,
    RawQuery(query): RawQuery,
) -> Response {
    let address = match parse_address(DISTRIBUTIONS, &query.unwrap_or_default()) {
        Ok(address) => address,
        Err(error) => return mistake(&Address::distributions(Default::default()), &error),
    };
    let answer = move |store: &dyn Store| {
        let known = store.label_names()?;
        if known.is_empty() {
            return Ok(empty_store(&address, &headers));
        }
        let data = match Questions::new(&address, &known, crate::model::time::now_ms())
            .map(|asked| asked.load(store))
        {
            Err(error) => return Ok(mistake(&address, &error)),
            Ok(Err(error)) if error.is::<TooManyGroups>() => return Ok(mistake(&address, &error)),
            Ok(loaded) => loaded?,
        };
        Ok(Html(
            Page { address: &address, data: &data, known: &known, medium: Medium::Served }
                .render()?,
        )
        .into_response())
    };
    reader.answer(answer).await
}
