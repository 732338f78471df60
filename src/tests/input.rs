//! `input`.

use super::sim::{Sim, ms_at};
use crate::{Closing, SignalSet};
use loopscope_summary::Signal;

const INPUT_ONLY: SignalSet = SignalSet(1 << Signal::Input as u8);

#[test]
fn presses_behind_a_stall_count_from_their_stamps_in_the_context_that_got_them() {
    let mut sim = Sim::started(1, 1000.0, INPUT_ONLY);
    sim.block(1000.0);
    sim.press(600.0);
    sim.press(200.0);
    sim.set_context(1);
    sim.close(Closing::Flush);
    sim.idle(100.0);
    sim.close(Closing::Stop);
    let input = sim.samples_in(Signal::Input, |context| context == 0);
    assert_eq!(input.len(), 2);
    assert!(
        (207.0..210.0).contains(&ms_at(&input, 0.0))
            && (608.0..613.0).contains(&ms_at(&input, 1.0))
    );
}

#[test]
fn a_held_key_is_sampled_ten_times_a_second_at_most() {
    let mut sim = Sim::started(2, 1000.0, INPUT_ONLY);
    for _ in 0..400 {
        sim.press(0.0);
        sim.idle(25.0);
    }
    sim.close(Closing::Stop);
    assert_eq!(sim.samples(Signal::Input).len(), 100);
}

#[test]
fn a_press_that_waited_through_standby_or_a_hide_is_no_sample() {
    let mut sim = Sim::started(3, 1000.0, INPUT_ONLY);
    sim.block(3_600_000.0);
    sim.press(5000.0);
    sim.idle(200.0);
    sim.press(0.0);
    assert_eq!(sim.close(Closing::Hide).dropped.hidden, 1);
    assert!(sim.samples(Signal::Input).is_empty());
}

#[test]
fn a_scripts_copy_of_a_real_press_is_not_counted_but_its_own_presses_are() {
    let mut sim = Sim::started(9, 1000.0, SignalSet(1 << Signal::Input as u8));
    let slow_press = |sim: &mut Sim, is_trusted| {
        sim.key_event(0.0, is_trusted);
        sim.block(1500.0);
    };
    for delay_ms in [0.0, 50.0] {
        slow_press(&mut sim, true);
        sim.idle(delay_ms);
        slow_press(&mut sim, false);
        sim.idle(2000.0);
    }
    sim.close(Closing::Flush);
    assert_eq!(sim.samples(Signal::Input).len(), 2);
    for _ in 0..3 {
        slow_press(&mut sim, false);
        sim.idle(50.0);
    }
    sim.close(Closing::Stop);
    assert_eq!(sim.samples(Signal::Input).len(), 5);
}
