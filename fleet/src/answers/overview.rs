//! What the first page shows beside the problems: a few signals over time and by version.

use super::no_match::{self, NoMatch};
use super::tally::{self, OverTime, Tallies, Tally, regroup, start_ms};
use crate::model::query::Filter;
use crate::model::signal::Signal;
use crate::model::time::{DAY_MS, HOUR_MS, day_number};
use crate::stats::releases::Releases;
use crate::store::Store;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet};

/// The timing of the interactions plugin that the first page shows.
pub const SCREEN_CHANGE: &str = "timing.screen-change";
/// Data of no more days than this is shown by the hour.
const MOST_DAYS_BY_HOUR: usize = 2;

/// One signal.
#[derive(Default)]
pub struct Breakdown {
    /// All of it.
    pub whole: Tally,
    /// By day or by hour.
    pub over_time: OverTime,
    /// By the app's version.
    pub by_version: BTreeMap<String, Tally>,
}

/// One version's sessions.
pub struct Adoption {
    /// Its name.
    pub version: String,
    /// By the start of the day or hour.
    pub sessions: BTreeMap<i64, u64>,
}

/// The answer.
pub struct Overview {
    /// A day or an hour.
    pub step_ms: i64,
    /// The sessions and their crashes.
    pub sessions: Breakdown,
    /// How long work waits.
    pub lag: Breakdown,
    /// The time to the app's first screen.
    pub launch: Breakdown,
    /// See [`SCREEN_CHANGE`].
    pub screen_change: Breakdown,
    /// The newest version first.
    pub versions: Vec<Adoption>,
    /// Why there are no sessions, if there are none.
    pub no_match: Option<NoMatch>,
}

/// The figures of what `filter` accepts.
pub fn load(store: &dyn Store, filter: &Filter) -> Result<Overview> {
    let timing = store.signal_names()?.into_iter().find(|signal| signal.name() == SCREEN_CHANGE);
    let scan = |step| {
        let signals = [Signal::Lag, Signal::Launch].into_iter().chain(timing);
        let over_time =
            signals.map(|signal| tally::query(filter, &["version", step], Some(signal)));
        // A session can span two days but has one version, so only this counts each once.
        let sessions = tally::query(filter, &["version"], None);
        tally::load_all(store, &[sessions].into_iter().chain(over_time).collect::<Vec<_>>())
    };
    let (mut step_ms, mut all) = (DAY_MS, scan("day")?);
    if all[1].keys().map(|key| &key[1]).collect::<BTreeSet<_>>().len() <= MOST_DAYS_BY_HOUR {
        (step_ms, all) = (HOUR_MS, scan("hour")?);
    }
    let breakdown = |tallies: &Tallies| Breakdown {
        whole: Tally::sum(tallies.values()),
        over_time: regroup(tallies, |key| start_ms(&key[1])),
        by_version: regroup(tallies, |key| key[0].clone()),
    };
    let lag = breakdown(&all[1]);
    Ok(Overview {
        step_ms,
        sessions: Breakdown {
            whole: Tally::sum(all[0].values()),
            over_time: lag.over_time.clone(),
            by_version: regroup(&all[0], |key| key[0].clone()),
        },
        lag,
        launch: breakdown(&all[2]),
        screen_change: all.get(3).map(breakdown).unwrap_or_default(),
        versions: adoption(&all[1]),
        no_match: if all[0].is_empty() { no_match::explain(store, filter)? } else { None },
    })
}

fn adoption(tallies: &Tallies) -> Vec<Adoption> {
    let mut sessions = BTreeMap::<&str, BTreeMap<i64, u64>>::new();
    for (key, tally) in tallies {
        sessions.entry(&key[0]).or_default().insert(start_ms(&key[1]), tally.sessions);
    }
    let usage = sessions.iter().flat_map(|(version, steps)| {
        steps.iter().map(|(ms, sessions)| (*version, day_number(*ms) as u32, *sessions as f64))
    });
    let newest_first = Releases::new(usage).names.into_iter().rev();
    newest_first
        .map(|version| Adoption { sessions: sessions[&*version].clone(), version })
        .collect()
}
