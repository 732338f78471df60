//! When windows close and what their slices are.

use super::sim::{LAG_ONLY, OVERFLOW, Sim, TestSummary};
use crate::{Closing, MAX_CONTEXTS, Millis};
use loopscope_summary::Signal;

fn contexts(summary: &TestSummary) -> Vec<u32> {
    summary.slices.iter().map(|slice| slice.context).collect()
}

#[test]
fn the_first_window_is_short_and_the_rest_follow_without_a_break() {
    let mut sim = Sim::started(1, 1000.0, LAG_ONLY);
    sim.idle(3_600_000.0);
    assert!((15_000.0..=30_000.0).contains(&sim.summaries[0].duration_ms));
    assert!(sim.summaries[2..].iter().all(|summary| summary.duration_ms == 300_000.0));
    assert!(
        sim.starts
            .windows(2)
            .zip(&sim.summaries)
            .all(|(pair, first)| pair[0] + first.duration_ms == pair[1])
    );
}

#[test]
fn a_fleet_that_starts_together_does_not_report_together() {
    let mut by_tenth_of_interval = [0; 10];
    for seed in 0..500 {
        let mut sim = Sim::started(seed, 10_000.0, LAG_ONLY);
        sim.idle(3_600_000.0);
        assert!(sim.summaries.len() <= 13);
        by_tenth_of_interval[(sim.starts[5] % 300_000.0 / 30_000.0) as usize] += 1;
    }
    assert!(by_tenth_of_interval.iter().all(|devices| *devices < 80), "{by_tenth_of_interval:?}");
}

#[test]
fn a_long_stall_closes_the_window_with_all_its_samples_but_once_a_minute_at_most() {
    let mut sim = Sim::started(2, 100.0, LAG_ONLY);
    sim.block(4000.0);
    sim.idle(100.0);
    assert_eq!(sim.summaries.len(), 1);
    assert!(sim.samples(Signal::Lag).count_between(1000, u64::MAX) > 25);
    sim.block(4000.0);
    sim.idle(100.0);
    assert_eq!(sim.summaries.len(), 1);
}

#[test]
fn a_window_closes_before_a_count_overflows() {
    let mut sim = Sim::started(3, 10.0, LAG_ONLY);
    sim.config.flush_interval = Millis(1e9);
    sim.close(Closing::Stop);
    sim.start();
    sim.idle(700_000.0);
    sim.close(Closing::Stop);
    assert!((69_000..71_000).contains(&sim.samples(Signal::Lag).len()));
}

#[test]
fn the_limit_of_contexts_fits_and_the_next_one_overflows() {
    let mut sim = Sim::started(4, 10.0, LAG_ONLY);
    for context in (0..30).chain([3]) {
        sim.set_context(context);
        sim.idle(100.0);
    }
    let summary = sim.close(Closing::Flush);
    assert_eq!(contexts(summary), (0..MAX_CONTEXTS as u32).chain([OVERFLOW]).collect::<Vec<_>>());
    assert_eq!(
        (summary.slices[3].active_ms, summary.slices[MAX_CONTEXTS].active_ms),
        (200.0, 600.0)
    );
    sim.set_context(29);
    sim.idle(100.0);
    assert_eq!(contexts(sim.close(Closing::Flush)), [29]);
}

#[test]
fn a_context_that_is_only_passed_through_takes_no_room() {
    let mut sim = Sim::started(5, 1000.0, LAG_ONLY);
    (1..100).for_each(|context| sim.set_context(context));
    sim.idle(100.0);
    assert_eq!(contexts(sim.close(Closing::Flush)), [99]);
}
