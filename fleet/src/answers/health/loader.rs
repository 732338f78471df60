//! Reads a population for a comparison of it as a whole.

use crate::answers::table::Loader;
use crate::model::query::Dimension;
use crate::stats::table::Measure;

/// No part of the population is judged by itself, so this many sessions of all of it are enough.
const MOST_SESSIONS: u64 = 10_000;

/// What was found from one session in so many.
pub struct Sampled<T> {
    pub value: T,
    pub one_in: u64,
}

pub fn loader(measures: &[Measure], further: &[Dimension]) -> Loader {
    Loader::new(measures, further).sampled_by(&["app", "env"], MOST_SESSIONS)
}
