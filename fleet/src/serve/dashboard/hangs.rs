//! The page of hangs, and that of each function, from one kept reading of the evidence.

use super::state::Dashboard;
use crate::answers::hangs::Request;
use crate::answers::hangs::digest::Digest;
use crate::model::time::now_ms;
use crate::render::page::frame::with_time;
use crate::render::page::hangs;
use crate::render::page::view::View;
use crate::serve::cache::Freshness;
use crate::serve::replies::Failure;
use crate::store::Store;
use axum::response::{Html, IntoResponse, Response};

pub async fn reply(
    dashboard: &Dashboard,
    view: &View,
    freshness: Freshness,
) -> Result<Response, Failure> {
    let asked = hangs::request(&view.address);
    let digest = |version: Option<&String>, wanted: Option<&str>| {
        let request = Request { version: version.cloned(), ..asked.clone() };
        let (key, wanted) = (format!("{request:?} {wanted:?}"), wanted.map(String::from));
        let load =
            move |store: &dyn Store| Digest::load(store, &request, wanted.as_deref(), now_ms());
        dashboard.hangs.get(key, freshness, load)
    };
    // The latest is that of the whole app, so that no filter can change which it is.
    let latest = view.app().map(|app| &app.latest_version);
    let mut result = digest(asked.version.as_ref().or(latest), None).await?;
    if let Some(newest) = result.value.versions.last().cloned()
        && asked.version.is_none()
        && !result.value.has_evidence()
    {
        result = digest(Some(&newest), None).await?;
    }
    let mut position = None;
    if let Some(wanted) = view.address.get("signature") {
        let mut ids = result.value.details.iter().map(|detail| detail.signature.id.to_string());
        position = ids.position(|id| id == wanted);
        if position.is_none() && result.value.has_evidence() {
            let version = result.value.ranking.version.clone();
            (result, position) = (digest(Some(&version), Some(wanted)).await?, Some(0));
        }
    }
    let detail = position.and_then(|position| result.value.details.get(position));
    let document = hangs::render(view, &result.value, detail);
    Ok(Html(with_time(&document, result.time_ms)).into_response())
}
