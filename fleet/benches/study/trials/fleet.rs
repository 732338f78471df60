//! The realistic fleet: which sets there are, when they are used, and how slow each session is.
//!
//! Every run draws its own numbers around those of `docs/performance.md`. A case changes the fleet,
//! or the sessions that it plans, before `measure` turns them into summaries.

use super::Run;
use loopscope::ingest::simulate::dice::Dice;
use loopscope::model::time::DAY_MS;

pub const OLD: &str = "5.0.0";
pub const NEW: &str = "5.1.0";
/// Monday, 5 January 2026, in days since 1970.
pub const MONDAY: i64 = 20_458;

const SCREENS: [&str; 5] = ["home", "details", "search", "player", "guide"];
/// Each model's name, platform and chipset.
const MODELS: [(&str, &str, &str); 8] = [
    ("UN43TU8000FXZA", "tizen", "Kant-S2"),
    ("UN50TU7000FXZA", "tizen", "Kant-S2"),
    ("UN55AU8000FXZA", "tizen", "Nike-L"),
    ("QE55Q80TATXXU", "tizen", "Nike-L"),
    ("55UN7300PUF", "webos", "K6Lp"),
    ("43UP7500PSF", "webos", "K6Lp"),
    ("OLED55C1PUB", "webos", "O20N"),
    ("OLED65G1PUA", "webos", "O20N"),
];
/// How likely a session is to start in each three hours of the day.
const HOURS: [f64; 8] = [0.3, 0.1, 0.4, 0.5, 0.7, 1.0, 2.5, 2.0];
/// How likely a session is to have one window, two, and so on.
const WINDOWS: [f64; 5] = [0.35, 0.25, 0.18, 0.12, 0.1];

/// A number from `low` to `high`.
pub fn between(dice: &mut Dice, low: f64, high: f64) -> f64 {
    low + (high - low) * (1.0 - dice.uniform())
}

/// The two things that "1.5 times as slow" can mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Slower {
    /// Stalls are longer and fewer, so that they take the same share of the time.
    SameShare,
    /// Stalls are longer and start as often, so that they take more of the time.
    MoreTime,
}

#[derive(Clone, Copy)]
pub struct Screen {
    pub name: &'static str,
    /// Whether each visit has a name of its own, as in `/details/123`.
    pub has_ids: bool,
    /// Its share of the viewing time.
    pub share: f64,
    /// The time in stalls over the idle time.
    pub stall_odds: f64,
    /// The median stall.
    pub stall_ms: f64,
}

impl Screen {
    pub fn slow(&mut self, factor: f64, how: Slower) {
        self.stall_ms *= factor;
        self.stall_odds *= if how == Slower::MoreTime { factor } else { 1.0 };
    }
}

pub struct Model {
    pub name: String,
    pub chipset: String,
    pub platform: &'static str,
    pub slowness: f64,
    pub clock_step_ms: f64,
    pub sessions: usize,
}

/// One TV in one home.
#[derive(Clone, Copy)]
pub struct Set {
    /// Its position in [`Fleet::models`].
    pub model: usize,
    pub cohort: u8,
    /// With its model's.
    pub slowness: f64,
    /// Multiplies its chances of a crash, a gap and an error. The mean is 1.
    pub fragility: f64,
    /// When it takes the release; infinite if it never does.
    pub update_day: f64,
    /// From 0 to 1, for a case to divide the sets by.
    pub lot: f64,
}

#[derive(Clone)]
pub struct Session {
    pub set: Set,
    /// When it starts, in days since the fleet's first midnight.
    pub day: f64,
    pub version: &'static str,
    pub firmware: &'static str,
    pub env: &'static str,
    pub platform: &'static str,
    pub browser: &'static str,
    pub screens: [Screen; SCREENS.len()],
    pub launch_ms: f64,
    pub windows: usize,
    /// How long the page had been open before the first window. At 0, the session has a launch.
    pub age_hours: f64,
    /// The share of the time in freezes of 2 s, whatever the set's speed.
    pub freeze_share: f64,
    pub unclean_chance: f64,
    /// Of a silence of about 40 s.
    pub gap_chance: f64,
    /// In each window.
    pub error_chance: f64,
}

impl Session {
    pub fn slow(&mut self, factor: f64, how: Slower) {
        self.screens.iter_mut().for_each(|screen| screen.slow(factor, how));
    }

    /// Makes stalls more frequent, and no longer.
    pub fn stall_more_often(&mut self, factor: f64) {
        self.screens.iter_mut().for_each(|screen| screen.stall_odds *= factor);
    }
}

pub struct Fleet {
    pub models: Vec<Model>,
    pub screens: [Screen; SCREENS.len()],
    /// In days since 1970.
    pub first_day: i64,
    pub days: u32,
    /// The share of sets that have 30 to 50 sessions. The others have 1 to 3.
    pub heavy_share: f64,
    /// What it means for one model, set or session to be slower than another.
    pub slower: Slower,
    /// The spread of the logarithm of a stall's length.
    pub stall_sigma: f64,
    /// How much longer stalls get with each hour since the launch.
    pub growth_per_hour: f64,
    pub unclean_chance: f64,
    pub error_chance: f64,
    gap_chance: f64,
    set_sigma: f64,
    session_sigma: f64,
    updating_share: f64,
    weekend_use: f64,
}

