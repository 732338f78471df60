//! Which series an export has, over days.

use crate::export_delivery::{MIDNIGHT_MS, plan};
use loopscope::model::signal::Signal;
use loopscope::model::time::HOUR_MS;
use loopscope::outputs::export::exponential::Exponential;
use loopscope::outputs::export::figures::{Figures, OVERFLOW};
use loopscope::outputs::export::plan::Temporality;
use loopscope::outputs::export::roster::{Advance, Roster};
use loopscope_summary::Labels;
use std::collections::BTreeSet;

/// Takes in one hour with ten places. `weights` are by the value of `model`, or for `cpu` of
/// `browser`.
fn advance(roster: &mut Roster, signal: Signal, hour: i64, weights: &[(String, u64)]) -> Advance {
    let plan = plan(&["--interval", "1h", "--max-series", "10"], Temporality::Delta, MIDNIGHT_MS);
    let read = weights.iter().map(|(value, weight)| {
        let histogram = Exponential::of(&[(100, *weight)].into_iter().collect(), 3);
        let name = if signal == Signal::Cpu { "browser" } else { "model" };
        (Labels::from([(name.into(), value.clone())]), Figures { histogram, ..Figures::default() })
    });
    roster.advance(&plan, signal, MIDNIGHT_MS + hour * HOUR_MS, read.collect())
}

fn models(advance: &Advance) -> BTreeSet<String> {
    advance.points.iter().filter_map(|point| point.labels.get("model").cloned()).collect()
}

#[test]
fn under_endless_new_values_the_series_stay_bounded_each_day_and_the_sum_stays_whole() {
    let (mut roster, mut dice) = (Roster::default(), fastrand::Rng::with_seed(3));
    for day in 0..30 {
        let mut seen = BTreeSet::new();
        for hour in 0..24 {
            // Ever heavier, so that each hour's newcomers have a claim to every place.
            let weights: Vec<_> = (0..40)
                .map(|n| (format!("{day} {hour} {n}"), dice.u64(9..20) << (2 * hour)))
                .collect();
            let advance = advance(&mut roster, Signal::Lag, 24 * day + hour, &weights);
            let exported: u64 =
                advance.points.iter().map(|point| point.figures.histogram.count()).sum();
            assert_eq!(exported, weights.iter().map(|(_, weight)| weight).sum::<u64>());
            assert!(roster.totals("lag", 0).count() <= 11);
            seen.extend(models(&advance));
        }
        assert!((1..=20).contains(&seen.len()), "{} on day {day}", seen.len());
    }
}

#[test]
fn equals_keep_their_places_a_heavy_newcomer_gets_one_at_once_and_idle_series_end() {
    let (mut roster, mut dice) = (Roster::default(), fastrand::Rng::with_seed(3));
    let mut equals =
        || (0..30).map(|model| (model.to_string(), dice.u64(100..150))).collect::<Vec<_>>();
    let first = models(&advance(&mut roster, Signal::Lag, 0, &equals()));
    for hour in 1..48 {
        assert_eq!(models(&advance(&mut roster, Signal::Lag, hour, &equals())), first);
    }
    let later = models(&advance(
        &mut roster,
        Signal::Lag,
        48,
        &[equals(), vec![("new".into(), 400)]].concat(),
    ));
    assert_eq!(
        (later.len(), Vec::from_iter(later.difference(&first))),
        (10, vec![&"new".to_string()])
    );
    let mut count_after =
        |hour| (advance(&mut roster, Signal::Lag, hour, &[]), roster.totals("lag", 0).count()).1;
    assert_eq!([count_after(72), count_after(73)], [11, 0]);
}

#[test]
fn the_overflow_of_cpu_keeps_browsers_apart_and_is_itself_bounded() {
    let weights: Vec<_> = (0..300).map(|browser| (browser.to_string(), 1)).collect();
    let advance = advance(&mut Roster::default(), Signal::Cpu, 0, &weights);
    assert!(
        advance
            .points
            .iter()
            .all(|it| it.labels.contains_key("browser") && it.figures.histogram.count() == 1)
    );
    let overflows = advance.points.iter().filter(|point| point.labels.contains_key(OVERFLOW));
    assert_eq!((overflows.count(), advance.left_out), (200, 90));
}
