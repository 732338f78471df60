//! Each page: its path, its parameters, and the answer that it shows.

use super::state::{Dashboard, Patience};
use super::{hangs, problems};
use crate::answers::distributions::{self, Paging};

use crate::answers::no_match::{self, NoMatch};
use crate::answers::sessions::{detail, newest};
use crate::answers::{directory, health, sides};
use crate::model::query::{Filter, parse_dimensions};
use crate::model::time::now_ms;
use crate::render::page;
use crate::render::page::address::Address;
use crate::render::page::frame::with_time;
use crate::render::page::view::View;
use crate::render::paths::{DISTRIBUTIONS, HANGS, OVERVIEW, PROBLEM, RESOURCES, SESSIONS, SIDES};
use crate::serve::cache::Freshness;
use crate::serve::replies::Failure;
use crate::store::Store;
use anyhow::Result;
use axum::response::{Html, IntoResponse, Response};

/// A list that is searched in the browser has no more values.
const MOST_VALUES: usize = 10_000;

pub struct Page {
    pub path: &'static str,
    /// Beside those of the selection.
    pub parameters: &'static [&'static str],
}

pub static PAGES: [Page; 7] = [
    Page { path: OVERVIEW, parameters: &["app", "signal", "budget", "latest", "alike", "wait"] },
    Page {
        path: PROBLEM,
        parameters: &["app", "id", "signal", "budget", "latest", "alike", "format", "wait"],
    },
    Page {
        path: DISTRIBUTIONS,
        parameters: &[
            "app",
            "by",
            "signal",
            "sort",
            "min-sessions",
            "limit",
            "page",
            "only",
            "add",
            "scale",
        ],
    },
    Page { path: HANGS, parameters: &["app", "version", "signature"] },
    Page { path: RESOURCES, parameters: &["app"] },
    Page {
        path: SIDES,
        parameters: &["app", "signal", "before", "after", "split", "kind", "scale"],
    },
    Page { path: SESSIONS, parameters: &["app", "id", "page"] },
];

impl Page {
    pub fn is_about_one_session(&self, view: &View) -> bool {
        self.path == SESSIONS && view.address.get("id").is_some()
    }

    /// The whole document, with its time.
    pub async fn reply(
        &self,
        dashboard: &Dashboard,
        view: &View,
        patience: Patience,
    ) -> Result<Response, Failure> {
        let render: fn(&dyn Store, &View) -> Result<String> = match self.path {
            OVERVIEW => return problems::overview(dashboard, view, patience).await,
            PROBLEM => return problems::problem(dashboard, view, patience).await,
            SESSIONS if self.is_about_one_session(view) => session,
            SESSIONS => return sessions(dashboard, view, patience.freshness).await,
            HANGS => return hangs::reply(dashboard, view, patience.freshness).await,
            RESOURCES => resources,
            SIDES => sides,
            _ => distributions,
        };
        let (key, view) = (view.address.href(), view.clone());
        let work = move |store: &dyn Store| render(store, &view);
        let result = dashboard.reading.documents.get(key, patience.freshness, work).await?;
        Ok(Html(with_time(&result.value, result.time_ms)).into_response())
    }
}

fn filter(store: &dyn Store, address: &Address) -> Result<Filter> {
    address.data().resolve(&store.label_names()?, now_ms())
}

/// Finding the reason takes scans, so it is sought only for a page that `seems_empty`.
fn why_empty(store: &dyn Store, address: &Address, seems_empty: bool) -> Result<Option<NoMatch>> {
    if seems_empty { no_match::explain(store, &filter(store, address)?) } else { Ok(None) }
}

fn distributions(store: &dyn Store, view: &View) -> Result<String> {
    let (address, number) = (&view.address, view.address.page()?);
    let (request, only) = (address.report_request()?, address.all("only"));
    let data = &distributions::load(store, &request, &only, Paging::Page(number), now_ms())?;
    Ok(page::distributions::Page { view, data, number }.render())
}

fn resources(store: &dyn Store, view: &View) -> Result<String> {
    let health = health::assess(store, &filter(store, &view.address)?)?;
    let no_match = why_empty(store, &view.address, health.busy_share.is_none())?;
    Ok(page::health::render(view, &health, no_match.as_ref()))
}

fn sides(store: &dyn Store, view: &View) -> Result<String> {
    let request = view.address.report_request()?;
    let signal = request.plan(&store.label_names()?, now_ms())?.query.signal;
    let sides = sides::load(store, &request, &view.address.own_parameters()?, now_ms())?;
    let no_match = why_empty(store, &view.address, sides.iter().all(|side| side.row.is_none()))?;
    Ok(page::sides::render(view, signal, &sides, no_match.as_ref()))
}

fn session(store: &dyn Store, view: &View) -> Result<String> {
    let id = view.address.get("id").unwrap_or_default().trim();
    Ok(page::sessions::detail::render(view, id, detail::load(store, id)?.as_ref()))
}

async fn sessions(
    dashboard: &Dashboard,
    view: &View,
    freshness: Freshness,
) -> Result<Response, Failure> {
    let (address, number) = (view.address.clone(), view.address.page()?);
    let load = move |store: &dyn Store| newest::load(store, &filter(store, &address)?, number);
    let result = dashboard.sessions.get(view.address.href(), freshness, load).await?;
    let refused = dashboard.reading.arrivals.refusals();
    let document = page::sessions::list::render(view, &result.value, number, &refused);
    Ok(Html(with_time(&document, result.time_ms)).into_response())
}

/// The values of the dimension `of` in the selection, the commonest first, as a JSON list.
pub async fn values(dashboard: &Dashboard, address: Address) -> Result<String, Failure> {
    let key = address.href();
    let list = move |store: &dyn Store| {
        let name = address.get("of").unwrap_or_default().to_owned();
        let dimension = parse_dimensions(&[name], &store.label_names()?)?.remove(0);
        let values = directory::values(store, &filter(store, &address)?, &dimension)?;
        let values = values.into_iter().map(|(value, _)| value).filter(|value| !value.is_empty());
        Ok(serde_json::to_string(&values.take(MOST_VALUES).collect::<Vec<_>>())?)
    };
    Ok(dashboard.reading.documents.get(key, Freshness::Last, list).await?.value.clone())
}
