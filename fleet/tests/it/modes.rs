//! Peaks in distributions whose shape is known.

use crate::support::Folder;
use loopscope::ingest::simulate::dice::Dice;
use loopscope::model::histogram::Histogram;
use loopscope::stats::modes::find;
use serde_json::json;

/// The peaks and shares found in a mixture of log-normals, each given as its median, sigma and
/// share.
fn modes_of(
    seed: u64,
    samples: u64,
    clock_step_ms: f64,
    mixture: &[(f64, f64, f64)],
) -> Vec<(f64, f64)> {
    let mut dice = Dice::new(seed);
    let histogram = Histogram::of_ms((0..samples).map(|_| {
        let (median, sigma, _) = mixture[dice.pick(mixture.iter().map(|part| part.2))];
        let ms = dice.log_normal(median, sigma);
        dice.read_clock(ms, clock_step_ms)
    }));
    find(&histogram, samples, clock_step_ms, &[])
        .iter()
        .map(|mode| (mode.peak_ms, mode.share))
        .collect()
}

#[test]
fn peaks_are_found_with_their_shares_even_a_hundredth_the_size_of_the_main_one() {
    let mixture = [(0.5, 0.15, 0.01), (3.0, 0.15, 0.01), (45.0, 0.4, 0.88), (400.0, 0.2, 0.1)];
    let modes = modes_of(1, 200_000, 0.005, &mixture);
    assert_eq!(modes.len(), 4, "{modes:?}");
    for ((peak, share), (median, _, truth)) in modes.into_iter().zip(mixture) {
        assert!(
            (peak / median - 1.0).abs() < 0.08 && (share / truth - 1.0).abs() < 0.08,
            "{peak} ms, {share}"
        );
    }
}

#[test]
fn a_coarse_clocks_comb_is_not_a_set_of_modes() {
    for step in [0.1, 1.0, 4.0] {
        for median in [0.3, 1.0, 2.5, 6.0, 20.0] {
            let modes = modes_of(2, 100_000, step, &[(median, 0.6, 1.0)]);
            assert_eq!(modes.len(), 1, "a median of {median} at a step of {step}: {modes:?}");
        }
    }
    assert_eq!(modes_of(3, 100_000, 1.0, &[(2.0, 0.3, 0.5), (12.0, 0.2, 0.5)]).len(), 2);
}

#[test]
fn the_noise_of_few_samples_is_not_a_set_of_modes() {
    let spurious = (0..200)
        .filter(|seed| modes_of(*seed, 30 + seed * 20, 0.005, &[(20.0, 0.8, 1.0)]).len() != 1)
        .count();
    assert!(spurious <= 2, "{spurious} of 200");
    assert_eq!(modes_of(0, 1, 0.005, &[(20.0, 0.1, 1.0)]).len(), 1);
}

#[test]
fn the_synthetic_fleet_is_seeded_labelled_and_has_the_articles_cases() {
    let folder = Folder::new();
    let simulate =
        |more: &[&str]| folder.run(&[&["simulate", "--until", "2026-03-01"], more].concat());
    let lines = |seed| simulate(&["--sessions", "20", "--seed", seed, "--output", "-"]);
    assert!(lines("1") == lines("1") && lines("1") != lines("2"));

    simulate(&["--sessions", "3000"]);
    let [clear, blurred, fast] = &folder.report(&["--by", "model", "--sort", "key"])[..3] else {
        panic!()
    };
    let explanations: Vec<_> = clear["modes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|mode| &mode["explainedBy"]["context"])
        .collect();
    assert_eq!(explanations.len(), 4);
    assert_eq!(*explanations[0], json!({"screen": "home"}));
    assert_eq!(*explanations[3], json!({"screen": "player", "activity": "scrolling"}));
    assert_eq!(blurred["modes"].as_array().unwrap().len(), 1);
    assert!(fast["p90"].as_f64().unwrap() < 5.0);
    let shared = folder.report(&["--where", "chipset=Chipset Z", "--by", "platform"]);
    assert_eq!(shared.last().unwrap()["key"]["platform"], "desktop");
    assert!(
        shared.last().unwrap()["p90"].as_f64().unwrap() * 10.0 < shared[0]["p50"].as_f64().unwrap()
    );
    for format in ["table", "json", "csv", "hgrm"] {
        assert!(folder.run(&["report", "--format", format]).contains("synthetic"), "{format}");
    }
}
