//! The leak analysis, on seeded sawtooths whose truth is known.

use loopscope::stats::floor::{Reading, level, trend};
use loopscope::stats::leaks::{Growth, Session, growth};

/// Readings every 10 s or so: `floor` by the hour, under garbage that is collected every
/// `cycle_minutes`.
fn sawtooth(
    dice: &mut fastrand::Rng,
    minutes: f64,
    cycle_minutes: f64,
    floor: impl Fn(f64) -> f64,
) -> Vec<Reading> {
    let (phase, tooth_mb) = (dice.f64(), 10.0 + 20.0 * dice.f64());
    let reading = |step: usize| {
        let hours = (step as f64 + dice.f64()) / 360.0;
        Reading {
            hours,
            mb: floor(hours)
                + tooth_mb * (phase + hours * 60.0 / cycle_minutes).fract()
                + dice.f64(),
        }
    };
    (0..(minutes * 6.0) as usize).map(reading).collect()
}

/// Sessions of 20 to 60 minutes. `floor` also takes a factor near 1 that differs between them.
fn fleet(
    seed: u64,
    sessions: usize,
    cycle_minutes: f64,
    floor: fn(f64, f64) -> f64,
) -> Option<Growth> {
    let mut dice = fastrand::Rng::with_seed(seed);
    let session = |_| {
        let (minutes, factor) = (20.0 + 40.0 * dice.f64(), 0.5 + dice.f64());
        let readings = sawtooth(&mut dice, minutes, cycle_minutes, |hours| floor(hours, factor));
        Session { trends: trend(&readings, false).into_iter().collect(), ..Session::default() }
    };
    growth(&(0..sessions).map(session).collect::<Vec<_>>())
}

fn is_flagged(growth: Option<Growth>) -> bool {
    growth.is_some_and(|growth| growth.is_leak && growth.p_value <= 0.02)
}

#[test]
fn finds_a_leak_under_a_taller_sawtooth_with_an_interval_that_covers_it() {
    let fleets: Vec<_> =
        (0..200).map(|seed| fleet(seed, 30, 1.3, |hours, by| 80.0 + 12.0 * by * hours)).collect();
    let covering = fleets
        .iter()
        .flatten()
        .filter(|growth| (growth.interval[0]..growth.interval[1]).contains(&12.0));
    assert!(covering.count() >= 180);
    assert!(fleets.into_iter().all(is_flagged));
}

#[test]
fn takes_no_sawtooth_for_a_leak() {
    for (sessions, most) in [(1, 2), (3, 2), (10, 8), (60, 8)] {
        for cycle_minutes in [0.3, 2.0, 9.0, 25.0] {
            let flagged = (0..200).filter(|seed| {
                is_flagged(fleet(*seed, sessions, cycle_minutes, |_, by| 80.0 * by))
            });
            let flagged = flagged.count();
            assert!(
                flagged <= most,
                "{flagged} of 200, with {sessions} sessions and {cycle_minutes} minutes"
            );
        }
    }
}

#[test]
fn takes_no_warm_up_for_a_leak() {
    for sessions in [1, 200] {
        let warming = |seed| {
            fleet(seed, sessions, 1.3, |hours, by| 200.0 - 150.0 * (-hours * 12.0 * by).exp())
        };
        assert_eq!((0..20).filter(|seed| is_flagged(warming(*seed))).count(), 0);
    }
}

#[test]
fn tells_of_one_session_only_if_its_leak_is_blatant() {
    for seed in 0..50 {
        let blatant = fleet(seed, 1, 1.3, |hours, _| 80.0 + 300.0 * hours);
        assert!((blatant.as_ref().unwrap().rate / 300.0 - 1.0).abs() < 0.1);
        assert!(is_flagged(blatant));
        assert!(!is_flagged(fleet(seed, 1, 1.3, |hours, _| 80.0 + 12.0 * hours)));
    }
}

#[test]
fn sees_no_floor_before_the_first_collection() {
    let ramp: Vec<_> = (0..60)
        .map(|step| Reading { hours: f64::from(step) / 360.0, mb: 20.0 + f64::from(step) / 4.0 })
        .collect();
    assert_eq!(trend(&ramp, false), None);
    assert!((trend(&ramp, true).unwrap().rate - 90.0).abs() < 1e-6);
}

#[test]
fn puts_the_level_at_the_foot_of_the_sawtooth() {
    let readings = sawtooth(&mut fastrand::Rng::with_seed(1), 60.0, 1.3, |_| 80.0);
    assert!((80.0..83.0).contains(&level(&readings).unwrap()));
    assert_eq!(level(&readings[..2]), None);
}

#[test]
fn a_level_floor_reads_as_level_whatever_the_number_of_readings() {
    let mut dice = fastrand::Rng::with_seed(1);
    for count in [23, 26, 29, 34] {
        let mut rate = || {
            let reading =
                |index| Reading { hours: f64::from(index) / 720.0, mb: 50.0 + 10.0 * dice.f64() };
            trend(&(0..count).map(reading).collect::<Vec<_>>(), false).unwrap().rate
        };
        // One rate scatters by about 100 MB an hour, so this mean by 0.7.
        let mean = (0..20_000).map(|_| rate()).sum::<f64>() / 20_000.0;
        assert!(mean.abs() < 3.0, "{count} readings: {mean} MB an hour");
    }
}

#[test]
fn sets_that_come_back_count_once() {
    let interval_with = |cohort_of: fn(u8) -> Option<u8>| {
        let mut dice = fastrand::Rng::with_seed(1);
        let session = |number: u8| {
            let set = number % 10;
            let readings =
                sawtooth(&mut dice, 60.0, 1.3, |hours| 80.0 + 10.0 * f64::from(set) * hours);
            let trends = trend(&readings, false).into_iter().collect();
            Session { cohort: cohort_of(set), trends, ..Session::default() }
        };
        let [low, high] = growth(&(0..160).map(session).collect::<Vec<_>>()).unwrap().interval;
        high - low
    };
    // Sixteen sessions of each set are worth one, which is four times the error.
    assert!(interval_with(Some) > 3.5 * interval_with(|_| None));
}
