//! A few seeded runs of each case of the study in `benches/study`.

#[path = "../../benches/study/trials/mod.rs"]
mod trials;

use rayon::prelude::*;
use trials::Case;

/// This family has too few sessions for a verdict. `docs/performance.md` says how many it takes.
const TOO_SMALL: &str = "family-of-4000";

fn is_about_intervals(case: &Case) -> bool {
    case.name.starts_with("intervals/")
}

/// A case that is right nine times in ten is wrong on some seeds, so one that is wrong in its first
/// run must be right in three of the next four.
#[test]
fn each_case_gets_its_right_answer() {
    let mistakes = |case: &Case, seed| {
        let wrong = case.run(seed, 1.0).into_iter().filter(|outcome| !outcome.is_right);
        let lines =
            wrong.map(|each| format!("{}, {}: {}\n", case.name, each.question, each.answer));
        Some(lines.collect::<String>()).filter(|lines| !lines.is_empty())
    };
    let failure = |case: &Case| {
        mistakes(case, 0)?;
        (1..5).filter_map(|seed| mistakes(case, seed)).nth(1)
    };
    let mut cases = trials::cases();
    cases.retain(|case| !is_about_intervals(case));
    cases.retain(|case| !case.name.starts_with(TOO_SMALL));
    let failures: String = cases.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{failures}");
}

fn assert_right(name: &str, seeds: &[u64]) {
    let case = trials::cases().into_iter().find(|case| case.name == name).unwrap();
    for seed in seeds {
        for outcome in case.run(*seed, 1.0) {
            assert!(outcome.is_right, "{seed}: {}", outcome.answer);
        }
    }
}

/// In these fleets the one slower model is enough to make the whole fleet a discovery too.
#[test]
fn one_model_that_moves_the_whole_fleet_is_named() {
    assert_right("independent/firmware", &[4_000_003, 4_000_008, 4_000_148, 4_000_290]);
}

/// In these fleets the step is unclear within one version on one firmware.
#[test]
fn a_step_amid_two_roll_outs_is_told() {
    assert_right("independent/day-7", &[4_000_160, 4_000_195]);
}

#[test]
fn intervals_cover_the_truth() {
    for case in trials::cases().into_iter().filter(is_about_intervals) {
        let runs = if case.name.contains("heavy") { 3 } else { 1 };
        let outcomes: Vec<_> = (0..runs).flat_map(|seed| case.run(seed, 1.0)).collect();
        let covered = outcomes.iter().filter(|outcome| outcome.is_right).count();
        assert!(covered * 100 >= outcomes.len() * 92, "{}: {covered}", case.name);
    }
}
