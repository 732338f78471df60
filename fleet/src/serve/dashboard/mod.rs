//! The dashboard's routes.

mod background;
mod hangs;
mod pages;
mod problems;
mod state;

pub use background::keep_ready;
pub use state::Dashboard;

use super::cache::Freshness;
use super::reading::freshness;
use super::replies::Failure;
use crate::model::query::Parameters;
use crate::render::page::address::Address;
use crate::render::page::frame::{SCRIPT, SERVED_POLICY, STYLE};
use crate::render::page::notice;
use crate::render::page::view::View;
use crate::render::paths;
use axum::extract::{RawQuery, State};
use axum::http::{HeaderMap, StatusCode, Uri, header, uri::Authority};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Router, middleware};
use pages::{PAGES, Page};
use state::Patience;

pub fn routes(dashboard: Dashboard) -> Router {
    let mut router = Router::new();
    for page in &PAGES {
        let handler = move |State(dashboard), headers, RawQuery(query)| {
            show(page, dashboard, headers, query.unwrap_or_default())
        };
        router = router.route(page.path, get(handler));
    }
    let asset =
        |kind: &'static str, text: &'static str| get(([(header::CONTENT_TYPE, kind)], text));
    router
        .route(paths::VALUES, get(values))
        .route(paths::STYLE, asset("text/css; charset=utf-8", STYLE))
        .route(paths::SCRIPT, asset("text/javascript; charset=utf-8", SCRIPT))
        .route_layer(middleware::map_response(harden))
        .with_state(dashboard)
}

/// The reply to a path that has no route and is not the API's. Its links are relative, like all
/// others, so they first climb out of the folders that the path has.
pub fn no_such_page(uri: &Uri) -> Response {
    let up = "../".repeat(uri.path().matches('/').count().saturating_sub(1));
    let meant = PAGES.iter().find(|page| page.path == uri.path().trim_end_matches('/'));
    match meant {
        Some(page) => {
            let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            Redirect::permanent(&format!("{up}{}{query}", paths::relative(page.path)))
                .into_response()
        }
        None => {
            (StatusCode::NOT_FOUND, Html(notice::not_found(&format!("./{up}")))).into_response()
        }
    }
}

async fn show(
    page: &'static Page,
    dashboard: Dashboard,
    headers: HeaderMap,
    query: String,
) -> Response {
    let (address, mistake) = read_address(page, &query);
    // A page that came before its problems asks for itself again with this.
    let (will_wait, address) = (address.get("wait").is_some(), address.without(&["wait"]));
    let freshness = freshness(&headers, Freshness::Last);
    let view = match dashboard.directory(freshness).await {
        Ok(directory) => View::served(address, directory),
        Err(failure) => return failed(&View::served(address, Default::default()), failure),
    };
    if let Some(mistake) = mistake {
        return failed(&view, mistake);
    } else if view.directory.labels.is_empty() && !page.is_about_one_session(&view) {
        let refused = dashboard.reading.arrivals.refusals();
        return Html(notice::empty_store(&view, &origin(&headers), &refused)).into_response();
    }
    let patience = Patience { freshness, will_wait };
    page.reply(&dashboard, &view, patience).await.unwrap_or_else(|failure| failed(&view, failure))
}

/// The address without any parameter that the page lacks, and the mistake if there is one.
fn read_address(page: &Page, query: &str) -> (Address, Option<Failure>) {
    let parse = |query: &str| Parameters::parse(query, page.parameters);
    let readable: Vec<_> = query.split('&').filter(|pair| parse(pair).is_ok()).collect();
    let given = parse(&readable.join("&")).unwrap_or_default();
    (Address::from_parameters(page.path, &given), parse(query).err().map(Failure::from))
}

/// A failure is a page too, with the filters in view, so that a wrong one can be mended.
fn failed(view: &View, failure: Failure) -> Response {
    let document = match failure.status.is_client_error() {
        true => notice::mistake(view, &failure.message),
        false => notice::failure(view, &failure.message),
    };
    (failure.status, failure.retry_after(), Html(document)).into_response()
}

async fn values(State(dashboard): State<Dashboard>, uri: Uri) -> Result<Response, Failure> {
    let given = Parameters::parse(uri.query().unwrap_or_default(), &["app", "of"])?;
    let list = pages::values(&dashboard, Address::from_parameters(paths::VALUES, &given)).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], list).into_response())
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

/// This server as the browser reached it. Only the page's script can know a proxy's sub-path.
fn origin(headers: &HeaderMap) -> String {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_secure = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    format!(
        "http{}://{}",
        if is_secure { "s" } else { "" },
        host.as_ref().map_or("HOST:PORT", Authority::as_str)
    )
}
