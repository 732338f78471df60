//! A few seeded runs of the study in `benches/study`.

#[path = "../../benches/study/trials/mod.rs"]
mod trials;

use trials::Outcome;

/// The outcomes of so many runs of each case whose name starts with `start`.
fn outcomes(start: &str, runs: u64) -> Vec<Outcome> {
    let cases = trials::cases().into_iter().filter(|case| case.name.starts_with(start));
    let outcomes: Vec<_> =
        cases.flat_map(|case| (0..runs).flat_map(move |seed| case.run(seed, 1.0))).collect();
    assert!(!outcomes.is_empty(), "no case starts with {start}");
    outcomes
}

#[test]
fn a_slower_model_gets_its_cause() {
    for outcome in outcomes("independent/firmware", 1) {
        assert!(outcome.is_right, "{}: {}", outcome.question, outcome.answer);
    }
}
