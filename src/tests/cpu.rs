//! `cpu`. A batch of work is followed by one reading of the clock, so the cost of a reading stands
//! for the batch's.

use super::sim::{Sim, ms_at};
use crate::{Closing, SignalSet, Wake};
use loopscope_summary::Signal;

fn device(batch_ms: f64, clock_step_ms: f64) -> Sim {
    let sim = Sim::started(1, 1000.0, SignalSet(1 << Signal::Cpu as u8));
    sim.world().read_cost_ms = batch_ms;
    sim.world().clock_step_ms = clock_step_ms;
    sim
}

#[test]
fn it_reads_the_same_on_fine_and_coarse_clocks_about_every_five_minutes() {
    for (batch_ms, clock_step_ms) in
        [(0.004, 0.0), (0.004, 0.1), (0.004, 1.0), (0.07, 0.0), (0.07, 1.0)]
    {
        let mut sim = device(batch_ms, clock_step_ms);
        sim.idle(18_000_000.0);
        sim.close(Closing::Stop);
        let cpu = sim.samples(Signal::Cpu);
        assert!((52..68).contains(&cpu.len()), "{}", cpu.len());
        let ratio = ms_at(&cpu, 0.5) / (500.0 * batch_ms);
        assert!((0.93..1.07).contains(&ratio), "{ratio} at {batch_ms} and {clock_step_ms}");
    }
}

#[test]
fn a_session_of_a_minute_and_a_half_has_a_sample() {
    let mut sim = device(0.004, 0.1);
    sim.idle(91_000.0);
    sim.close(Closing::Stop);
    assert_eq!(sim.samples(Signal::Cpu).len(), 1);
}

#[test]
fn tasks_are_short_and_neither_cold_ones_nor_one_outlier_count() {
    let mut sim = device(0.0, 1.0);
    for batch_ms in [0.07, 0.07, 0.07, 0.07, 0.07, 0.07, 0.01, 0.002, 0.1] {
        sim.world().read_cost_ms = batch_ms;
        let before = sim.now();
        sim.wake(Wake::CPU);
        assert!(sim.now() - before < 2.5);
    }
    sim.close(Closing::Stop);
    let cpu = sim.samples(Signal::Cpu);
    assert!(cpu.len() == 1 && (4.9..5.1).contains(&ms_at(&cpu, 0.5)));
}

#[test]
fn two_tasks_that_agree_make_a_sample() {
    let mut sim = device(0.01, 0.0);
    for _ in 0..8 {
        sim.wake(Wake::CPU);
    }
    sim.close(Closing::Stop);
    let cpu = sim.samples(Signal::Cpu);
    assert!(cpu.len() == 1 && (4.9..5.1).contains(&ms_at(&cpu, 0.5)));
}

#[test]
fn one_task_makes_a_sample_only_if_it_agrees_with_the_last_sample() {
    let mut sim = device(0.01, 0.0);
    for _ in 0..8 {
        sim.wake(Wake::CPU);
    }
    let mut task = |batch_ms| {
        sim.close(Closing::Flush);
        sim.summaries.clear();
        sim.world().read_cost_ms = batch_ms;
        sim.wake(Wake::CPU);
        sim.close(Closing::Flush);
        let cpu = sim.samples(Signal::Cpu);
        (!cpu.is_empty()).then(|| (ms_at(&cpu, 0.5) * 10.0).round() / 10.0)
    };
    assert_eq!(task(0.0108), Some(5.4), "its own reading, not the last one");
    assert_eq!([0.05, 0.01, 0.012].map(&mut task), [None, None, Some(6.0)], "an outlier");
    assert_eq!(
        [0.02, 0.02, 0.02].map(&mut task),
        [None, Some(10.0), Some(10.0)],
        "a device that has slowed down"
    );
}

#[test]
fn a_clock_that_stands_still_gives_no_sample_and_no_second_try() {
    let mut sim = device(0.0, 0.0);
    sim.idle(100_000.0);
    assert_eq!(sim.queued_tasks(), 1, "only the window's timer is left");
    sim.close(Closing::Stop);
    assert!(sim.samples(Signal::Cpu).is_empty());
}
