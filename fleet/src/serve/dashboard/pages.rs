//! Each page: its path, its parameters, and the answer that it shows.

use crate::answers::hangs::{self, SourceMaps};
use crate::answers::{distributions, health, insights, served_insights, sides};
use crate::model::query::Parameters;
use crate::model::time::now_ms;
use crate::render::page;
use crate::render::page::address::Address;
use crate::render::page::frame::Medium;
use crate::render::page::hangs::View;
use crate::render::paths::{DISTRIBUTIONS, HANGS, INSIGHTS, RESOURCES, SIDES};
use crate::store::Store;
use anyhow::Result;

pub struct Page {
    pub path: &'static str,
    /// Beside those of the selection.
    pub parameters: &'static [&'static str],
    /// Takes the store, the parameters and the standing budgets.
    pub render: fn(&dyn Store, &Parameters, &[String]) -> Result<String>,
}

pub static PAGES: [Page; 5] = [
    Page { path: INSIGHTS, parameters: insights::Request::PARAMETERS, render: insights },
    Page {
        path: DISTRIBUTIONS,
        parameters: &["by", "signal", "sort", "min-sessions", "limit", "only", "scale"],
        render: distributions,
    },
    Page { path: RESOURCES, parameters: &[], render: resources },
    Page { path: HANGS, parameters: &["app", "version", "signature"], render: hangs },
    Page {
        path: SIDES,
        parameters: &["signal", "before", "after", "split", "kind", "scale"],
        render: sides,
    },
];

impl Page {
    /// The page that says what is wrong with `given`.
    pub fn mistake(&self, given: &Parameters, message: &str) -> String {
        if self.path == HANGS {
            return hangs_view(given).mistake(message);
        }
        let address = Address::from_parameters(self.path, given).unwrap_or(Address::at(self.path));
        page::filters::mistake(&address, message)
    }
}

fn insights(store: &dyn Store, given: &Parameters, budgets: &[String]) -> Result<String> {
    let answer =
        served_insights::find(store, insights::Request::from_parameters(given), budgets, now_ms())?;
    Ok(page::insights::render(&Address::from_parameters(INSIGHTS, given)?, &answer, budgets))
}

fn distributions(store: &dyn Store, given: &Parameters, _: &[String]) -> Result<String> {
    let address = Address::from_parameters(DISTRIBUTIONS, given)?;
    let data = distributions::load(store, &address.request, &address.only, now_ms())?;
    page::distributions::Page { address: &address, data: &data, medium: Medium::Served }.render()
}

fn resources(store: &dyn Store, given: &Parameters, _: &[String]) -> Result<String> {
    let health =
        health::assess(store, &given.selection().resolve(&store.label_names()?, now_ms())?)?;
    Ok(page::health::render(&Address::from_parameters(RESOURCES, given)?, &health))
}

fn hangs_view(given: &Parameters) -> View {
    View { request: hangs::Request::from_parameters(given), signature: given.get("signature") }
}

fn hangs(store: &dyn Store, given: &Parameters, _: &[String]) -> Result<String> {
    let view = hangs_view(given);
    view.render(&view.request.load(store, &SourceMaps::default(), now_ms())?)
}

fn sides(store: &dyn Store, given: &Parameters, _: &[String]) -> Result<String> {
    page::sides::render(
        &Address::from_parameters(SIDES, given)?,
        &sides::load(store, given, now_ms())?,
    )
}
