//! Asks the store for what the page shows: three scans, or one for each group of an overlay.

use super::dimensions;
use crate::answers::report::{Plan, Report, Request, Row};
use crate::model::query::{Condition, Dimension};
use crate::render::page::address::Address;
use crate::render::page::chart::MOST_SERIES;
use crate::stats::order;
use crate::store::Store;
use anyhow::{Result, ensure};
use std::collections::BTreeSet;

const DEFAULT_GROUPS: usize = 24;
/// However many are asked for: each is a chart.
pub const MOST_GROUPS: usize = 120;

/// An address that was checked against a store. Making one can fail by the user's fault; loading it, by the store's.
pub struct Questions {
    by: Vec<Dimension>,
    /// Whether the page, not the user, chooses the groups and their order.
    is_own_order: bool,
    scans: Scans,
}

enum Scans {
    Fleet { groups: Box<Plan>, whole: Box<Plan>, days: Box<Plan> },
    Overlay(Vec<(String, Plan)>),
}

/// What the page shows.
pub struct Data {
    pub(super) by: Vec<Dimension>,
    pub(super) is_own_order: bool,
    pub(super) groups: Report,
    /// Everything that passes the filters, and the same by day. An overlay has neither.
    pub(super) whole: Option<Row>,
    pub(super) days: Vec<Row>,
    /// The values to overlay that have no samples.
    pub(super) absent: Vec<String>,
}

impl Questions {
    /// Checks `address` against the names of a store's labels.
    pub fn new(address: &Address, known: &BTreeSet<String>, now_ms: i64) -> Result<Self> {
        let mut request = address.request.clone();
        let is_overlay = !address.only.is_empty();
        ensure!(
            !is_overlay || request.by.len() == 1,
            "only needs one dimension, as in by=version&only=1.0&only=1.1"
        );
        ensure!(
            address.only.len() <= MOST_SERIES,
            "one chart overlays {MOST_SERIES} groups at the most"
        );
        if request.by.is_empty() {
            request.by =
                vec![dimensions::default(known, &request.selection.resolve(known, now_ms)?)];
        }
        // The slowest of hundreds of groups are mostly tiny ones, so the largest are drawn.
        let is_own_order = request.sort.is_none();
        request.sort.get_or_insert("count".into());
        request.limit = Some(request.limit.unwrap_or(DEFAULT_GROUPS).clamp(1, MOST_GROUPS));
        let groups = request.plan(known, now_ms)?;
        let by = groups.query.by.clone();
        let scans = if is_overlay {
            let plan_for = |value: &String| {
                let mut plan = request.plan(known, now_ms)?;
                plan.query.filter.conditions.push(Condition::equals(by[0].clone(), value));
                Ok((value.clone(), plan))
            };
            Scans::Overlay(address.only.iter().map(plan_for).collect::<Result<_>>()?)
        } else {
            let all = Request {
                signal: request.signal,
                selection: request.selection,
                ..Request::default()
            };
            let mut days = Request { by: vec!["day".into()], ..all.clone() }.plan(known, now_ms)?;
            days.query.with_contexts = false;
            Scans::Fleet {
                groups: groups.into(),
                whole: all.plan(known, now_ms)?.into(),
                days: days.into(),
            }
        };
        Ok(Self { by, is_own_order, scans })
    }

    /// Asks them.
    pub fn load(self, store: &dyn Store) -> Result<Data> {
        let Self { by, is_own_order, scans } = self;
        match scans {
            Scans::Fleet { groups, whole, days } => {
                let mut groups = groups.run(store)?;
                if is_own_order {
                    arrange(&mut groups.groups, &by[0]);
                }
                let (whole, days) = if groups.groups.len() + groups.omitted_groups == 0 {
                    (None, Vec::new())
                } else {
                    // `cpu` has a row for each engine, and the commonest stands for the whole.
                    let whole = whole.run(store)?.groups.into_iter().max_by_key(|row| row.count);
                    let mut days = days.run(store)?.groups;
                    days.retain(|day| {
                        whole.as_ref().is_some_and(|whole| day.values().skip(1).eq(whole.values()))
                    });
                    (whole, days)
                };
                Ok(Data { by, is_own_order, groups, whole, days, absent: Vec::new() })
            }
            Scans::Overlay(plans) => {
                let (mut reports, mut absent) = (Vec::new(), Vec::new());
                for (value, plan) in plans {
                    let report = plan.run(store)?;
                    absent.extend(report.groups.is_empty().then_some(value));
                    reports.push(report);
                }
                // An overlay has at least one value.
                let mut groups = reports.remove(0);
                for report in reports {
                    groups.synthetic |= report.synthetic;
                    groups.groups.extend(report.groups);
                }
                groups.omitted_groups = 0;
                Ok(Data { by, is_own_order, groups, whole: None, days: Vec::new(), absent })
            }
        }
    }
}

/// As `report` does by default: in their own order if they have one, else the slowest first.
fn arrange(rows: &mut [Row], first: &Dimension) {
    if ["day", "hour", "version"].contains(&first.0.as_str()) {
        let key = |row: &Row| row.values().map(String::from).collect::<Vec<_>>();
        rows.sort_by(|a, b| order::compare_keys(&key(a), &key(b)));
    } else {
        rows.sort_by(|a, b| b.p90.total_cmp(&a.p90));
    }
}
