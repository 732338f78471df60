//! The two pages that show problems. Finding those takes far longer than anything else, so on a
//! large store neither page waits for it.

use super::state::{Dashboard, Patience};
use crate::answers::insights::{Insight, Insights};
use crate::answers::overview;
use crate::answers::problem::{Background, Stacks};
use crate::model::query::BadRequest;
use crate::model::text::label;
use crate::model::time::now_ms;
use crate::render::page;
use crate::render::page::frame::with_time;
use crate::render::page::problem::{self, Problem};
use crate::render::page::view::{Medium, View};
use crate::serve::cache::{Freshness, Outcome, Timed};
use crate::serve::replies::Failure;
use crate::store::Store;
use anyhow::anyhow;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::time::timeout;

/// A page goes out without its problems once it has taken this long.
const LONGEST_WAIT: Duration = Duration::from_millis(700);
/// However long it has taken, there is time to look for a result that is kept.
const SHORTEST_WAIT: Duration = Duration::from_millis(100);
/// The search goes on for so long with nobody waiting, which gives the page time to ask again.
const GRACE: Duration = Duration::from_secs(10);

/// `None` while they are being worked out.
async fn insights(
    dashboard: &Dashboard,
    view: &View,
    patience: Patience,
    asked: Instant,
) -> Result<Option<Arc<Timed<Insights>>>, Failure> {
    let (reading, request) = (dashboard.reading.clone(), view.address.insights_request()?);
    let search = async move { reading.insights(request, patience.freshness).await };
    if patience.will_wait || !dashboard.is_large(&view.directory) {
        return search.await.map(Some);
    }
    let wait = LONGEST_WAIT.saturating_sub(asked.elapsed()).max(SHORTEST_WAIT);
    match timeout(wait, tokio::spawn(timeout(GRACE, search))).await {
        Ok(Ok(Ok(outcome))) => outcome.map(Some),
        _ => Ok(None),
    }
}

/// The headline figures and the versions, which do not depend on how problems are sought.
pub async fn figures(
    dashboard: &Dashboard,
    view: &View,
    freshness: Freshness,
) -> Outcome<overview::Overview> {
    let selection = view.address.data();
    let key = format!("{selection:?}");
    let load = move |store: &dyn Store| {
        overview::load(store, &selection.resolve(&store.label_names()?, now_ms())?)
    };
    dashboard.overviews.get(key, freshness, load).await
}

pub async fn overview(
    dashboard: &Dashboard,
    view: &View,
    patience: Patience,
) -> Result<Response, Failure> {
    // The search would take the cores from the figures, so it starts after them.
    let asked = Instant::now();
    let figures = figures(dashboard, view, patience.freshness).await?;
    let insights = insights(dashboard, view, patience, asked).await?;
    let found = insights.as_ref().map(|result| &result.value);
    let document = page::overview::render(view, &figures.value, found, &dashboard.reading.budgets);
    let time_ms = insights.map_or(figures.time_ms, |result| result.time_ms.min(figures.time_ms));
    Ok(Html(with_time(&document, time_ms)).into_response())
}

/// The data behind `problem`. It is kept by what selects it, so it outlasts a new search.
pub async fn evidence(
    dashboard: &Dashboard,
    problem: Problem<'_>,
    freshness: Freshness,
) -> Result<(Arc<Timed<Background>>, Option<Arc<Timed<Stacks>>>), Failure> {
    let key = |insight: &Insight| {
        let functions: Vec<_> =
            insight.signatures.iter().map(|each| (each.name.id, &each.version)).collect();
        format!("{} {} {:?} {functions:?}", insight.id, insight.stat, insight.evidence)
    };
    let shown = problem.shown.clone();
    let background = dashboard
        .backgrounds
        .get(key(&shown), freshness, move |store| Background::load(store, &shown));
    let stacks = async {
        let Some(insight) = problem.with_functions().cloned() else { return Ok(None) };
        let result = dashboard
            .stacks
            .get(key(&insight), freshness, move |store| Stacks::load(store, &insight));
        result.await.map(Some)
    };
    tokio::try_join!(background, stacks)
}

pub async fn problem(
    dashboard: &Dashboard,
    view: &View,
    patience: Patience,
) -> Result<Response, Failure> {
    let is_file = match view.address.get("format") {
        None => false,
        Some("file") => true,
        Some(_) => return Err(anyhow!(BadRequest("the only format is file".into())).into()),
    };
    let patience = Patience { will_wait: patience.will_wait || is_file, ..patience };
    let Some(insights) = insights(dashboard, view, patience, Instant::now()).await? else {
        return Ok(Html(problem::pending(view)).into_response());
    };
    let Some(found) = Problem::find(&insights.value, view.address.get("id").unwrap_or_default())
    else {
        return Ok((StatusCode::NOT_FOUND, Html(problem::not_found(view))).into_response());
    };
    let (background, stacks) = evidence(dashboard, found, patience.freshness).await?;
    let mut view = view.clone();
    // A link to a problem need not say which app it is of.
    if view.address.app.is_some() {
        view.address.app = Some(label(&found.shown.app));
    }
    if is_file {
        (view.medium, view.address) =
            (Medium::File, view.address.with_absolute_times(insights.time_ms));
    }
    let none = Stacks::default();
    let document =
        found.render(&view, &background.value, stacks.as_ref().map_or(&none, |own| &own.value));
    let name = format!("attachment; filename=\"loopscope-problem-{}.html\"", found.shown.problem);
    let saving = is_file.then_some([(header::CONTENT_DISPOSITION, name)]);
    Ok((saving, Html(with_time(&document, insights.time_ms))).into_response())
}
