//! Time that is not the app's fault.

use super::sim::{ALL_SIGNALS, LAG_ONLY, Sim, ms_at};
use crate::{Closing, Wake};
use loopscope_summary::Signal;

fn longest_ms(sim: &Sim) -> f64 {
    Signal::ALL.map(|signal| ms_at(&sim.samples(signal), 1.0)).into_iter().fold(0.0, f64::max)
}

#[test]
fn hiding_cancels_and_counts_what_is_pending() {
    let mut sim = Sim::started(1, 1000.0, LAG_ONLY);
    sim.idle(5000.0);
    let lag_timers = sim.queued_tasks() as u32 - 1;
    assert!((4..=19).contains(&lag_timers));
    assert_eq!(sim.close(Closing::Hide).dropped.hidden, lag_timers);
    assert_eq!(sim.queued_tasks(), 0);
}

#[test]
fn standby_is_a_gap_with_its_length_and_no_sample() {
    for (seed, standby_ms) in (0..50).zip([30_001.0, 900_000.0].into_iter().cycle()) {
        let mut sim = Sim::started(seed, 1000.0, ALL_SIGNALS);
        sim.idle(3000.0);
        sim.block(standby_ms);
        sim.idle(20_000.0);
        sim.close(Closing::Stop);
        let gaps: Vec<_> = sim
            .summaries
            .iter()
            .map(|summary| summary.dropped)
            .filter(|dropped| dropped.gap > 0)
            .collect();
        assert!(
            gaps.len() == 1 && (standby_ms..=standby_ms + 3000.0).contains(&gaps[0].gap_ms),
            "{gaps:?}"
        );
        assert!(longest_ms(&sim) < 20.0);
        assert!(sim.samples(Signal::Lag).len() > 5, "measuring goes on afterwards");
    }
}

#[test]
fn a_stall_just_under_the_limit_is_measured() {
    let mut sim = Sim::started(2, 10.0, LAG_ONLY);
    sim.idle(100.0);
    sim.block(29_000.0);
    sim.idle(100.0);
    assert_eq!(sim.close(Closing::Stop).dropped.gap, 0);
    assert!(longest_ms(&sim) > 28_900.0);
    assert!((2700..3200).contains(&sim.samples(Signal::Lag).len()));
}

#[test]
fn sparse_sampling_is_not_taken_for_a_gap() {
    let mut sim = Sim::started(3, 60_000.0, ALL_SIGNALS);
    sim.idle(6_000_000.0);
    sim.close(Closing::Stop);
    assert!(sim.summaries.iter().all(|summary| summary.dropped.gap == 0));
    assert!((70..130).contains(&sim.samples(Signal::Lag).len()));
}

#[test]
fn timers_that_fire_on_waking_before_the_hide_event_give_no_sample() {
    let mut sim = Sim::started(4, 20.0, ALL_SIGNALS);
    sim.idle(1000.0);
    sim.block(8000.0);
    sim.idle(1.0);
    assert!(sim.close(Closing::Hide).dropped.hidden > 300);
    assert!(longest_ms(&sim) < 20.0);
    assert!(sim.world().stalls.is_empty());
}

#[test]
fn a_timer_that_fires_while_the_clock_stood_still_is_set_again() {
    let mut sim = Sim::started(5, 100_000.0, LAG_ONLY);
    sim.wake(Wake::FIRST_LAG);
    sim.close(Closing::Flush);
    assert_eq!(sim.samples(Signal::Lag).len(), 0);
    assert_eq!(sim.queued_tasks(), 20, "all 19 of `lag`, and the window's");
}
