//! The dashboard's routes for the list of insights, and for the distributions and resources behind one.

use super::pages::{empty_store, mistake};
use super::parameters;
use super::read::Reader;
use crate::model::query::BadRequest;
use crate::model::time::now_ms;
use crate::render::page::address::{Address, INSIGHTS, RESOURCES, SIDES};
use crate::render::page::{self, sides};
use crate::store::{Store, TooManyGroups};
use anyhow::Result;
use axum::extract::{RawQuery, State};
use axum::http::HeaderMap;
use axum::response::{Html, IntoResponse, Response};

pub async fn insights(
    State(reader): State<Reader>,
    headers: HeaderMap,
    RawQuery(query): RawQuery,
) -> Response {
    let address = match parameters::parse(INSIGHTS, query, &parameters::OF_INSIGHTS) {
        Ok(address) => address,
        Err(error) => return mistake(&Address::at(INSIGHTS), &error),
    };
    let budgets = reader.budgets.clone();
    let render = move |store: &dyn Store, address: &Address| {
        let answer = crate::answers::api::insights(
            store,
            parameters::insights_request(address),
            &budgets,
            now_ms(),
        )?;
        Ok(page::insights::render(address, &answer, &budgets))
    };
    show(&reader, address, headers, render).await
}

pub async fn sides(
    State(reader): State<Reader>,
    headers: HeaderMap,
    RawQuery(query): RawQuery,
) -> Response {
    let address = match parameters::parse(
        SIDES,
        query,
        &["signal", "before", "after", "split", "kind", "scale"],
    ) {
        Ok(address) => address,
        Err(error) => return mistake(&Address::at(SIDES), &error),
    };
    show(&reader, address, headers, |store, address| {
        sides::render(address, &sides::load(address, store, now_ms())?)
    })
    .await
}

pub async fn resources(
    State(reader): State<Reader>,
    headers: HeaderMap,
    RawQuery(query): RawQuery,
) -> Response {
    let address = match parameters::parse(RESOURCES, query, &[]) {
        Ok(address) => address,
        Err(error) => return mistake(&Address::at(RESOURCES), &error),
    };
    let render = |store: &dyn Store, address: &Address| {
        Ok(page::health::render(
            address,
            &crate::answers::health::assess(store, &parameters::filter(address, store)?)?,
        ))
    };
    show(&reader, address, headers, render).await
}

async fn show(
    reader: &Reader,
    address: Address,
    headers: HeaderMap,
    render: impl FnOnce(&dyn Store, &Address) -> Result<String> + Send + 'static,
) -> Response {
    let answer = move |store: &dyn Store| {
        if store.label_names()?.is_empty() {
            return Ok(empty_store(&address, &headers));
        }
        match render(store, &address) {
            Err(error) if error.is::<BadRequest>() || error.is::<TooManyGroups>() => {
                Ok(mistake(&address, &error))
            }
            page => Ok(Html(page?).into_response()),
        }
    };
    reader.answer(answer).await
}
