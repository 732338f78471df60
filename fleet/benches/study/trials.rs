//! One seeded run of each question that the study asks.

use super::fleet::{Data, Firmware, MODELS, Model, Slowed};
use loopscope::answers::report::PERCENTILES;
use loopscope::ingest::simulate::dice::Dice;
use loopscope::model::histogram::Histogram;
use loopscope::model::signal::Signal;
use loopscope::stats::changes::{Cause, Cell, Change, Population, Tests, Versions};
use loopscope::stats::impostors::{Crowd, split};
use loopscope::stats::interval::quantile_interval;
use loopscope::stats::merge_session_groups;
use loopscope::stats::significance::{LeastEffect, discovery_limit};

/// A question, and whether this run got it right.
pub type Outcome = (String, bool);

fn changes(cells: &[Cell]) -> Vec<Change> {
    let tests = Tests::run(cells, Versions { oldest: 0, latest: 1 });
    tests.changes(discovery_limit(tests.p_values().collect()), LeastEffect::of(Signal::Lag))
}

fn has_impostors(data: &Data) -> bool {
    let screens = ["home", "grid", "player"].map(|name| [name.to_owned()]);
    let crowd = |screen: usize| Crowd {
        labels: &[],
        context: &screens[screen],
        sessions: &data.scalars_by_screen[screen],
    };
    split(&[0, 1, 2].map(crowd)).is_some()
}

/// A fleet in which nothing changes but what `adjust` does to each model. Returns its cells, the subject's last.
fn quiet_fleet(seed: u64, name: &str, adjust: impl Fn(Model) -> Model) -> (Outcome, Vec<Cell>) {
    let mut dice = Dice::new(seed);
    let mut models: Vec<_> =
        (1..MODELS).map(|number| Model::bystander(number, &mut dice)).collect();
    models.push(Model::subject(seed, &mut dice));
    let data: Vec<_> = models.into_iter().map(|model| adjust(model).generate(&mut dice)).collect();
    let any_impostors = data.iter().any(has_impostors);
    let cells: Vec<_> = data.into_iter().flat_map(|data| data.cells).collect();
    ((format!("reports nothing: {name}"), !any_impostors && changes(&cells).is_empty()), cells)
}

/// The questions about insights.
pub fn insight_trials(seed: u64) -> Vec<Outcome> {
    let (plain, mut cells) = quiet_fleet(seed, "no change", |model| model);
    let mut outcomes = vec![plain];
    let fewer_fast =
        |model: Model| Model { holdouts: if model.typical_ms < 20.0 { 0.7 } else { 0.0 }, ..model };
    outcomes.push(quiet_fleet(seed + (1 << 32), "more slow models in the release", fewer_fast).0);
    outcomes.push(
        quiet_fleet(seed + (2 << 32), "more time on the heavy screen", |model| Model {
            has_heavier_mix: true,
            ..model
        })
        .0,
    );

    let mut dice = Dice::new(seed + (3 << 32));
    for (name, slowed, firmware, cause) in [
        ("app", Slowed::ByRelease, Firmware::Constant, Cause::App),
        (
            "app, with a firmware roll-out that overlaps",
            Slowed::ByRelease,
            Firmware::Overlapping,
            Cause::App,
        ),
        (
            "firmware, with a release that overlaps",
            Slowed::ByFirmware,
            Firmware::Overlapping,
            Cause::Firmware,
        ),
        (
            "unknown, in the middle of both roll-outs",
            Slowed::FromDay7,
            Firmware::Overlapping,
            Cause::Unknown,
        ),
        ("confounded", Slowed::ByRelease, Firmware::Together, Cause::Confounded),
    ] {
        cells.retain(|cell| cell.model != Some(0));
        cells.extend(
            Model { slowed, firmware, ..Model::subject(seed, &mut dice) }.generate(&mut dice).cells,
        );
        let found: Vec<_> = changes(&cells)
            .into_iter()
            .filter(|change| change.population == Population::Model(0))
            .collect();
        outcomes
            .push((format!("20% slower is found: {name}"), found.iter().any(Change::is_slower)));
        outcomes.push((
            format!("found, with only the right cause: {name}"),
            matches!(&found[..], [only] if only.is_slower() && only.cause == cause),
        ));
    }
    outcomes
}

/// Whether the intervals of `repeats` fleets of one model cover the true percentiles.
pub fn interval_trials(seed: u64, repeats: usize) -> Vec<Outcome> {
    let mut dice = Dice::new(seed + (4 << 32));
    let model = Model::bystander(seed as u32, &mut dice);
    let pool = |data: Data| merge_session_groups(data.cells.iter().flat_map(|cell| &cell.parts));
    let truth = Histogram::merged(&pool(
        Model { sessions: 60_000, clock_step_ms: 0.005, ..model }.generate(&mut dice),
    ));
    let mut outcomes = Vec::new();
    for sessions in [50, 200, 800].repeat(repeats) {
        let parts = pool(Model { sessions, ..model }.generate(&mut dice));
        let parts: Vec<_> = parts.iter().collect();
        let whole = Histogram::merged(parts.iter().copied());
        for (name, share) in PERCENTILES {
            let [low, high] =
                quantile_interval(&whole, &parts, share, model.clock_step_ms).unwrap();
            outcomes.push((
                format!("interval covers the truth: {name}, {sessions:3} sessions"),
                (low..=high).contains(&truth.ms_at(share)),
            ));
        }
    }
    outcomes
}
