//! A fleet of independent sessions with no cohorts, on pages that are never idle: 50 models, two
//! versions, 14 days.
//!
//! Each session has a log-normal speed (sigma 0.3), a log-normal length (sigma 1, mean 300 samples)
//! and its own mix of three screens. A third of the models have a 1 ms clock, half have a further
//! mode within every screen, and a quarter get a firmware update. The release rolls out over days 4
//! to 10 and the firmware over days 6 to 12.

use super::ask::Data;
use super::fleet::{MONDAY, NEW, OLD};
use super::judge::{self, Problem};
use super::measure::{Recorder, SAMPLE_INTERVAL_MS, labels};
use super::{Case, Outcome, Run};
use loopscope::ingest::simulate::dice::Dice;
use loopscope::model::histogram::Histogram;
use loopscope::model::record::{Record, RecordSlice, SYNTHETIC_LABEL};
use loopscope::model::signal::Signal;
use loopscope::model::time::DAY_MS;
use serde_json::{Value, json};
use std::sync::LazyLock;

const MODELS: u32 = 50;
const DAYS: i64 = 14;
pub const END_MS: i64 = (MONDAY + DAYS) * DAY_MS;
/// Each screen's latency against the model's own, and its share of the time.
const SCREENS: [(&str, f64, f64); 3] =
    [("home", 0.4, 0.45), ("grid", 1.0, 0.35), ("player", 2.5, 0.2)];

/// How samples scatter within a screen. A table is far quicker than fresh draws.
static SCATTER: LazyLock<[f64; 4096]> = LazyLock::new(|| {
    let mut dice = Dice::new(0);
    std::array::from_fn(|_| dice.log_normal(1.0, 0.25))
});

/// What makes sessions 20% slower.
#[derive(Clone, Copy, Default)]
pub enum Slowed {
    #[default]
    Never,
    ByRelease,
    ByFirmware,
    FromDay7,
}

#[derive(Clone, Copy, Default)]
pub enum Firmware {
    #[default]
    Constant,
    /// The update's roll-out partly overlaps the release's.
    Overlapping,
    /// It comes with the release.
    Together,
}

#[derive(Clone, Copy, Default)]
pub struct Model {
    pub number: u32,
    pub typical_ms: f64,
    pub clock_step_ms: f64,
    pub has_idle_mode: bool,
    /// About half are on each version.
    pub sessions: u32,
    pub firmware: Firmware,
    pub slowed: Slowed,
    /// The share of the new version's sessions that is missing.
    pub holdouts: f64,
    /// Whether the new version has three times the weight on the slowest screen.
    pub has_heavier_mix: bool,
}

impl Model {
    /// One of the 49 that do not change, with 50 to 800 sessions a side.
    pub fn bystander(number: u32, dice: &mut Dice) -> Self {
        let gets_firmware = number.is_multiple_of(4);
        Self {
            number,
            typical_ms: dice.log_normal(20.0, 0.7),
            clock_step_ms: if number.is_multiple_of(3) { 1.0 } else { 0.005 },
            has_idle_mode: number.is_multiple_of(2),
            sessions: (100.0 * 16f64.powf(dice.uniform().powi(2))) as u32,
            firmware: if gets_firmware { Firmware::Overlapping } else { Firmware::Constant },
            ..Self::default()
        }
    }

    /// Model 0, with 800 sessions a side and p90 inside the slowest screen's mode near 50 ms.
    fn subject(dice: &mut Dice) -> Self {
        let kind = Self::bystander((dice.bits() % 6) as u32, dice);
        Self { number: 0, typical_ms: 20.0, sessions: 1600, firmware: Firmware::Constant, ..kind }
    }

    fn slices(
        &self,
        dice: &mut Dice,
        recorder: &mut Recorder,
        speed: f64,
        is_new: bool,
    ) -> Vec<RecordSlice> {
        let length = dice.log_normal(300.0 * (-0.5f64).exp(), 1.0).ceil();
        let mut mix = SCREENS.map(|(_, _, share)| share * -dice.uniform().ln());
        mix[2] *= if is_new && self.has_heavier_mix { 3.0 } else { 1.0 };
        let (total, scatter) = (mix.iter().sum::<f64>(), &*SCATTER);
        let slice = |((screen, latency, _), weight): ((&str, f64, f64), f64)| {
            let samples = dice.round(length * weight / total) as u64;
            for _ in 0..samples {
                let bits = dice.bits();
                let is_idle = self.has_idle_mode && (bits >> 12).is_multiple_of(5);
                let median_ms = if is_idle { 1.5 } else { self.typical_ms * latency * speed };
                let phase = f64::from((bits >> 32) as u32) / 2f64.powi(32);
                let ms = median_ms * scatter[bits as usize % scatter.len()];
                recorder.add(ms, self.clock_step_ms, phase);
            }
            (samples > 0).then(|| RecordSlice {
                context: labels([("context.screen", screen)]),
                active_ms: samples * SAMPLE_INTERVAL_MS,
                signals: vec![(Signal::Lag, recorder.take())],
            })
        };
        SCREENS.into_iter().zip(mix).filter_map(slice).collect()
    }

