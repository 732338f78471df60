//! What the page of distributions shows: the whole, one page of its groups, its days, and any
//! groups that were chosen to be compared.

use super::no_match::{self, NoMatch};
use super::report::{self, Report, Request, Row};
use crate::model::query::{BadRequest, Condition, Detail, Dimension, Filter};
use crate::model::signal::Signal;
use crate::store::Store;
use anyhow::{Result, ensure};
use std::collections::BTreeSet;

/// More groups than these cannot be told apart in one chart.
pub const MOST_OVERLAID: usize = 6;
/// The most groups on a page of the dashboard, and the most charts in a file.
pub const MOST_GROUPS: usize = 120;
const DEFAULT_GROUPS: usize = 24;
/// The order in which a drill-down goes on. A model has one chipset, so that would tell nothing.
const DRILL_ORDER: [&str; 5] = ["model", "context.screen", "version", "firmware", "browser"];

/// Which of the groups are wanted.
#[derive(Clone, Copy)]
pub enum Paging {
    /// The page with this number, from 1.
    Page(usize),
    /// All, up to the request's limit.
    All,
}

/// The answer.
pub struct Distributions {
    /// The dimensions that divide the groups.
    pub by: Vec<Dimension>,
    /// Whether the groups stand in their own order, the newest first.
    pub is_newest_first: bool,
    /// This page's groups. Those in which every session crashed have no samples.
    pub groups: Report,
    /// How many groups the earlier pages have.
    pub skipped: usize,
    /// Whether there is a further page.
    pub has_more: bool,
    /// Everything that passes the filters. For `cpu`, only the commonest engine.
    pub whole: Option<Row>,
    /// The samples of all groups, on any page and any engine.
    pub all_samples: u64,
    /// `whole` by day.
    pub days: Vec<Row>,
    /// The groups to compare, in the order in which they were asked for.
    pub compared: Vec<Row>,
    /// Why no session matches, if none does.
    pub no_match: Option<NoMatch>,
}

/// Whether `signal` can differ by `dimension`. A launch comes before any screen, and at no age.
pub fn can_divide(signal: Signal, dimension: &str) -> bool {
    signal != Signal::Launch || !(Dimension::named(dimension).is_context() || dimension == "age")
}

/// Answers `request`. `only` are values of its one dimension, to compare.
pub fn load(
    store: &dyn Store,
    request: &Request,
    only: &[String],
    paging: Paging,
    now_ms: i64,
) -> Result<Distributions> {
    ensure!(
        only.is_empty() || request.by.len() == 1,
        BadRequest("only needs one dimension, as in by=version&only=1.0&only=1.1".into())
    );
    ensure!(
        only.len() <= MOST_OVERLAID,
        BadRequest(format!("one chart compares {MOST_OVERLAID} groups at the most"))
    );
    let (mut request, known) = (request.clone(), store.label_names()?);
    let asked = request.plan(&known, now_ms)?.query;
    if request.by.is_empty() {
        request.by = vec![next_dimension(&known, &asked.filter, asked.signal)];
    }
    let by = request.plan(&known, now_ms)?.query.by;
    let is_newest_first = request.sort.is_none() && by[0].is_ordered() && by[0].0 != "age";
    let usual_size = if by[0].is_ordered() { MOST_GROUPS } else { DEFAULT_GROUPS };
    let (size, page) = match paging {
        Paging::Page(page) => (request.limit.unwrap_or(usual_size).clamp(1, MOST_GROUPS), page),
        Paging::All => (request.limit.unwrap_or(usize::MAX), 1),
    };
    let skipped = (page - 1).saturating_mul(size);
    // One more tells whether there is another page.
    request.limit = (!is_newest_first).then(|| skipped.saturating_add(size).saturating_add(1));
    let all =
        Request { by: Vec::new(), min_sessions: 0, sort: None, limit: None, ..request.clone() };
    let further = |by: &[String], condition: Option<Condition>, detail| {
        let mut plan = Request { by: by.into(), ..all.clone() }.plan(&known, now_ms)?;
        plan.query.detail = detail;
        plan.query.filter.conditions.extend(condition);
        anyhow::Ok(plan)
    };
    let mut plans = vec![request.plan(&known, now_ms)?, all.plan(&known, now_ms)?];
    // The page has either the days or a comparison.
    if only.is_empty() {
        plans.push(further(&["day".into()], None, Detail::Cohorts)?);
    }
    for value in only {
        let is_it = Condition::equals(by[0].clone(), value);
        plans.push(further(&request.by, Some(is_it), Detail::Histogram)?);
    }
    let mut reports = report::run_all(store, &plans)?;
    let (mut groups, wholes) = (reports.remove(0), reports.remove(0).groups);

    let all_groups = groups.groups.len() + groups.omitted_groups;
    if is_newest_first {
        groups.groups.reverse();
    }
    groups.groups.drain(..skipped.min(groups.groups.len()));
    let has_more = groups.groups.len() > size;
    groups.groups.truncate(size);
    groups.omitted_groups = all_groups - groups.groups.len();

    let all_samples = wholes.iter().map(|row| row.count).sum();
    let whole = wholes.into_iter().max_by_key(|row| row.count).filter(|row| row.count > 0);
    let rows = reports.into_iter().flat_map(|report| report.groups).filter(|row| row.count > 0);
    let (mut days, compared): (Vec<_>, _) = rows.partition(|_| only.is_empty());
    days.retain(|day| whole.as_ref().is_some_and(|whole| day.values().skip(1).eq(whole.values())));
    let no_match = if all_groups == 0 { no_match::explain(store, &asked.filter)? } else { None };
    Ok(Distributions {
        by,
        is_newest_first,
        groups,
        skipped,
        has_more,
        whole,
        all_samples,
        days,
        compared,
        no_match,
    })
}

/// The first dimension that the store has, that `filter` leaves open and that suits `signal`.
fn next_dimension(known: &BTreeSet<String>, filter: &Filter, signal: Signal) -> String {
    let is_fixed = |name: &str| {
        let mut own = filter.conditions.iter().filter(|each| each.dimension.0 == name);
        own.any(|each| !each.is_negated && each.parts.len() == 1)
    };
    let is_open =
        |name: &&str| known.contains(*name) && !is_fixed(name) && can_divide(signal, name);
    DRILL_ORDER.into_iter().find(is_open).unwrap_or("day").into()
}
