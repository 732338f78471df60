//! Whether the 95% intervals of `report` cover the truth.

use super::ask::Data;
use super::fleet::Fleet;
use super::independent::{END_MS, Model};
use super::measure::Probe;
use super::{Case, Outcome, Run};
use loopscope::answers::report::PERCENTILES;
use loopscope::model::histogram::{Histogram, bucket_of};
use loopscope_summary::BUSY_MICROS;
use serde_json::Value;

/// The truth is costly, so each run draws this many fleets from one population.
const FLEETS: usize = 10;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("intervals/heavy-0", |run| returning_sets(run, 0.0)),
        Case::new("intervals/heavy-2", |run| returning_sets(run, 0.02)),
        Case::new("intervals/heavy-20", |run| returning_sets(run, 0.2)),
        Case::new("intervals/independent", independent_sessions),
    ]
}

/// One outcome for each figure of a report's row.
fn judge(row: &Value, truth: &Histogram, note: &str) -> Vec<Outcome> {
    let busy_share = truth.weight_from(bucket_of(BUSY_MICROS + 1)) as f64 / truth.total() as f64;
    let percentiles = PERCENTILES.map(|(name, share)| (name, truth.ms_at(share)));
    let outcome = |(name, truth): (&str, f64)| {
        let interval = &row["intervals"][name];
        let bounds = interval[0].as_f64().zip(interval[1].as_f64());
        Outcome {
            question: format!("covers {name}{note}"),
            is_right: bounds.is_some_and(|(low, high)| (low..=high).contains(&truth)),
            answer: format!("{} in {interval}, and the truth is {truth}", row[name]),
        }
    };
    percentiles.into_iter().chain([("busyShare", busy_share)]).map(outcome).collect()
}

/// One model of the realistic fleet, with about 500 sessions.
fn returning_sets(run: &mut Run, heavy_share: f64) -> Vec<Outcome> {
    let mut fleet = Fleet::draw(run);
    fleet.heavy_share = heavy_share;
    fleet.models.truncate(1);
    let truth = Probe::new(&fleet).true_lag(&mut run.dice, 50_000);
    let trial = |_| {
        let sessions = fleet.plan(&mut run.dice);
        judge(&Data::measure(run, &fleet, &sessions).report(), &truth, "")
    };
    (0..FLEETS).flat_map(trial).collect()
}

fn independent_sessions(Run { dice, .. }: &mut Run) -> Vec<Outcome> {
    let model = Model::bystander((dice.bits() % 12) as u32, dice);
    let truth = model.true_lag(dice);
    let trial = |sessions: u32| {
        let row = Data::new(Model { sessions, ..model }.generate(dice), END_MS).report();
        judge(&row, &truth, &format!(", {sessions:3} sessions"))
    };
    [50, 200, 800].repeat(FLEETS).into_iter().flat_map(trial).collect()
}