    /// One summary for each session.
    pub fn generate(&self, dice: &mut Dice) -> Vec<Record> {
        let mut recorder = Recorder::new();
        let session = |_| {
            let day = (1.0 - dice.uniform()) * DAYS as f64;
            let is_new = dice.uniform() < (day - 4.0) / 6.0;
            let is_updated = match self.firmware {
                Firmware::Constant => false,
                Firmware::Overlapping => dice.uniform() < (day - 6.0) / 6.0,
                Firmware::Together => is_new,
            };
            if is_new && dice.uniform() < self.holdouts {
                return None;
            }
            let is_slowed = [false, is_new, is_updated, day >= 7.0][self.slowed as usize];
            let speed = dice.log_normal(1.0, 0.3) * if is_slowed { 1.2 } else { 1.0 };
            let slices = self.slices(dice, &mut recorder, speed, is_new);
            Some(Record {
                session: format!("{:016x}", dice.bits()),
                time_ms: MONDAY * DAY_MS + (day * DAY_MS as f64) as i64,
                duration_ms: slices.iter().map(|slice| slice.active_ms).sum(),
                labels: labels([
                    ("app", "tv-app"),
                    ("version", if is_new { NEW } else { OLD }),
                    ("model", &format!("Model {}", self.number)),
                    ("chipset", &format!("Chipset {}", self.number % 10)),
                    ("firmware", if is_updated { "1400" } else { "1300" }),
                    (SYNTHETIC_LABEL, "true"),
                ]),
                sample_interval_ms: SAMPLE_INTERVAL_MS as u32,
                sample_rate: 1.0,
                clock_step_micros: (self.clock_step_ms * 1000.0) as u32,
                slices,
                ..Record::default()
            })
        };
        (0..self.sessions).filter_map(session).collect()
    }

    /// The `lag` of a great many sessions, on an exact clock.
    pub fn true_lag(&self, dice: &mut Dice) -> Histogram {
        let records = Self { sessions: 30_000, clock_step_ms: 0.005, ..*self }.generate(dice);
        let slices = records.iter().flat_map(|record| &record.slices);
        Histogram::merged(slices.map(|slice| &slice.signals[0].1))
    }
}

/// The insights of a fleet in which nothing changes but what `adjust` does to each model.
fn insights(Run { dice, .. }: &mut Run, adjust: impl Fn(Model) -> Model) -> Vec<Value> {
    let mut models: Vec<_> = (1..MODELS).map(|number| Model::bystander(number, dice)).collect();
    models.push(Model::subject(dice));
    let records = models.into_iter().flat_map(|model| adjust(model).generate(dice));
    Data::new(records.collect(), END_MS).insights()
}

/// Model 0 gets 20% slower. What is told of other models is judged in the quiet fleets.
fn slower(run: &mut Run, slowed: Slowed, firmware: Firmware, cause: &'static str) -> Vec<Outcome> {
    let adjust = |model: Model| match model.number {
        0 => Model { slowed, firmware, ..model },
        _ => model,
    };
    let all = insights(run, adjust);
    let is_own = |insight: &&Value| insight["population"] == json!({ "model": "Model 0" });
    let own: Vec<_> = all.iter().filter(is_own).cloned().collect();
    let is_found = own.iter().any(|insight| insight["kind"] == "regression");
    let is_right = Problem::caused_by(cause).in_any_population().judge("", &own).is_right;
    vec![
        judge::of_insights("found", is_found, &all),
        judge::of_insights("found, with the right cause and no other", is_right, &all),
    ]
}

pub fn cases() -> Vec<Case> {
    let quiet = |name: &str, adjust: fn(Model) -> Model| {
        let trial = move |run: &mut Run| vec![judge::nothing(&insights(run, adjust))];
        Case::new(&format!("independent/{name}"), trial)
    };
    let change = |name: &str, slowed, firmware, cause| {
        Case::new(&format!("independent/{name}"), move |run| slower(run, slowed, firmware, cause))
    };
    vec![
        quiet("quiet", |model| model),
        quiet("quiet-slow-models", |model| Model {
            holdouts: if model.typical_ms < 20.0 { 0.7 } else { 0.0 },
            ..model
        }),
        quiet("quiet-slow-screen", |model| Model { has_heavier_mix: true, ..model }),
        change("release", Slowed::ByRelease, Firmware::Constant, "app"),
        change("release-overlap", Slowed::ByRelease, Firmware::Overlapping, "app"),
        change("firmware", Slowed::ByFirmware, Firmware::Overlapping, "firmware"),
        change("day-7", Slowed::FromDay7, Firmware::Overlapping, "unknown"),
        change("together", Slowed::ByRelease, Firmware::Together, "confounded"),
    ]
}
