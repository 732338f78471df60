//! Compares the time that one function blocks on two sides, like with like and over sessions.

use super::contrast::{self, Place, Tally};
use super::significance::LEAST_SESSIONS;
use std::collections::BTreeMap;

/// A function that blocked fewer sessions than this, on both sides together, is too rare to test.
const LEAST_BLOCKED_SESSIONS: usize = 10;
/// A change must be this share of the earlier rate, and this many seconds an hour.
const LEAST_SHARE: f64 = 0.1;
const LEAST_RATE: f64 = 0.5;
const SECONDS_PER_HOUR: f64 = 3600.0;

/// What one session has of one function.
#[derive(Clone, Copy)]
pub struct Session {
    /// Its stratum and side.
    pub place: Place,
    /// Its session group.
    pub group: u8,
    /// How long it was watched: above 0.
    pub watched_ms: f64,
    /// How long the function blocked it.
    pub blocked_ms: f64,
}

/// Blocked seconds an hour on both sides, under one mix of strata.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    /// On the earlier side.
    pub before: f64,
    /// On the later side.
    pub after: f64,
    /// The sessions of each side that had something to be compared with.
    pub sessions: [usize; 2],
    /// `None` with too few sessions, or too few that the function blocked.
    pub test: Option<Test>,
}

/// How sure a [`Shift`] is.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    /// The chance of so large a difference, either way, if there is none.
    pub p_value: f64,
    /// The 95% interval of `after`, with the uncertainty of both sides in it.
    pub interval: [f64; 2],
}

impl Shift {
    /// Negative if the function blocks less.
    pub fn gain(&self) -> f64 {
        self.after - self.before
    }

    /// Whether the change, in either direction, matters.
    pub fn is_large(&self) -> bool {
        self.gain().abs() >= (LEAST_SHARE * self.before).max(LEAST_RATE)
    }

    /// Whether it matters and its p-value is within `limit`.
    pub fn is_found(&self, limit: f64) -> bool {
        self.is_large() && self.test.is_some_and(|test| test.p_value <= limit)
    }

    /// Whether both sides have the sessions for a verdict.
    pub fn has_enough_sessions(&self) -> bool {
        self.sessions.iter().all(|sessions| *sessions as f64 >= LEAST_SESSIONS)
    }
}

#[derive(Default)]
struct Side {
    sessions: usize,
    blocked_sessions: usize,
    watched_ms: f64,
    blocked_ms: f64,
}

/// `None` if the sides have no stratum in common.
pub fn compare(sessions: &[Session]) -> Option<Shift> {
    let mut strata = BTreeMap::<_, [Side; 2]>::new();
    for session in sessions {
        let side = &mut strata.entry(session.place.stratum).or_default()
            [usize::from(session.place.is_after)];
        side.sessions += 1;
        side.blocked_sessions += usize::from(session.blocked_ms > 0.0);
        side.watched_ms += session.watched_ms;
        side.blocked_ms += session.blocked_ms;
    }
    strata.retain(|_, sides| sides.iter().all(|side| side.sessions > 0));
    if strata.is_empty() {
        return None;
    }
    let weight =
        |[before, after]: &[Side; 2]| 1.0 / (1.0 / before.watched_ms + 1.0 / after.watched_ms);
    let [before, after] = [0, 1].map(|side| {
        let weighted = strata
            .values()
            .map(|sides| weight(sides) * sides[side].blocked_ms / sides[side].watched_ms);
        weighted.sum::<f64>() / strata.values().map(weight).sum::<f64>() * SECONDS_PER_HOUR
    });
    let counts = [0, 1].map(|side| strata.values().map(|sides| sides[side].sessions).sum());
    let shift = Shift { before, after, sessions: counts, test: None };
    let blocked_sessions: usize = strata.values().flatten().map(|side| side.blocked_sessions).sum();
    let is_testable = shift.has_enough_sessions() && blocked_sessions >= LEAST_BLOCKED_SESSIONS;
    Some(Shift { test: is_testable.then(|| test(sessions, &shift)).flatten(), ..shift })
}

/// As for percentiles, tempered weights decide, and weights by time must agree and give the interval.
fn test(sessions: &[Session], shift: &Shift) -> Option<Test> {
    let estimate = |weigh: fn(Tally) -> Tally| {
        let tally = |session: &Session| {
            [weigh(Tally::new(session.group, session.blocked_ms, session.watched_ms))]
        };
        let tallies: Vec<_> = sessions.iter().map(tally).collect();
        contrast::estimate(
            sessions.iter().zip(&tallies).map(|(session, tally)| (session.place, 1.0, &tally[..])),
        )
    };
    let (tempered, by_time) = (estimate(Tally::tempered)?, estimate(|tally| tally)?);
    let margin = by_time.margin() * SECONDS_PER_HOUR;
    Some(Test {
        p_value: if tempered.difference * shift.gain() > 0.0 { tempered.p_value() } else { 1.0 },
        interval: [(shift.after - margin).max(0.0), shift.after + margin],
    })
}
