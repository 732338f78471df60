//! The latest summaries and refusals, kept in memory for `loopscope tail` and the dashboard.

use crate::answers::arrival::{Arrival, Arrivals, Fate};
use crate::model::time::{DAY_MS, now_ms};
use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

const MOST_KEPT: usize = 2000;
/// The dashboard shows so many refusals, of the last day.
const MOST_REFUSALS: usize = 5;
/// A watcher who has just come gets so many of the latest.
const MOST_AT_FIRST: usize = 10;
/// What strangers wrote is cut to this.
const MOST_CHARS: usize = 300;

#[derive(Default)]
struct Kept {
    count: u64,
    latest: VecDeque<Arrival>,
    /// Apart, or a busy fleet would push them out within a second.
    refusals: VecDeque<Arrival>,
}

pub struct ArrivalLog {
    started_ms: i64,
    kept: Mutex<Kept>,
}

fn push(queue: &mut VecDeque<Arrival>, arrival: Arrival, most: usize) {
    if queue.len() == most {
        queue.pop_front();
    }
    queue.push_back(arrival);
}

impl ArrivalLog {
    pub fn new() -> Self {
        Self { started_ms: now_ms(), kept: Mutex::default() }
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, arrival: Arrival) {
        let mut kept = self.kept();
        kept.count += 1;
        if arrival.outcome == Fate::Refused {
            push(&mut kept.refusals, arrival.clone(), MOST_REFUSALS);
        }
        push(&mut kept.latest, arrival, MOST_KEPT);
    }

    pub fn add_refusal(&self, error: &str, user_agent: Option<&str>) {
        let cut = |text: &str| text.chars().take(MOST_CHARS).collect();
        self.add(Arrival {
            received_ms: now_ms(),
            outcome: Fate::Refused,
            summary: None,
            error: Some(cut(error)),
            user_agent: user_agent.map(cut),
        });
    }

    /// The newest first.
    pub fn refusals(&self) -> Vec<Arrival> {
        let is_recent = |each: &&Arrival| each.received_ms > now_ms() - DAY_MS;
        self.kept().refusals.iter().rev().filter(is_recent).cloned().collect()
    }

    /// Those that are wanted among all after the first `after`, or else among the last few.
    pub fn read(&self, after: Option<u64>, is_wanted: impl Fn(&Arrival) -> bool) -> Arrivals {
        let kept = self.kept();
        let new = after.map_or(kept.latest.len() as u64, |after| kept.count.saturating_sub(after));
        let most = if after.is_some() { MOST_KEPT } else { MOST_AT_FIRST };
        let newest_first = kept.latest.iter().rev().take(new as usize);
        let mut arrivals: Vec<_> =
            newest_first.filter(|each| is_wanted(each)).take(most).cloned().collect();
        arrivals.reverse();
        let missed = new.saturating_sub(kept.latest.len() as u64);
        Arrivals { started_ms: self.started_ms, count: kept.count, missed, arrivals }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_watcher_who_falls_behind_is_told_how_many_were_missed() {
        let log = ArrivalLog::new();
        (0..2500).for_each(|received_ms| log.add(Arrival { received_ms, ..Arrival::default() }));
        let read = |after| {
            let Arrivals { missed, arrivals, .. } = log.read(after, |_| true);
            (missed, arrivals.len(), arrivals[0].received_ms)
        };
        assert_eq!(
            [None, Some(2497), Some(100)].map(read),
            [(0, 10, 2490), (0, 3, 2497), (400, 2000, 500)]
        );
    }
}
