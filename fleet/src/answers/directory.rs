//! What a store has to choose from: its apps, its labels and their values, and its signals.

use super::tally;
use crate::model::query::{Dimension, Filter};
use crate::model::signal::Signal;
use crate::model::time::day_number;
use crate::stats::releases::Releases;
use crate::store::Store;
use anyhow::Result;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// What every page needs to know of the store.
#[derive(Default)]
pub struct Directory {
    /// The one with the most sessions first.
    pub apps: Vec<App>,
    /// The names of its labels. There are none only if it is empty.
    pub labels: BTreeSet<String>,
    /// The built-in signals, and the timings that occur.
    pub signals: Vec<Signal>,
}

/// One app, over all time.
pub struct App {
    /// Empty for raw samples that name none.
    pub name: String,
    /// A session that passes midnight counts twice.
    pub sessions: u64,
    /// The newest that has enough sessions and was not rolled back.
    pub latest_version: String,
}

impl Directory {
    /// Reads it, in one scan.
    pub fn load(store: &dyn Store) -> Result<Self> {
        let by = ["app", "version", "day"];
        let daily = Vec::from_iter(tally::count(store, &Filter::default(), &by)?);
        let app = |days: &[(Vec<String>, tally::Tally)]| {
            let releases = Releases::new(days.iter().map(|(key, tally)| {
                (&*key[1], day_number(tally::start_ms(&key[2])) as u32, tally.sessions as f64)
            }));
            App {
                name: days[0].0[0].clone(),
                sessions: days.iter().map(|(_, tally)| tally.sessions).sum(),
                latest_version: releases.names[releases.latest].clone(),
            }
        };
        let mut apps: Vec<_> = daily.chunk_by(|a, b| a.0[0] == b.0[0]).map(app).collect();
        apps.sort_by_key(|app| Reverse(app.sessions));
        Ok(Self { apps, labels: store.label_names()?, signals: store.signal_names()? })
    }

    /// About how many sessions the store has.
    pub fn sessions(&self) -> u64 {
        self.apps.iter().map(|app| app.sessions).sum()
    }
}

/// The values that `dimension` has where `filter` holds, with their sessions, the commonest first.
pub fn values(
    store: &dyn Store,
    filter: &Filter,
    dimension: &Dimension,
) -> Result<Vec<(String, u64)>> {
    let tallies = tally::count(store, filter, &[&dimension.0])?;
    let mut values: Vec<_> =
        tallies.into_iter().map(|(key, tally)| (key.concat(), tally.sessions)).collect();
    values.sort_by_key(|(_, sessions)| Reverse(*sessions));
    Ok(values)
}
