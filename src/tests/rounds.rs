//! `task`, `microtask`, `raf` and `frame`.

use super::sim::{ALL_SIGNALS, FRAME_MS, Sim, ms_at};
use crate::{Closing, SignalSet};
use loopscope_summary::Signal;

const MEASURED: [Signal; 5] =
    [Signal::Lag, Signal::Task, Signal::Microtask, Signal::Raf, Signal::Frame];

#[test]
fn rounds_come_a_tenth_as_often_as_lag() {
    let mut sim = Sim::started(1, 1000.0, ALL_SIGNALS);
    sim.idle(4_000_000.0);
    sim.close(Closing::Stop);
    let [lag, task, microtask, raf, _] = MEASURED.map(|signal| sim.samples(signal).len());
    assert!((3750..4250).contains(&lag) && (330..470).contains(&task), "{lag}, {task}");
    assert!(microtask == task && raf.abs_diff(task) < 10);
    let frames = sim.samples(Signal::Frame);
    assert_eq!(frames.count_at(FRAME_MS as u64 * 1000), frames.len());
    assert!(frames.len() > 3 * raf && frames.len() <= 4 * raf);
}

#[test]
fn a_task_waits_behind_a_queue_and_a_microtask_does_not() {
    let mut sim = Sim::started(2, 100.0, ALL_SIGNALS);
    sim.flood(50, 4.0);
    sim.idle(60_000.0);
    sim.close(Closing::Flush);
    assert!((196.0..=202.0).contains(&ms_at(&sim.samples(Signal::Task), 0.5)));
    assert_eq!(sim.samples(Signal::Microtask).max(), 1);
}

#[test]
fn dense_sampling_does_not_become_a_standing_frame_loop() {
    let mut sim = Sim::started(3, 10.0, ALL_SIGNALS);
    sim.idle(60_000.0);
    assert!(f64::from(sim.world().frames_requested) < 60_000.0 / FRAME_MS / 3.0);
}

#[test]
fn each_signal_can_be_measured_alone() {
    for signal in MEASURED {
        let mut sim = Sim::started(4, 100.0, SignalSet(1 << signal as u8));
        sim.idle(10_000.0);
        let measured: Vec<_> = sim.close(Closing::Stop).slices[0]
            .distributions
            .iter()
            .map(|each| Signal::ALL[usize::from(each.series.0)])
            .collect();
        assert_eq!(measured, [signal]);
    }
}

#[test]
fn what_the_engine_cannot_measure_is_absent() {
    let mut sim = Sim::new(5, 100.0, ALL_SIGNALS);
    sim.world().has_frames = false;
    sim.start();
    sim.idle(10_000.0);
    assert_eq!(sim.close(Closing::Stop).slices[0].distributions.len(), 3);
}
