//! Two distributions that differ in a few conditions, or lie on either side of a day.

use super::directory;
use super::report::{Request, Row};
use crate::model::query::{BadRequest, Condition, Detail, Filter, Parameters, bad_request};
use crate::model::time::parse_moment;
use crate::store::Store;
use anyhow::{Result, bail};

/// Which distribution a side is.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Role {
    All,
    Before,
    After,
    RealDevices,
    Impostors,
}

/// One distribution.
pub struct Side {
    /// Which.
    pub role: Role,
    /// Each dimension that sets this side apart, with the values that it has here.
    pub values: Vec<(String, Vec<String>)>,
    /// The day on which the first side ends and the second begins.
    pub split: Option<String>,
    /// The report of just this side.
    pub request: Request,
    /// `None` if it has no samples.
    pub row: Option<Row>,
}

/// The two sides of `shared` that `given` asks for, or the one distribution if it has no sides.
pub fn load(
    store: &dyn Store,
    shared: &Request,
    given: &Parameters,
    now_ms: i64,
) -> Result<Vec<Side>> {
    let known = store.label_names()?;
    let span = shared.selection.resolve(&known, now_ms)?;
    let split = given.get("split");
    let split_ms =
        split.as_deref().map(|day| parse_moment(day, now_ms).map_err(bad_request)).transpose()?;
    let has_sides = ["before", "after", "split"].iter().any(|name| given.get(name).is_some());
    let roles: &[_] = match given.get("kind").as_deref() {
        None | Some("impostor") if !has_sides => &[Role::All],
        None => &[Role::Before, Role::After],
        Some("impostor") => &[Role::RealDevices, Role::Impostors],
        Some(_) => bail!(BadRequest("the only kind is impostor".into())),
    };
    let side = |(&role, parameter): (&Role, &str)| {
        let (mut request, conditions) = (shared.clone(), given.all(parameter));
        request.selection.conditions.extend(conditions.iter().cloned());
        let mut plan = request.plan(&known, now_ms)?;
        plan.query.detail = Detail::Cohorts;
        // A split outside the shared span of time must not widen it.
        if let Some(split_ms) = split_ms {
            let filter = &mut plan.query.filter;
            if parameter == "before" && span.until_ms.is_none_or(|until_ms| split_ms < until_ms) {
                (filter.until_ms, request.selection.until) = (Some(split_ms), split.clone());
            } else if parameter == "after" && span.since_ms < Some(split_ms) {
                (filter.since_ms, request.selection.since) = (Some(split_ms), split.clone());
            }
        }
        let own = &plan.query.filter.conditions[span.conditions.len()..];
        let values = values_of(store, &plan.query.filter, own)?;
        let side = Side { role, values, split: split.clone(), request, row: None };
        let mut rows = plan.run(store)?.groups;
        rows.retain(|row| row.count > 0);
        Ok((side, rows))
    };
    let loaded = roles.iter().zip(["before", "after"]).map(side).collect::<Result<_>>()?;
    Ok(on_one_engine(loaded))
}

/// A side is named by what it has. `firmware!=5.0` says only what it lacks, so that takes a scan.
fn values_of(
    store: &dyn Store,
    filter: &Filter,
    own: &[Condition],
) -> Result<Vec<(String, Vec<String>)>> {
    let values = |conditions: &[Condition]| {
        let Condition { dimension, is_negated, parts, .. } = &conditions[0];
        let values = if *is_negated || parts.len() > 1 {
            directory::values(store, filter, dimension)?.into_iter().map(|each| each.0).collect()
        } else {
            parts.clone()
        };
        Ok((dimension.0.clone(), values))
    };
    own.chunk_by(|a, b| a.dimension == b.dimension).map(values).collect()
}

/// `cpu` has a row for each engine. The sides must show the same one: that of which the smaller
/// side has the most.
fn on_one_engine(loaded: Vec<(Side, Vec<Row>)>) -> Vec<Side> {
    let samples = |row: &&Row| {
        let of_side = |rows: &[Row]| {
            rows.iter().find(|other| other.key == row.key).map_or(0, |other| other.count)
        };
        (loaded.iter().map(|(_, rows)| of_side(rows)).min(), row.count)
    };
    let key =
        loaded.iter().flat_map(|(_, rows)| rows).max_by_key(samples).map(|row| row.key.clone());
    let with_row = |(side, rows): (Side, Vec<Row>)| Side {
        row: rows.into_iter().find(|row| Some(&row.key) == key.as_ref()),
        ..side
    };
    loaded.into_iter().map(with_row).collect()
}
