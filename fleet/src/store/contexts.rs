//! Applies a query to a slice's context.

use crate::model::query::{Dimension, Filter};
use loopscope_summary::Labels;

/// Empty where it is missing.
pub fn context_value<'a>(context: &'a Labels, dimension: &Dimension) -> &'a str {
    context.get(&dimension.0).map_or("", String::as_str)
}

/// Whether a slice in `context` passes the filter's conditions on contexts.
pub fn accepts_context(filter: &Filter, context: &Labels) -> bool {
    let mut conditions = filter.conditions.iter().filter(|each| each.dimension.is_context());
    conditions.all(|condition| condition.accepts(context_value(context, &condition.dimension)))
}
