//! The route that `loopscope tail` follows.

use super::request::{Reply, parameters};
use crate::answers::arrival::Arrival;
use crate::model::dimensions::family;
use crate::model::query::{BadRequest, Condition};
use crate::model::time::now_ms;
use crate::serve::reading::Reading;
use crate::store::Store;
use anyhow::ensure;
use axum::Json;
use axum::extract::State;
use axum::http::Uri;
use axum::response::IntoResponse;

/// A refusal has no labels, so every watcher gets it.
fn holds(condition: &Condition, arrival: &Arrival) -> bool {
    arrival.summary.as_ref().is_none_or(|summary| match condition.dimension.0.as_str() {
        "session" => condition.accepts(&summary.session),
        "family" => condition.accepts(&family(&summary.labels)),
        name => condition.accepts(summary.labels.get(name).map_or("", String::as_str)),
    })
}

pub async fn latest(State(reading): State<Reading>, uri: Uri) -> Reply {
    let given = parameters(&uri, &["after"])?;
    let selection = given.selection();
    let has_conditions = !selection.conditions.is_empty();
    let resolve = move |store: &dyn Store| {
        let conditions = selection.resolve(&store.label_names()?, now_ms())?.conditions;
        for Condition { dimension, .. } in &conditions {
            ensure!(
                !dimension.is_context() && !["day", "hour", "age"].contains(&dimension.0.as_str()),
                BadRequest(format!("{} does not describe a set or an app", dimension.0))
            );
        }
        Ok(conditions)
    };
    // Without conditions it needs no store, and so can show the refusals of one that is down.
    let conditions = if has_conditions { reading.reader.read(resolve).await? } else { Vec::new() };
    let is_wanted = |arrival: &Arrival| conditions.iter().all(|each| holds(each, arrival));
    Ok(Json(reading.arrivals.read(given.number("after")?, is_wanted)).into_response())
}
