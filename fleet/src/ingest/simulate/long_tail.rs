//! A made-up fleet with as many labels as a real one, for benchmarks: a few models, firmwares,
//! versions and screens are common, and thousands are rare.
//!
//! Its loop is idle most of the time, its sets come back, and its last release is slower on one
//! family. The model names follow the makers' patterns, but describe no real device.

use super::dice::Dice;
use super::hangs;
use super::parts::{Fleet, SAMPLE_INTERVAL_MS, WINDOW_SAMPLES, distribution, labels};
use crate::model::histogram::Histogram;
use loopscope_summary::{Dropped, Labels, Signals, Slice, Summary};
use serde_json::json;

const MODELS: usize = 3000;
const FAMILIES: usize = 120;
const FIRMWARES: usize = 400;
const VERSIONS: usize = 30;
/// Of which so many come out during the fleet's days.
const NEW_VERSIONS: usize = 4;
const SCREENS: usize = 20;
const BROWSER_BUILDS: usize = 43_000;

/// A fiftieth of the sets have about 40 sessions and the rest about 2, which gives them this share.
const HEAVY_SESSION_SHARE: f64 = 0.29;
const SLOWED_FAMILY: usize = 3;
const RELEASE_SLOWDOWN: f64 = 1.5;
const PLUGIN_SHARE: f64 = 0.1;
const CRASH_SHARE: f64 = 0.02;
const GAP_SHARE: f64 = 0.005;
const FRAME_MS: f64 = 16.7;

/// Draws ranks from 0, each as often as the reciprocal of its place.
struct Zipf(Vec<f64>);

impl Zipf {
    fn new(ranks: usize) -> Self {
        let running_sum = |sum: &mut f64, place| {
            *sum += 1.0 / place as f64;
            Some(*sum)
        };
        Self((1..=ranks).scan(0.0, running_sum).collect())
    }

    fn draw(&self, dice: &mut Dice) -> usize {
        let point = dice.uniform() * self.0[self.0.len() - 1];
        self.0.partition_point(|sum| *sum < point)
    }
}

/// One television.
struct Set {
    device: Labels,
    family: usize,
    cohort: u32,
    /// How many times slower than usual it is.
    slowness: f64,
    clock_step_ms: f64,
}

struct Generator {
    fleet: Fleet,
    dice: Dice,
    models: Zipf,
    firmwares: Zipf,
    builds: Zipf,
    versions: Zipf,
    screens: Zipf,
}

impl Fleet {
    /// The summaries of each session of the long-tailed fleet, oldest session first.
    pub fn long_tail(self) -> impl Iterator<Item = Vec<Summary>> {
        let [models, firmwares, builds, versions, screens] =
            [MODELS, FIRMWARES, BROWSER_BUILDS, VERSIONS - NEW_VERSIONS + 1, SCREENS]
                .map(Zipf::new);
        let dice = Dice::new(self.seed);
        let mut generator =
            Generator { fleet: self, dice, models, firmwares, builds, versions, screens };
        self.progress().map(move |progress| generator.session(progress))
    }
}

/// A model's name and the user agent of its sets.
fn identity(model: usize, build: usize) -> (String, String) {
    let (family, variant) = (model % FAMILIES, model / FAMILIES);
    let size = [43, 50, 55, 65, 75][variant % 5];
    let region = ["XZA", "XXU", "XXC", "XZC", "XXY"][variant / 5];
    let chromium =
        format!("{}.0.{}.{}", [69, 79, 87, 94][family / 3 % 4], build / 100, build % 100);
    let (name, system) = match family % 3 {
        0 => (format!("UN{size}ZU{}0F{region}", 100 + family), "SMART-TV; LINUX; Tizen 6.0"),
        1 => (format!("{size}ST{}0{region}", 10 + family / 3), "Web0S; Linux/SmartTV"),
        _ => (format!("KD-{size}Z{}Q{region}", 100 + family), "Linux; Android 11; BRAVIA"),
    };
    let engine = format!("AppleWebKit/537.36 (KHTML, like Gecko) Chrome/{chromium} Safari/537.36");
    (name, format!("Mozilla/5.0 ({system}) {engine}"))
}

