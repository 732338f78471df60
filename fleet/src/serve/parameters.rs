//! Reads the queries of the routes that show insights and metrics.

use crate::answers::api::users_fault;
use crate::answers::insights;
use crate::model::query::Filter;
use crate::model::text::excerpt;
use crate::render::page::address::Address;
use crate::store::Store;
use anyhow::{Result, bail};

/// The flags of `insights` that a URL can give, beside the selection.
pub const OF_INSIGHTS: [&str; 4] = ["signal", "budget", "latest", "alike"];

/// Reads `since`, `until`, `where` and the parameters that are `allowed`. One that is empty is not given.
pub fn parse(
    path: &'static str,
    query: Option<String>,
    allowed: &[&'static str],
) -> Result<Address> {
    let (mut address, query) = (Address::at(path), query.unwrap_or_default());
    for (name, value) in
        form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.trim().is_empty())
    {
        let (value, request) = (value.into_owned(), &mut address.request);
        match (&*name, allowed.iter().find(|each| **each == name)) {
            ("since", _) => request.selection.since = Some(value),
            ("until", _) => request.selection.until = Some(value),
            ("where", _) => request.selection.conditions.push(value),
            ("signal", Some(_)) => request.signal = Some(value),
            ("scale", Some(_)) if ["log", "linear"].contains(&&*value) => {
                address.is_linear = value == "linear"
            }
            ("scale", Some(_)) => bail!("scale must be log or linear"),
            (_, Some(name)) => address.own.push((name, value)),
            (_, None) => {
                let choices = [allowed, &["since", "until", "where"]].concat().join(", ");
                bail!("there is no parameter {:?}; use {choices}", excerpt(&name))
            }
        }
    }
    Ok(address)
}

/// The values of a parameter that can repeat, or hold a list with commas.
pub fn list(address: &Address, name: &str) -> Vec<String> {
    address
        .values(name)
        .iter()
        .flat_map(|values| values.split(','))
        .map(|value| value.trim().into())
        .collect()
}

pub fn insights_request(address: &Address) -> insights::Request {
    insights::Request {
        signal: address.request.signal.clone(),
        budgets: address.values("budget"),
        latest: address.values("latest").pop(),
        alike: list(address, "alike"),
        selection: address.request.selection.clone(),
    }
}

/// The data that `address` selects in `store`.
pub fn filter(address: &Address, store: &dyn Store) -> Result<Filter> {
    address
        .request
        .selection
        .resolve(&store.label_names()?, crate::model::time::now_ms())
        .map_err(users_fault)
}
