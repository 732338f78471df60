//! Turns planned sessions into the summaries that their probes would send.

use super::fleet::{Fleet, Screen, Session, between};
use loopscope::ingest::simulate::dice::Dice;
use loopscope::model::histogram::{BUCKETS, Histogram, bucket_of};
use loopscope::model::record::{Record, RecordSlice, SYNTHETIC_LABEL};
use loopscope::model::signal::Signal;
use loopscope::model::time::HOUR_MS;
use loopscope_summary::Labels;

pub const SAMPLE_INTERVAL_MS: u64 = 1000;
pub const FREEZE_MS: f64 = 2000.0;
const WINDOW_SAMPLES: u64 = 300;
const SAMPLES_PER_KEY_PRESS: u64 = 20;

pub fn labels<const N: usize>(pairs: [(&str, &str); N]) -> Labels {
    pairs.map(|(name, value)| (name.into(), value.into())).into()
}

/// Counts samples as a clock with a step reads them. It is reused, since a fleet has millions.
pub struct Recorder {
    counts: Vec<u32>,
    used: Vec<u16>,
}

impl Recorder {
    pub fn new() -> Self {
        Self { counts: vec![0; BUCKETS], used: Vec::new() }
    }

    /// `phase`, from 0 to 1, is where in a step of the clock the sample began.
    pub fn add(&mut self, ms: f64, step_ms: f64, phase: f64) {
        let micros = f64::from((ms / step_ms + phase) as u32) * step_ms * 1000.0;
        let bucket = bucket_of((micros as u32).max(1));
        let count = &mut self.counts[usize::from(bucket)];
        if *count == 0 {
            self.used.push(bucket);
        }
        *count += 1;
    }

    pub fn take(&mut self) -> Histogram {
        self.used.sort_unstable();
        let mut take = |bucket: u16| std::mem::take(&mut self.counts[usize::from(bucket)]);
        self.used.drain(..).map(|bucket| (bucket, take(bucket).into())).collect()
    }
}

/// Measures the sessions of one fleet.
pub struct Probe<'a> {
    fleet: &'a Fleet,
    /// What a sample waits in a stall whose median is 1. A table is far quicker than fresh draws.
    waits: Vec<f64>,
    recorder: Recorder,
}

impl<'a> Probe<'a> {
    pub fn new(fleet: &'a Fleet) -> Self {
        // A sample falls in a stall in proportion to its length, and waits for what is left of it.
        let (mut dice, sigma) = (Dice::new(0), fleet.stall_sigma);
        let wait = |_| dice.log_normal((sigma * sigma).exp(), sigma) * dice.uniform();
        Self { fleet, waits: (0..1 << 14).map(wait).collect(), recorder: Recorder::new() }
    }

    /// So many waits for the event loop, each with `work_ms` added.
    fn sample(
        &mut self,
        dice: &mut Dice,
        session: &Session,
        screen: &Screen,
        (count, work_ms): (u64, f64),
    ) -> Histogram {
        let step_ms = self.fleet.models[session.set.model].clock_step_ms;
        let frozen = session.freeze_share;
        let stalled = frozen + (1.0 - frozen) * screen.stall_odds / (1.0 + screen.stall_odds);
        for _ in 0..count {
            let bits = dice.bits();
            let fraction = |shift: u32| f64::from((bits >> shift) as u16) / 65536.0;
            let wait_ms = match f64::from((bits >> 32) as u32) / 2f64.powi(32) {
                chance if chance >= stalled => 0.4 * fraction(0),
                chance if chance < frozen => FREEZE_MS * fraction(0),
                _ => screen.stall_ms * self.waits[bits as usize % (1 << 14)],
            };
            self.recorder.add(0.8 + wait_ms + work_ms, step_ms, fraction(16));
        }
        self.recorder.take()
    }

    /// The `lag` of all the time that the fleet's sets could spend, from a great many of them.
    pub fn true_lag(&mut self, dice: &mut Dice, sets: usize) -> Histogram {
        let fleet = self.fleet;
        let of_one_set = |_| {
            let model = dice.pick(fleet.models.iter().map(|model| model.sessions as f64));
            let set = fleet.draw_set(dice, model);
            let session = fleet.draw_session(dice, set);
            let screen = dice.pick(session.screens.iter().map(|screen| screen.share));
            self.sample(dice, &session, &session.screens[screen], (50, 0.0))
        };
        Histogram::merged(&(0..sets).map(of_one_set).collect::<Vec<_>>())
    }

