//! Why a selection has no data.

use super::{directory, tally};
use crate::model::query::{Condition, Filter};
use crate::store::Store;
use anyhow::Result;

const MOST_SUGGESTED: usize = 5;

/// The part of a selection that leaves nothing.
#[derive(Clone)]
pub enum NoMatch {
    /// No data at all passes this condition. Some of its dimension's values follow, the most alike
    /// first.
    Condition(Condition, Vec<String>),
    /// The conditions have data only from the first of these days to the second.
    Period([String; 2]),
    /// Each condition has data, but none has them all.
    Combination,
}

/// `None` if `filter` does accept some sessions.
pub fn explain(store: &dyn Store, filter: &Filter) -> Result<Option<NoMatch>> {
    let days = |filter: &Filter| {
        let days = tally::count(store, filter, &["day"])?;
        anyhow::Ok(days.into_keys().flatten().collect::<Vec<_>>())
    };
    if !days(filter)?.is_empty() {
        return Ok(None);
    }
    let with =
        |conditions: &[Condition]| Filter { conditions: conditions.into(), ..Filter::default() };
    let ever = days(&with(&filter.conditions))?;
    if let Some((first, last)) = ever.first().zip(ever.last()) {
        return Ok(Some(NoMatch::Period([first.clone(), last.clone()])));
    }
    for condition in &filter.conditions {
        if days(&with(std::slice::from_ref(condition)))?.is_empty() {
            return Ok(Some(NoMatch::Condition(condition.clone(), suggestions(store, condition)?)));
        }
    }
    Ok((filter.conditions.len() > 1).then_some(NoMatch::Combination))
}

fn suggestions(store: &dyn Store, condition: &Condition) -> Result<Vec<String>> {
    if condition.dimension.0 == "session" {
        return Ok(Vec::new());
    }
    let wanted = condition.parts.concat().to_lowercase();
    let values = directory::values(store, &Filter::default(), &condition.dimension)?;
    let mut values: Vec<_> = values.into_iter().map(|(value, _)| value).collect();
    values.sort_by_cached_key(|value| strsim::osa_distance(&wanted, &value.to_lowercase()));
    values.truncate(MOST_SUGGESTED);
    Ok(values)
}
