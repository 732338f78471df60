//! The study's synthetic fleet: 50 models, two versions, 14 days.
//!
//! Each session has a log-normal speed (sigma 0.3), a log-normal length (sigma 1, mean 300 samples) and a mix of three
//! screens of its own. A third of the models have a 1 ms clock, half have a further mode within every screen, and a
//! quarter get a firmware update. The release rolls out over days 4 to 10 and the firmware over days 6 to 12.

use loopscope::ingest::simulate::dice::Dice;
use loopscope::model::histogram::{BUCKETS, Histogram, bucket_of};
use loopscope::model::record::SESSION_GROUPS;
use loopscope::stats::changes::Cell;
use loopscope::store::SessionScalar;
use std::collections::BTreeMap;
use std::sync::LazyLock;

pub const MODELS: u32 = 50;
const DAYS: f64 = 14.0;
/// Each screen's latency against the model's own, and its share of the time. The last is the heavy one.
const SCREENS: [(f64, f64); 3] = [(0.4, 0.45), (1.0, 0.35), (2.5, 0.2)];

/// How samples scatter within a screen, drawn once: a table is ten times quicker than a logarithm and a cosine.
static SCATTER: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let mut dice = Dice::new(0);
    (0..4096).map(|_| dice.log_normal(1.0, 0.25)).collect()
});

/// What makes sessions 20% slower.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Slowed {
    #[default]
    Never,
    ByRelease,
    ByFirmware,
    FromDay7,
}

#[derive(Clone, Copy, Default, PartialEq)]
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
    /// Whether the new version has three times the weight on the heavy screen.
    pub has_heavier_mix: bool,
}

/// The screen, whether the version and the firmware are new, and the day.
type CellKey = (u32, bool, bool, u32);
/// The sessions, and their histograms by session group.
type CellSums = (f64, BTreeMap<u8, Vec<Histogram>>);

/// One model's data, in the forms that the analyses take.
pub struct Data {
    pub cells: Vec<Cell>,
    pub scalars_by_screen: [Vec<SessionScalar>; 3],
}

impl Model {
    /// One of the 49 that do not change, with 50 to 800 sessions a side.
    pub fn bystander(number: u32, dice: &mut Dice) -> Self {
        Self {
            number,
            typical_ms: dice.log_normal(20.0, 0.7),
            clock_step_ms: if number.is_multiple_of(3) { 1.0 } else { 0.005 },
            has_idle_mode: number.is_multiple_of(2),
            sessions: (100.0 * 16f64.powf(dice.uniform().powi(2))) as u32,
            firmware: if number.is_multiple_of(4) {
                Firmware::Overlapping
            } else {
                Firmware::Constant
            },
            ..Self::default()
        }
    }

    /// Model 0, with 800 sessions a side and p90 inside the heavy screen's mode near 50 ms. Its kind varies by seed.
    pub fn subject(seed: u64, dice: &mut Dice) -> Self {
        let kind = Self::bystander(seed as u32 % 6, dice);
        Self { number: 0, typical_ms: 20.0, sessions: 1600, firmware: Firmware::Constant, ..kind }
    }

    fn histogram(&self, dice: &mut Dice, median_ms: f64, samples: u64) -> Histogram {
        let mut counts = [0u32; BUCKETS];
        let (mut low, mut high) = (BUCKETS, 0);
        for _ in 0..samples {
            let bits = dice.bits();
            let is_idle = self.has_idle_mode && (bits >> 12).is_multiple_of(5);
            let ms = SCATTER[bits as usize % SCATTER.len()] * if is_idle { 1.5 } else { median_ms };
            let steps =
                (ms / self.clock_step_ms + f64::from((bits >> 32) as u32) / 2f64.powi(32)) as u32;
            let bucket =
                usize::from(bucket_of((f64::from(steps) * self.clock_step_ms * 1000.0) as u32));
            counts[bucket] += 1;
            (low, high) = (low.min(bucket), high.max(bucket));
        }
        (low..=high)
            .filter(|bucket| counts[*bucket] > 0)
            .map(|bucket| (bucket as u16, counts[bucket].into()))
            .collect()
    }

    pub fn generate(&self, dice: &mut Dice) -> Data {
        let mut cells = BTreeMap::<CellKey, CellSums>::new();
        let mut scalars_by_screen = [(); 3].map(|()| Vec::new());
        for _ in 0..self.sessions {
            let (session, time) = (dice.bits(), (1.0 - dice.uniform()) * DAYS);
            let is_new = dice.uniform() < (time - 4.0) / 6.0;
            let is_updated = match self.firmware {
                Firmware::Constant => false,
                Firmware::Overlapping => dice.uniform() < (time - 6.0) / 6.0,
                Firmware::Together => is_new,
            };
            if is_new && dice.uniform() < self.holdouts {
                continue;
            }
            let is_slowed = [false, is_new, is_updated, time >= 7.0][self.slowed as usize];
            let speed = dice.log_normal(1.0, 0.3) * if is_slowed { 1.2 } else { 1.0 };
            let length = dice.log_normal(300.0 * (-0.5f64).exp(), 1.0).ceil();
            let mut mix = SCREENS.map(|(_, share)| share * -dice.uniform().ln());
            mix[2] *= if is_new && self.has_heavier_mix { 3.0 } else { 1.0 };
            let samples = mix.map(|weight| {
                (length * weight / mix.iter().sum::<f64>() + 1.0 - dice.uniform()) as u64
            });
            for screen in (0..3).filter(|screen| samples[*screen] > 0) {
                let histogram = self.histogram(
                    dice,
                    self.typical_ms * SCREENS[screen].0 * speed,
                    samples[screen],
                );
                let bucket_sum =
                    histogram.buckets().map(|(bucket, count)| u64::from(bucket) * count).sum();
                scalars_by_screen[screen].push(SessionScalar {
                    session,
                    samples: samples[screen],
                    bucket_sum,
                });
                let cell =
                    cells.entry((screen as u32, is_new, is_updated, time as u32)).or_default();
                cell.0 += samples[screen] as f64 / samples.iter().sum::<u64>() as f64;
                cell.1.entry((session % SESSION_GROUPS as u64) as u8).or_default().push(histogram);
            }
        }
        let merge = |mut parts: Vec<Histogram>| {
            if parts.len() == 1 { parts.remove(0) } else { Histogram::merged(&parts) }
        };
        let cell =
            |((screen, is_new, is_updated, day), (sessions, parts)): (CellKey, CellSums)| Cell {
                model: Some(self.number),
                chipset: Some(self.number % 10),
                stratum: 3 * self.number + screen,
                version: is_new.into(),
                firmware: Some(is_updated.into()),
                day,
                sessions,
                represented_ms: 0,
                clock_step_ms: self.clock_step_ms,
                parts: parts.into_iter().map(|(group, parts)| (group, merge(parts))).collect(),
            };
        Data { cells: cells.into_iter().map(cell).collect(), scalars_by_screen }
    }
}
