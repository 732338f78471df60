//! `lag` against waits whose distribution is known.

use super::sim::{LAG_ONLY, Sim, ms_at};
use crate::Closing;
use loopscope_summary::Signal;

#[test]
fn periodic_stalls_give_the_time_average() {
    // Stalls shorter and longer than the armed timers reach, at dense and at sparse sampling.
    for (blocked, period, interval) in [
        (300.0, 1000.0, 10.0),
        (300.0, 1000.0, 1000.0),
        (50.0, 100.0, 20.0),
        (5000.0, 10_000.0, 100.0),
    ] {
        // Timer delays are whole milliseconds. A real page's stalls are not locked to that grid.
        let period = period + 0.137;
        let mut sim = Sim::started(1, interval, LAG_ONLY);
        let wanted_samples = 40_000.0;
        while sim.now() < wanted_samples * interval {
            sim.block(blocked);
            sim.idle(period - blocked);
        }
        sim.close(Closing::Stop);
        let lag = sim.samples(Signal::Lag);
        let count = lag.len() as f64;
        assert!((count - wanted_samples).abs() < 4.0 * wanted_samples.sqrt(), "{count} samples");
        for tenths in 1..10 {
            let threshold = lag.highest_equivalent((blocked * 100.0) as u64 * tenths);
            let share = lag.count_between(threshold + 1, u64::MAX) as f64 / count;
            let truth = (blocked - threshold as f64 / 1000.0) / period;
            let tolerance = 4.0 * (truth * (1.0 - truth) / count).sqrt();
            assert!(
                (share - truth).abs() < tolerance,
                "{blocked} in {period}: {share} over {threshold} µs, not {truth}"
            );
        }
        assert!(ms_at(&lag, 1.0) <= blocked * 1.01);
    }
}

#[test]
fn every_sample_waits_its_turn_in_a_standing_queue() {
    for interval in [10.0, 20.0, 100.0, 500.0] {
        let mut sim = Sim::started(2, interval, LAG_ONLY);
        sim.flood(50, 4.0);
        sim.idle(500.0 * interval);
        sim.close(Closing::Flush);
        let lag = sim.samples(Signal::Lag);
        for quantile in [0.05, 0.5, 0.99] {
            assert!(
                (196.0..=202.0).contains(&ms_at(&lag, quantile)),
                "{} at a gap of {interval}",
                ms_at(&lag, quantile)
            );
        }
    }
}

#[test]
fn an_idle_loop_has_no_lag() {
    let mut sim = Sim::started(3, 20.0, LAG_ONLY);
    sim.idle(10_000.0);
    sim.close(Closing::Stop);
    assert_eq!(sim.samples(Signal::Lag).max(), 1);
}

#[test]
fn a_stall_is_announced_once_with_its_length() {
    let mut sim = Sim::started(4, 10.0, LAG_ONLY);
    for _ in 0..2 {
        sim.idle(1000.0);
        sim.block(800.0);
    }
    sim.idle(1000.0);
    let stalls = sim.world().stalls.clone();
    assert_eq!(stalls.len(), 2);
    for ((start, duration), end) in stalls.into_iter().zip([1800.0, 3600.0]) {
        assert!(
            (start + duration - end).abs() < 1e-6 && (700.0..=800.0).contains(&duration),
            "{start} + {duration}"
        );
    }
}
