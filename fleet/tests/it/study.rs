//! A few seeded runs of the study in `benches/study`.

#[path = "../../benches/study/fleet.rs"]
mod fleet;
#[path = "../../benches/study/trials.rs"]
mod trials;

#[test]
fn changes_get_their_cause_and_a_shift_in_the_mix_gets_nothing() {
    let wrong: Vec<_> =
        (0..2).flat_map(trials::insight_trials).filter(|(_, is_right)| !is_right).collect();
    assert_eq!(wrong, []);
}

#[test]
fn intervals_cover_the_truth() {
    let outcomes: Vec<_> = (0..2).flat_map(|seed| trials::interval_trials(seed, 25)).collect();
    let covered = outcomes.iter().filter(|(_, covers)| *covers).count();
    assert!(covered * 100 >= outcomes.len() * 92, "{covered} of {}", outcomes.len());
}
