//! Each page: its path, its parameters, and the answer that it shows.

use crate::answers::hangs::{self, SourceMaps};
use crate::answers::{distributions, health, insights, sides};
use crate::model::query::Parameters;
use crate::model::signal::Signal;
use crate::model::time::now_ms;
use crate::render::page;
use crate::render::page::address::Address;
use crate::render::page::frame::Medium;
use crate::render::page::frame::with_time;
use crate::render::page::hangs::View;
use crate::render::paths::{DISTRIBUTIONS, HANGS, INSIGHTS, RESOURCES, SIDES};
use crate::serve::cache::Freshness;
use crate::serve::reading::Reading;
use crate::serve::replies::Failure;
use crate::store::Store;
use anyhow::Result;

type Render = fn(&dyn Store, &Parameters, &Address) -> Result<String>;

pub struct Page {
    pub path: &'static str,
    /// Beside those of the selection.
    pub parameters: &'static [&'static str],
    /// `None` for the list of insights, which is kept as data, since the API shares it.
    render: Option<Render>,
}

pub static PAGES: [Page; 5] = [
    Page { path: INSIGHTS, parameters: insights::Request::PARAMETERS, render: None },
    Page {
        path: DISTRIBUTIONS,
        parameters: &["by", "signal", "sort", "min-sessions", "limit", "only", "scale"],
        render: Some(distributions),
    },
    Page { path: RESOURCES, parameters: &[], render: Some(resources) },
    Page { path: HANGS, parameters: &["app", "version", "signature"], render: Some(hangs) },
    Page {
        path: SIDES,
        parameters: &["signal", "before", "after", "split", "kind", "scale"],
        render: Some(sides),
    },
];

impl Page {
    /// The whole document, with its time. Its form offers `signals`.
    pub async fn document(
        &self,
        reading: &Reading,
        given: &Parameters,
        signals: Vec<Signal>,
        freshness: Freshness,
    ) -> Result<String, Failure> {
        let address = Address { signals, ..Address::from_parameters(self.path, given)? };
        let Some(render) = self.render else {
            let result = reading.insights(given, freshness).await?;
            let document = page::insights::render(&address, &result.value, &reading.budgets);
            return Ok(with_time(&document, result.time_ms));
        };
        let (key, given) = (format!("{}?{}", self.path, given.key()), given.clone());
        let result = reading
            .documents
            .get(key, freshness, move |store| render(store, &given, &address))
            .await?;
        Ok(with_time(&result.value, result.time_ms))
    }

    /// The page that says what is wrong with `given`.
    pub fn mistake(&self, given: &Parameters, message: &str) -> String {
        if self.path == HANGS {
            return hangs_view(given).mistake(message);
        }
        let address = Address::from_parameters(self.path, given).unwrap_or(Address::at(self.path));
        page::filters::mistake(&address, message)
    }
}

fn distributions(store: &dyn Store, _: &Parameters, address: &Address) -> Result<String> {
    let data = distributions::load(store, &address.request, &address.only, now_ms())?;
    page::distributions::Page { address, data: &data, medium: Medium::Served }.render()
}

fn resources(store: &dyn Store, given: &Parameters, address: &Address) -> Result<String> {
    let health =
        health::assess(store, &given.selection().resolve(&store.label_names()?, now_ms())?)?;
    Ok(page::health::render(address, &health))
}

fn hangs_view(given: &Parameters) -> View {
    View { request: hangs::Request::from_parameters(given), signature: given.get("signature") }
}

fn hangs(store: &dyn Store, given: &Parameters, _: &Address) -> Result<String> {
    let view = hangs_view(given);
    view.render(&view.request.load(store, &SourceMaps::default(), now_ms())?)
}

fn sides(store: &dyn Store, given: &Parameters, address: &Address) -> Result<String> {
    page::sides::render(address, &sides::load(store, given, now_ms())?)
}