    /// A window is spent on one to three visits to screens.
    fn slices(
        &mut self,
        dice: &mut Dice,
        session: &Session,
        samples: u64,
        age_ms: u64,
    ) -> Vec<RecordSlice> {
        let visits = 1 + dice.bits() % 3;
        let mut samples_by_screen = session.screens.map(|_| 0);
        for _ in 0..visits {
            let screen = dice.pick(session.screens.iter().map(|screen| screen.share));
            samples_by_screen[screen] += samples / visits;
        }
        let growth = 1.0 + self.fleet.growth_per_hour * age_ms as f64 / HOUR_MS as f64;
        let slice = |(mut screen, samples): (Screen, u64)| {
            screen.slow(growth, self.fleet.slower);
            let name = match screen.has_ids {
                true => format!("/{}/{}", screen.name, dice.bits() % 20_000),
                false => screen.name.into(),
            };
            let presses = (samples.div_ceil(SAMPLES_PER_KEY_PRESS), 8.0 * session.set.slowness);
            RecordSlice {
                context: [("context.screen".into(), name)].into(),
                active_ms: samples * SAMPLE_INTERVAL_MS,
                signals: vec![
                    (Signal::Lag, self.sample(dice, session, &screen, (samples, 0.0))),
                    (Signal::Input, self.sample(dice, session, &screen, presses)),
                ],
            }
        };
        let visited = session.screens.into_iter().zip(samples_by_screen);
        visited.filter(|(_, samples)| *samples > 0).map(slice).collect()
    }

    fn header(&self, dice: &mut Dice, session: &Session) -> Record {
        let model = &self.fleet.models[session.set.model];
        Record {
            session: format!("{:016x}", dice.bits()),
            cohort: Some(session.set.cohort),
            labels: labels([
                ("app", "tv-app"),
                ("version", session.version),
                ("env", session.env),
                ("platform", session.platform),
                ("browser", session.browser),
                ("model", &model.name),
                ("chipset", &model.chipset),
                ("firmware", session.firmware),
                (SYNTHETIC_LABEL, "true"),
            ]),
            sample_interval_ms: SAMPLE_INTERVAL_MS as u32,
            sample_rate: 1.0,
            clock_step_micros: (model.clock_step_ms * 1000.0) as u32,
            ..Record::default()
        }
    }

    fn add_session(&mut self, dice: &mut Dice, session: &Session, records: &mut Vec<Record>) {
        let header = self.header(dice, session);
        let start_ms = self.fleet.time_ms(session.day);
        let first_age_ms = (session.age_hours * HOUR_MS as f64) as u64;
        let window_at = |seq: usize, elapsed_ms: u64| Record {
            seq: seq as i64,
            time_ms: start_ms + elapsed_ms as i64,
            age_ms: Some(first_age_ms + elapsed_ms),
            ..header.clone()
        };
        let (first, mut elapsed_ms) = (records.len(), 0);
        for seq in 0..session.windows {
            let is_last = seq + 1 == session.windows;
            let samples = if is_last { between(dice, 20.0, 300.0) as u64 } else { WINDOW_SAMPLES };
            records.push(Record {
                duration_ms: samples * SAMPLE_INTERVAL_MS,
                errors: Some((dice.uniform() < session.error_chance).into()),
                slices: self.slices(dice, session, samples, first_age_ms + elapsed_ms),
                ..window_at(seq, elapsed_ms)
            });
            elapsed_ms += samples * SAMPLE_INTERVAL_MS;
        }
        if dice.uniform() < session.gap_chance {
            let window = &mut records[first + dice.bits() as usize % session.windows];
            (window.dropped.gap, window.dropped.gap_ms) = (1, between(dice, 35e3, 45e3).round());
            window.duration_ms += window.dropped.gap_ms as u64;
        }
        if dice.uniform() < session.unclean_chance {
            let context = records[records.len() - 1].slices[0].context.clone();
            let slices = vec![RecordSlice { context, ..RecordSlice::default() }];
            let last = window_at(session.windows, elapsed_ms);
            records.push(Record { is_unclean: true, slices, ..last });
        }
        if first_age_ms == 0 {
            let signals = vec![(Signal::Launch, Histogram::of_ms([session.launch_ms]))];
            records[first].slices.push(RecordSlice { signals, ..RecordSlice::default() });
        }
    }

    /// The summaries of the windows that open before the fleet's last midnight.
    pub fn measure(&mut self, dice: &mut Dice, sessions: &[Session]) -> Vec<Record> {
        let mut records = Vec::new();
        sessions.iter().for_each(|session| self.add_session(dice, session, &mut records));
        let end_ms = self.fleet.time_ms(self.fleet.days.into());
        records.retain(|record| record.time_ms < end_ms);
        records
    }
}