impl Generator {
    /// Dice that give the same draws whenever they are asked for the same thing.
    fn dice_of(&self, thing: &str, number: u64) -> Dice {
        let name = format!("{thing} {number}");
        Dice::new(xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), self.fleet.seed))
    }

    fn pick_set(&mut self) -> Set {
        let (kind, sets_per_session) = match self.dice.uniform() < HEAVY_SESSION_SHARE {
            true => ("heavy set", HEAVY_SESSION_SHARE / 40.0),
            false => ("light set", (1.0 - HEAVY_SESSION_SHARE) / 2.0),
        };
        let sets = (self.fleet.sessions as f64 * sets_per_session).ceil() as u64;
        let number = self.dice.bits() % sets;
        let dice = &mut self.dice_of(kind, number);
        let model = self.models.draw(dice);
        let family = model % FAMILIES;
        let (name, user_agent) = identity(model, self.builds.draw(dice));
        let firmware = self.firmwares.draw(dice);
        Set {
            device: labels([
                ("brand", "Synthetic"),
                ("model", &name),
                ("chipset", &format!("Chipset {}", family % 30)),
                ("firmware", &format!("{}.{}", 1 + firmware / 20, firmware % 20)),
                ("userAgent", &user_agent),
            ]),
            family,
            cohort: (dice.bits() % 32) as u32,
            slowness: self.dice_of("family", family as u64).log_normal(1.0, 0.3)
                * dice.log_normal(1.0, 0.4),
            clock_step_ms: [0.005, 0.1, 0.005, 1.0][family / 3 % 4],
        }
    }

    fn session(&mut self, progress: f64) -> Vec<Summary> {
        let set = self.pick_set();
        let newest = VERSIONS - NEW_VERSIONS + (progress * NEW_VERSIONS as f64) as usize;
        let version = newest - self.versions.draw(&mut self.dice);
        let is_slowed = version == VERSIONS - 1 && set.family == SLOWED_FAMILY;
        let release = if is_slowed { RELEASE_SLOWDOWN } else { 1.0 };
        let usual = set.slowness * self.dice.log_normal(1.0, 0.2);
        let (name, device) = (format!("3.{version}.0"), set.device.clone());
        let header = self.fleet.header(&mut self.dice, progress, &name, device, set.clock_step_ms);
        let has_plugin = self.dice.uniform() < PLUGIN_SHARE;

        let window_ms = WINDOW_SAMPLES as f64 * SAMPLE_INTERVAL_MS;
        let first_age_ms = self.dice.log_normal(800.0, 0.3).round();
        let nth = |seq: u32| Summary {
            seq,
            start: header.start + f64::from(seq) * window_ms,
            age_ms: Some(first_age_ms + f64::from(seq) * window_ms),
            cohort: Some(set.cohort),
            ..header.clone()
        };
        let windows = 1 + (self.dice.bits() % 5) as u32;
        let mut summaries = Vec::new();
        for seq in 0..windows {
            let slices = self.slices(&set, usual * release);
            let dice = &mut self.dice;
            let evidence =
                has_plugin.then(|| hangs::evidence(dice, &slices, |_| 40.0 * usual, release));
            summaries.push(Summary {
                duration_ms: window_ms,
                launch_ms: (seq == 0).then(|| dice.log_normal(2500.0 * usual, 0.15).round()),
                errors: Some((dice.uniform() < 0.02).into()),
                dropped: dropped(dice),
                plugins: evidence.map(|hangs| json!({ "hangs": hangs })),
                slices,
                ..nth(seq)
            });
        }
        if self.dice.uniform() < CRASH_SHARE {
            let last = summaries.iter().flat_map(|summary| &summary.slices).next_back();
            let context = last.map(|slice| slice.context.clone()).unwrap_or_default();
            let slices = vec![Slice { context, active_ms: 0.0, signals: Signals::default() }];
            summaries.push(Summary { slices, unclean: true, ..nth(windows) });
        }
        summaries.retain(|summary| summary.start < self.fleet.until_ms as f64);
        summaries
    }

    /// A window is spent on one or two screens.
    fn slices(&mut self, set: &Set, slowness: f64) -> Vec<Slice> {
        let mut screens =
            vec![self.screens.draw(&mut self.dice), self.screens.draw(&mut self.dice)];
        screens.dedup();
        let samples = WINDOW_SAMPLES / screens.len();
        screens
            .into_iter()
            .map(|screen| slice(&mut self.dice, set, screen, samples, slowness))
            .collect()
    }
}

fn dropped(dice: &mut Dice) -> Dropped {
    let has_gap = dice.uniform() < GAP_SHARE;
    Dropped {
        hidden: (dice.uniform() < 0.1).into(),
        gap: has_gap.into(),
        gap_ms: if has_gap { (30_000.0 + dice.log_normal(15_000.0, 1.0)).round() } else { 0.0 },
        summaries: 0,
    }
}

fn slice(dice: &mut Dice, set: &Set, screen: usize, samples: usize, slowness: f64) -> Slice {
    // Each screen spends 3 to 25% of its time in stalls.
    let stalled_share = 0.03 + 0.22 * (screen * 7 % SCREENS) as f64 / (SCREENS - 1) as f64;
    let wait_ms = |dice: &mut Dice| match dice.uniform() < stalled_share {
        // A sample that falls in a stall waits for what is left of it.
        true => 1.0 + dice.uniform() * dice.log_normal(95.0 * slowness, 0.8),
        false => 0.6 + 0.8 * dice.uniform(),
    };
    let mut signal = |name: &str, count: usize, draw: &dyn Fn(&mut Dice) -> f64| {
        let reading = |_| {
            let ms = draw(dice);
            dice.read_clock(ms, set.clock_step_ms)
        };
        (name.to_owned(), distribution(&Histogram::of_ms((0..count).map(reading))))
    };
    let rounds = samples / 10;
    let mut signals = vec![
        signal("lag", samples, &wait_ms),
        signal("task", rounds, &wait_ms),
        signal("microtask", rounds, &|dice| 0.02 + 0.03 * dice.uniform()),
        signal("raf", rounds, &|dice| dice.uniform() * FRAME_MS + wait_ms(dice)),
        signal("frame", 4 * rounds, &|dice| FRAME_MS * (wait_ms(dice) / FRAME_MS).ceil()),
        signal("cpu", samples / 60, &|dice| dice.log_normal(2.0 * set.slowness, 0.05)),
    ];
    // Nobody presses a key during a film.
    if screen != 1 {
        signals.push(signal("input", rounds, &|dice| dice.uniform() * FRAME_MS + wait_ms(dice)));
        signals
            .push(signal("timing.open-screen", 1, &|dice| dice.log_normal(400.0 * slowness, 0.4)));
    }
    let named = ["home", "player", "grid", "details", "search"].get(screen);
    let name = named.map_or_else(|| format!("screen-{screen}"), |name| name.to_string());
    let active_ms = samples as f64 * SAMPLE_INTERVAL_MS;
    Slice { context: labels([("screen", &name)]), active_ms, signals: Signals(signals) }
}
