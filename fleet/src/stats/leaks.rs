//! Decides, from the floors of comparable sessions, whether memory leaks and how fast.

use super::floor::{
    LEAST_VISITS, Reading, Trend, interval, lowest, one_sided_p, trend, trend_over_visits,
};
use super::interval::jackknife_error;
use super::significance::LEAST_GROUPS;
use std::collections::BTreeMap;

/// From this many sessions on, uncertainty is over sessions. Each is its own control, so fewer will
/// do than for a comparison of two populations. Below it, only a blatant leak is told.
pub const LEAST_FIELD_SESSIONS: usize = 10;
/// In MB an hour. A slower leak takes days to matter.
const LEAST_RATE: f64 = 2.0;
/// The least that the floor must rise in the mean session.
const LEAST_RISE_MB: f64 = 1.0;
const BLATANT_RISE_MB: f64 = 20.0;
/// The share of a rise that must go on in the later half, and that must outlast the visit to a
/// screen.
const LASTING_SHARE: f64 = 0.5;

/// What one session shows.
#[derive(Clone, Debug, Default)]
pub struct Session {
    /// The cohort of its set, if it has one.
    pub cohort: Option<u8>,
    /// The stretches that are judged.
    pub trends: Vec<Trend>,
    /// The rise during visits to a screen that were followed by another.
    pub revisited_mb: f64,
    /// How much higher the floor of that next visit was.
    pub kept_mb: f64,
}

impl Session {
    /// Adds how the floor rose while one screen was showing, from the readings of each of its
    /// `visits`.
    pub fn add_each_visit(&mut self, visits: &[Vec<Reading>], is_collected: bool) {
        for (index, visit) in visits.iter().enumerate() {
            let Some(trend) = trend(visit, is_collected) else { continue };
            if let Some((this, next)) =
                lowest(visit).zip(visits.get(index + 1).and_then(|next| lowest(next)))
            {
                self.revisited_mb += trend.rise_mb();
                self.kept_mb += next.mb - this.mb;
            }
            self.trends.push(trend);
        }
    }

    /// Adds how one screen's floor rose over the session, on whichever screen the memory was lost.
    pub fn add_all_visits(&mut self, visits: &[Vec<Reading>], is_collected: bool) {
        if visits.len() < LEAST_VISITS {
            self.add_each_visit(visits, is_collected);
        } else {
            self.trends.extend(trend_over_visits(visits, is_collected));
        }
    }

    fn sum(&self, term: impl Fn(&Trend) -> f64) -> f64 {
        self.trends.iter().map(term).sum()
    }

    /// The MB by which its floor rose, and in how many hours.
    pub fn rise(&self) -> (f64, f64) {
        (self.sum(Trend::rise_mb), self.sum(|trend| trend.hours))
    }

    fn longest(&self) -> Option<&Trend> {
        self.trends.iter().max_by(|a, b| a.hours.total_cmp(&b.hours))
    }

    /// Whether its floor rose by more than garbage could explain.
    fn is_blatant(&self) -> bool {
        let is_large = |trend: &Trend| trend.rise_mb() >= BLATANT_RISE_MB.max(trend.tooth_mb);
        self.longest().is_some_and(is_large) && is_lasting(&[self])
    }
}

/// How fast the floor rises in a population, in MB an hour.
#[derive(Clone, Debug, PartialEq)]
pub struct Growth {
    /// All of the rise over all of the time, so that long sessions weigh more.
    pub rate: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
    /// The chance of such a rate with no leak, for the family of all insights.
    pub p_value: f64,
    /// Whether it has the size and the shape of a leak, significance aside.
    pub is_leak: bool,
    /// The sessions that it is taken from.
    pub sessions: usize,
}

/// `None` if no session has a trend. All must have one source of readings and one browser engine.
pub fn growth(sessions: &[Session]) -> Option<Growth> {
    let sessions: Vec<_> = sessions.iter().filter(|session| !session.trends.is_empty()).collect();
    match sessions.len() {
        0 => None,
        1..LEAST_FIELD_SESSIONS => Some(within_sessions(&sessions)),
        _ => Some(over_sessions(&sessions)),
    }
}

fn total(sessions: &[&Session], term: fn(&Trend) -> f64) -> f64 {
    sessions.iter().map(|session| session.sum(term)).sum()
}

/// A cache levels off, and a screen's buffers are given back when it is left. A leak does neither.
fn is_lasting(sessions: &[&Session]) -> bool {
    let unkept_mb =
        sessions.iter().map(|session| LASTING_SHARE * session.revisited_mb - session.kept_mb);
    total(sessions, |trend| trend.late_rate * trend.hours)
        >= LASTING_SHARE * total(sessions, Trend::rise_mb)
        && unkept_mb.sum::<f64>() <= 0.0
}

/// What is left out together: a cohort, since its sets come back. The sessions of a few cohorts are
/// a lab's runs, and each is a unit.
fn units<'a>(sessions: &[&'a Session]) -> Vec<Vec<&'a Session>> {
    let mut units = BTreeMap::<_, Vec<_>>::new();
    for (number, session) in sessions.iter().enumerate() {
        units.entry(session.cohort.ok_or(number)).or_default().push(*session);
    }
    match units.len() {
        LEAST_GROUPS.. => units.into_values().collect(),
        _ => sessions.iter().map(|session| vec![*session]).collect(),
    }
}

fn over_sessions(sessions: &[&Session]) -> Growth {
    let (rise_mb, hours) = (total(sessions, Trend::rise_mb), total(sessions, |trend| trend.hours));
    let without = |unit: &Vec<&Session>| {
        (rise_mb - total(unit, Trend::rise_mb)) / (hours - total(unit, |trend| trend.hours))
    };
    let replicates: Vec<_> = units(sessions).iter().map(without).collect();
    let (error, degrees) = (jackknife_error(&replicates), replicates.len() as f64 - 1.0);
    let (rate, count) = (rise_mb / hours, sessions.len() as f64);
    Growth {
        rate,
        interval: interval(rate, error, degrees),
        p_value: one_sided_p(rate, error, degrees),
        is_leak: rate >= LEAST_RATE && rise_mb / count >= LEAST_RISE_MB && is_lasting(sessions),
        sessions: sessions.len(),
    }
}

/// So few cannot show how sessions differ. At least half must each be blatant, and the interval
/// spans all of theirs.
fn within_sessions(sessions: &[&Session]) -> Growth {
    let rate = total(sessions, Trend::rise_mb) / total(sessions, |trend| trend.hours);
    let bounds = sessions.iter().flat_map(|session| &session.trends).map(Trend::interval);
    let interval = bounds.fold([rate; 2], |all, [low, high]| [all[0].min(low), all[1].max(high)]);
    let needed = sessions.len().div_ceil(2);
    let mut p_values: Vec<_> =
        sessions.iter().filter_map(|session| session.longest()).map(Trend::p_value).collect();
    p_values.sort_by(f64::total_cmp);
    Growth {
        rate,
        interval,
        // Rüger's bound for the k-th smallest of n p-values.
        p_value: (p_values[needed - 1] * sessions.len() as f64 / needed as f64).min(1.0),
        is_leak: rate >= LEAST_RATE
            && sessions.iter().filter(|session| session.is_blatant()).count() >= needed,
        sessions: sessions.len(),
    }
}
