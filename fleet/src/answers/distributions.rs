//! What the page of distributions shows: the whole, its groups and its days, or a few groups to
//! overlay.

use super::report::{Report, Request, Row};
use crate::model::query::{BadRequest, Condition, Detail, Dimension, Filter};
use crate::stats::order;
use crate::store::Store;
use anyhow::{Result, ensure};
use std::collections::BTreeSet;

/// More groups than these cannot be told apart in one chart.
pub const MOST_OVERLAID: usize = 6;
/// The order in which a drill-down goes on. A model has one chipset, so that would tell nothing.
const DRILL_ORDER: [&str; 5] = ["model", "context.screen", "version", "firmware", "browser"];
const DEFAULT_GROUPS: usize = 24;
/// However many are asked for: each is a chart.
pub const MOST_GROUPS: usize = 120;

/// The answer.
pub struct Distributions {
    /// The dimensions that divide the groups.
    pub by: Vec<Dimension>,
    /// Whether the groups and their order were left to us.
    pub is_own_order: bool,
    /// The groups.
    pub groups: Report,
    /// Further groups, which have unclean exits and no samples to draw.
    pub crashed: Vec<Row>,
    /// Everything that passes the filters. An overlay does not have it.
    pub whole: Option<Row>,
    /// The same by day.
    pub days: Vec<Row>,
    /// The values to overlay that have no samples.
    pub absent: Vec<String>,
    /// The names of the store's labels.
    pub known: BTreeSet<String>,
}

/// Answers `request`. With `only`, it has just the groups with those values, to overlay.
pub fn load(
    store: &dyn Store,
    request: &Request,
    only: &[String],
    now_ms: i64,
) -> Result<Distributions> {
    ensure!(
        only.is_empty() || request.by.len() == 1,
        BadRequest("only needs one dimension, as in by=version&only=1.0&only=1.1".into())
    );
    ensure!(
        only.len() <= MOST_OVERLAID,
        BadRequest(format!("one chart overlays {MOST_OVERLAID} groups at the most"))
    );
    let (mut request, known) = (request.clone(), store.label_names()?);
    if request.by.is_empty() {
        request.by = vec![next_dimension(&known, &request.selection.resolve(&known, now_ms)?)];
    }
    // The slowest of hundreds of groups are mostly tiny ones, so the largest are drawn.
    let is_own_order = request.sort.is_none();
    request.sort.get_or_insert("count".into());
    request.limit = Some(request.limit.unwrap_or(DEFAULT_GROUPS).clamp(1, MOST_GROUPS));
    let plan = request.plan(&known, now_ms)?;
    let by = plan.query.by.clone();

    if let Some((first, others)) = only.split_first() {
        let report_of = |value: &str| {
            let mut plan = request.plan(&known, now_ms)?;
            plan.query.filter.conditions.push(Condition::equals(by[0].clone(), value));
            plan.run(store)
        };
        let mut groups = Report { omitted_groups: 0, ..report_of(first)? };
        for value in others {
            let report = report_of(value)?;
            groups.synthetic |= report.synthetic;
            groups.groups.extend(report.groups);
        }
        groups.groups.retain(|row| row.count > 0);
        let is_absent =
            |value: &&String| groups.groups.iter().all(|row| row.values().next() != Some(value));
        let absent = only.iter().filter(is_absent).cloned().collect();
        return Ok(Distributions {
            by,
            is_own_order,
            groups,
            crashed: Vec::new(),
            whole: None,
            days: Vec::new(),
            absent,
            known,
        });
    }

    let mut groups = plan.run(store)?;
    let crashed = groups.groups.extract_if(.., |row| row.count == 0).collect();
    if is_own_order {
        arrange(&mut groups.groups, &by[0]);
    }
    let all =
        Request { signal: request.signal, selection: request.selection, ..Request::default() };
    // `cpu` has a row for each engine, and the commonest stands for the whole.
    let whole =
        all.plan(&known, now_ms)?.run(store)?.groups.into_iter().max_by_key(|row| row.count);
    let whole = whole.filter(|row| row.count > 0);
    let mut by_day = Request { by: vec!["day".into()], ..all }.plan(&known, now_ms)?;
    by_day.query.detail = Detail::Cohorts;
    let mut days = by_day.run(store)?.groups;
    days.retain(|day| day.count > 0);
    days.retain(|day| whole.as_ref().is_some_and(|whole| day.values().skip(1).eq(whole.values())));
    Ok(Distributions { by, is_own_order, groups, crashed, whole, days, absent: Vec::new(), known })
}

/// The first dimension that the store has and `filter` leaves open.
fn next_dimension(known: &BTreeSet<String>, filter: &Filter) -> String {
    let is_fixed = |name: &str| {
        filter
            .conditions
            .iter()
            .any(|each| each.dimension.0 == name && !each.is_negated && each.parts.len() == 1)
    };
    DRILL_ORDER
        .into_iter()
        .find(|name| known.contains(*name) && !is_fixed(name))
        .unwrap_or("day")
        .into()
}

/// As `report` does by default: in their own order if they have one, else the slowest first.
fn arrange(rows: &mut [Row], first: &Dimension) {
    if first.is_ordered() {
        let key = |row: &Row| row.values().map(String::from).collect::<Vec<_>>();
        rows.sort_by(|a, b| order::compare_keys(&key(a), &key(b)));
    } else {
        rows.sort_by(|a, b| b.p90.total_cmp(&a.p90));
    }
}
