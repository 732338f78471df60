//! Stalls that look like standby: very long ones, and those that a hide or a pause ends.

use super::sim::{ALL_SIGNALS, LAG_ONLY, Sim, ms_at};
use crate::{Closing, Host};
use loopscope_summary::Signal;

fn page(seed: u64, has_evidence: bool) -> Sim {
    let mut sim = Sim::started(seed, 20.0, ALL_SIGNALS);
    sim.world().has_evidence = has_evidence;
    sim.idle(1000.0);
    sim
}

fn longest_lag_ms(sim: &Sim) -> f64 {
    ms_at(&sim.samples(Signal::Lag), 1.0)
}

fn gaps(sim: &Sim) -> u32 {
    sim.summaries.iter().map(|summary| summary.dropped.gap).sum()
}

fn active_ms(sim: &Sim) -> f64 {
    sim.summaries.iter().flat_map(|summary| &summary.slices).map(|slice| slice.active_ms).sum()
}

#[test]
fn a_freeze_with_evidence_is_a_stall_and_is_reported_at_once() {
    for seed in 0..20 {
        let mut sim = page(seed, true);
        sim.block(40_000.0);
        sim.idle(200.0);
        let lag = sim.samples(Signal::Lag);
        assert_eq!((sim.summaries.len(), gaps(&sim), active_ms(&sim)), (1, 0, 41_100.0));
        assert!((1850..2250).contains(&lag.len()), "{}", lag.len());
        assert!((39_700.0..40_400.0).contains(&longest_lag_ms(&sim)));
        assert!((18_000.0..21_000.0).contains(&ms_at(&lag, 0.5)));
        let stalls = &sim.world().stalls;
        assert!(stalls.len() == 1 && stalls[0].1 > 39_000.0, "{stalls:?}");
    }
}

#[test]
fn a_freeze_keeps_its_contexts_when_the_app_changes_them_in_the_same_task() {
    let mut sim = page(1, true);
    sim.set_context(1);
    sim.block(35_000.0);
    sim.set_context(2);
    sim.block(5000.0);
    sim.idle(200.0);
    sim.close(Closing::Stop);
    let first = sim.samples_in(Signal::Lag, |context| context == 1);
    assert!((1600..1900).contains(&first.len()), "{}", first.len());
    assert!(ms_at(&first, 0.0) >= 4950.0 && ms_at(&first, 1.0) > 39_700.0);
    assert!((200..320).contains(&sim.samples_in(Signal::Lag, |context| context == 2).len()));
    assert_eq!(active_ms(&sim), 41_200.0);
}

#[test]
fn a_silence_of_over_five_minutes_is_a_gap_whatever_the_evidence() {
    let mut sim = page(2, true);
    sim.block(301_000.0);
    sim.idle(200.0);
    sim.close(Closing::Stop);
    assert!(gaps(&sim) == 1 && longest_lag_ms(&sim) < 20.0);
}

#[test]
fn a_hide_keeps_the_stall_that_it_ends_only_with_evidence() {
    for (stall_ms, timers_run) in [(5000.0, false), (5000.0, true), (40e3, false), (40e3, true)] {
        for has_evidence in [false, true] {
            let mut sim = page(3, has_evidence);
            sim.block(stall_ms);
            if timers_run {
                sim.idle(1.0);
            }
            sim.close(Closing::Hide);
            let expected_ms = if has_evidence { stall_ms } else { 0.0 };
            assert!((longest_lag_ms(&sim) - expected_ms).abs() < 300.0, "{stall_ms} {timers_run}");
            assert_eq!(sim.world().stalls.len(), usize::from(has_evidence));
            assert_eq!(sim.queued_tasks(), 0);
        }
    }
}

#[test]
fn a_pause_keeps_the_stall_that_it_ends_unless_it_looks_like_late_news_of_standby() {
    for (timers_run, has_evidence, is_kept) in
        [(false, false, true), (true, false, false), (true, true, true)]
    {
        let mut sim = page(4, has_evidence);
        sim.block(5000.0);
        if timers_run {
            sim.idle(1.0);
        }
        sim.close(Closing::Pause);
        assert_eq!(longest_lag_ms(&sim) > 4800.0, is_kept);
    }
}

#[test]
fn time_without_timers_gives_neither_a_sample_nor_a_gap_once_they_are_set_again() {
    for without_ms in [5000.0, 60_000.0] {
        let mut sim = Sim::started(5, 20.0, LAG_ONLY);
        sim.host.cancel_all();
        sim.idle(without_ms);
        sim.start_signals();
        sim.idle(40_000.0);
        assert!(!sim.summaries.is_empty(), "the window's timer is back");
        sim.close(Closing::Stop);
        assert!((1850..2150).contains(&sim.samples(Signal::Lag).len()));
        assert!(gaps(&sim) == 0 && longest_lag_ms(&sim) < 1.0);
    }
}