impl Fleet {
    /// One in which the release changes nothing.
    pub fn draw(Run { dice, scale }: &mut Run) -> Self {
        let model_sigma = between(dice, 0.25, 0.35);
        let models = MODELS.map(|(name, platform, chipset)| Model {
            name: name.into(),
            chipset: chipset.into(),
            platform,
            slowness: dice.log_normal(1.0, model_sigma),
            clock_step_ms: if dice.uniform() < 0.3 { 1.0 } else { 0.1 },
            sessions: (between(dice, 450.0, 550.0) * *scale) as usize,
        });
        let stall_ms = between(dice, 42.0, 58.0);
        let screens = SCREENS.map(|name| {
            let stalled = between(dice, 0.03, 0.25);
            let stall_odds = stalled / (1.0 - stalled);
            Screen { name, has_ids: false, share: between(dice, 0.5, 2.0), stall_odds, stall_ms }
        });
        let mut fleet = Self {
            models: models.into(),
            screens,
            first_day: MONDAY + (dice.bits() % 7) as i64,
            days: 14,
            heavy_share: 0.2,
            slower: if dice.uniform() < 0.5 { Slower::SameShare } else { Slower::MoreTime },
            stall_sigma: between(dice, 0.7, 0.9),
            growth_per_hour: 0.0,
            unclean_chance: between(dice, 0.02, 0.06),
            error_chance: between(dice, 0.01, 0.03),
            gap_chance: between(dice, 0.005, 0.03),
            set_sigma: between(dice, 0.33, 0.47),
            session_sigma: between(dice, 0.15, 0.25),
            updating_share: between(dice, 0.8, 0.9),
            weekend_use: between(dice, 1.2, 1.6),
        };
        fleet.give_share(0, between(dice, 0.25, 0.4));
        fleet
    }

    /// Gives one screen this share of the time, and the others the rest.
    pub fn give_share(&mut self, screen: usize, share: f64) {
        self.screens[screen].share = 0.0;
        let others: f64 = self.screens.iter().map(|screen| screen.share).sum();
        self.screens.iter_mut().for_each(|screen| screen.share *= (1.0 - share) / others);
        self.screens[screen].share = share;
    }

    /// In epoch milliseconds.
    pub fn time_ms(&self, day: f64) -> i64 {
        self.first_day * DAY_MS + (day * DAY_MS as f64) as i64
    }

    pub fn is_weekend(&self, day: f64) -> bool {
        (self.first_day + day as i64 - MONDAY) % 7 >= 5
    }

    pub fn draw_set(&self, dice: &mut Dice, model: usize) -> Set {
        let updates = dice.uniform() < self.updating_share;
        Set {
            model,
            cohort: (dice.bits() % 32) as u8,
            slowness: dice.log_normal(self.models[model].slowness, self.set_sigma),
            fragility: dice.log_normal((-0.08f64).exp(), 0.4),
            update_day: if updates { between(dice, 6.0, 11.0) } else { f64::INFINITY },
            lot: dice.uniform(),
        }
    }

    pub fn draw_session(&self, dice: &mut Dice, set: Set) -> Session {
        let usage = |day: u32| if self.is_weekend(day.into()) { self.weekend_use } else { 1.0 };
        let day = dice.pick((0..self.days).map(usage)) as f64
            + (dice.pick(HOURS.into_iter()) as f64 + between(dice, 0.0, 1.0)) / 8.0;
        let slowness = dice.log_normal(set.slowness, self.session_sigma);
        let platform = self.models[set.model].platform;
        let mut session = Session {
            set,
            day,
            version: if day >= set.update_day { NEW } else { OLD },
            firmware: "1300",
            env: "production",
            platform,
            browser: if platform == "tizen" { "Chromium 76" } else { "Chromium 79" },
            screens: self.screens,
            launch_ms: dice.log_normal(2500.0 * slowness, 0.15),
            windows: 1 + dice.pick(WINDOWS.into_iter()),
            age_hours: 0.0,
            freeze_share: 0.0,
            unclean_chance: self.unclean_chance * set.fragility,
            gap_chance: self.gap_chance * set.fragility,
            error_chance: self.error_chance * set.fragility,
        };
        session.slow(slowness, self.slower);
        session
    }

    /// The sessions of every model, set by set.
    pub fn plan(&self, dice: &mut Dice) -> Vec<Session> {
        let mut sessions = Vec::new();
        for (index, model) in self.models.iter().enumerate() {
            let end = sessions.len() + model.sessions;
            while sessions.len() < end {
                let set = self.draw_set(dice, index);
                let is_heavy = dice.uniform() <= self.heavy_share;
                let count = if is_heavy { 30 + dice.bits() % 21 } else { 1 + dice.bits() % 3 };
                let count = (count as usize).min(end - sessions.len());
                sessions.extend((0..count).map(|_| self.draw_session(dice, set)));
            }
        }
        sessions
    }
}

/// The sessions that run the new version.
pub fn updated(sessions: &mut [Session]) -> impl Iterator<Item = &mut Session> {
    sessions.iter_mut().filter(|session| session.version == NEW)
}
