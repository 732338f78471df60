//! What to look for: as the user wrote it, and checked against a store.

use super::budget::Budget;
use super::insight::OTHER_SIGNALS;
use crate::answers::table::alike_dimensions;
use crate::model::query::{Dimension, Filter, Parameters, Selection, parse_signal};
use crate::model::signal::Signal;
use anyhow::{Result, anyhow};
use jiff::Timestamp;
use std::collections::BTreeSet;

/// What to look for, as the user wrote it.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The one signal to analyse. Default: all that viewers feel, and cpu
    pub signal: Option<String>,
    /// A budget to check, such as "p90 on home under 100 ms"
    pub budgets: Vec<String>,
    /// The version to judge. Default: the newest that has enough sessions and was not rolled back
    pub latest: Option<String>,
    /// What must be alike in a comparison, beside the device. Default: every context label
    pub alike: Vec<String>,
    /// Which data.
    pub selection: Selection,
}

/// A request that was checked against a store.
pub struct Plan {
    pub(super) filter: Filter,
    /// `None` for the default set, and for `other`.
    pub(super) signal: Option<Signal>,
    /// The one of [`OTHER_SIGNALS`] that was asked for.
    pub(super) other: Option<&'static str>,
    pub(super) budgets: Vec<Budget>,
    pub(super) latest: Option<String>,
    pub(super) alike: Vec<Dimension>,
    pub(super) known: BTreeSet<String>,
    /// The request as a URL's parameters.
    pub(super) asked: Vec<(&'static str, String)>,
}

impl Request {
    /// What a URL can give, beside the selection.
    pub const PARAMETERS: &[&str] = &["signal", "budget", "latest", "alike"];

    /// The request in a URL.
    pub fn from_parameters(given: &Parameters) -> Self {
        Self {
            signal: given.get("signal"),
            budgets: given.all("budget"),
            latest: given.get("latest"),
            alike: given.list("alike"),
            selection: given.selection(),
        }
    }

    /// Its times are those of `filter`, so that "7d" means the same days when a link is opened.
    fn parameters(&self, filter: &Filter) -> Vec<(&'static str, String)> {
        let moment = |ms: Option<i64>| Some(Timestamp::from_millisecond(ms?).ok()?.to_string());
        let all = [
            ("where", self.selection.conditions.clone()),
            ("since", Vec::from_iter(moment(filter.since_ms))),
            ("until", Vec::from_iter(moment(filter.until_ms))),
            ("signal", Vec::from_iter(self.signal.clone())),
            ("latest", Vec::from_iter(self.latest.clone())),
            ("alike", self.alike.clone()),
            ("budget", self.budgets.clone()),
        ];
        all.into_iter().flat_map(|(name, values)| std::iter::repeat(name).zip(values)).collect()
    }

    /// Checks it against the names of a store's labels.
    pub fn plan(&self, known: &BTreeSet<String>, now_ms: i64) -> Result<Plan> {
        let name = self.signal.as_deref().map(str::trim);
        let other = OTHER_SIGNALS
            .into_iter()
            .find(|other| name.is_some_and(|name| name.eq_ignore_ascii_case(other)));
        let signal = name.filter(|_| other.is_none()).map(parse_signal).transpose();
        let filter = self.selection.resolve(known, now_ms)?;
        Ok(Plan {
            asked: self.parameters(&filter),
            filter,
            signal: signal.map_err(|error| anyhow!("{error}, {}", OTHER_SIGNALS.join(", ")))?,
            other,
            budgets: self
                .budgets
                .iter()
                .map(|text| Budget::parse(text, known))
                .collect::<Result<_>>()?,
            latest: self.latest.clone(),
            alike: alike_dimensions(&self.alike, known)?,
            known: known.clone(),
        })
    }
}
