//! A made-up fleet of a few models, each of which shows something that the command can find.

use super::cast::{ACTIVITIES, CAST, Model, VERSIONS};
use super::diagnosis::Viewing;
use super::dice::Dice;
use super::parts::{Fleet, SAMPLE_INTERVAL_MS, WINDOW_SAMPLES, distribution, labels};
use crate::model::histogram::Histogram;
use crate::model::signal::Signal;
use loopscope_summary::{Labels, Signals, Slice, Summary};

impl Fleet {
    /// The summaries of each session of the small fleet, oldest session first.
    pub fn sessions(self) -> impl Iterator<Item = Vec<Summary>> {
        let mut dice = Dice::new(self.seed);
        self.progress().map(move |progress| self.session(&mut dice, progress))
    }

    /// `progress` runs from 0 to 1 over the days.
    fn session(self, dice: &mut Dice, progress: f64) -> Vec<Summary> {
        let model = &CAST[dice.pick(CAST.iter().map(|model| model.popularity))];
        // A release reaches most sets within a tenth of the time; a few never update.
        let released =
            ((progress + 0.1 * dice.uniform().ln()).max(0.0) * VERSIONS.len() as f64) as usize;
        let version = VERSIONS[released];
        let is_updated = dice.uniform() < (progress - 0.35) * 4.0;
        let hardware = dice.log_normal(1.0, model.spread) * model.firmware_slowdown(is_updated);
        let speed = hardware * model.release_slowdown(version);
        let header =
            self.header(dice, progress, version, model.device(is_updated), model.clock_step_ms);
        let samples_left = (self.until_ms as f64 - header.start) / SAMPLE_INTERVAL_MS - 1.0;
        let samples =
            dice.log_normal(180.0, 1.0).clamp(20.0, 6000.0).min(samples_left).max(1.0) as usize;
        let mut summaries: Vec<_> = (0..samples.div_ceil(WINDOW_SAMPLES))
            .map(|seq| {
                let samples = WINDOW_SAMPLES.min(samples - seq * WINDOW_SAMPLES);
                Summary {
                    seq: seq as u32,
                    start: header.start + (seq * WINDOW_SAMPLES) as f64 * SAMPLE_INTERVAL_MS,
                    duration_ms: samples as f64 * SAMPLE_INTERVAL_MS,
                    launch_ms: (seq == 0).then(|| {
                        dice.log_normal(1500.0 + 60.0 * model.typical_ms[1] * speed, 0.15).round()
                    }),
                    errors: Some((dice.uniform() < model.crash_share).into()),
                    slices: slices(dice, model, speed, samples),
                    ..header.clone()
                }
            })
            .collect();
        Viewing { model, version, hardware }.add_to(&mut summaries);
        if dice.uniform() < model.crash_share {
            let (seq, start) =
                (summaries.len() as u32, header.start + samples as f64 * SAMPLE_INTERVAL_MS);
            let slices =
                vec![Slice { context: Labels::new(), active_ms: 0.0, signals: Signals::default() }];
            summaries.push(Summary { seq, start, slices, unclean: true, ..header });
        }
        summaries
    }
}

/// A window is spent on one or two activities.
fn slices(dice: &mut Dice, model: &Model, speed: f64, samples: usize) -> Vec<Slice> {
    let [first, second] =
        [(); 2].map(|()| dice.pick(ACTIVITIES.iter().map(|activity| activity.share)));
    let parts = if first == second || samples < 2 {
        vec![(first, samples)]
    } else {
        vec![(first, samples / 2), (second, samples.div_ceil(2))]
    };
    let slice = |(activity, samples): (usize, usize)| {
        let typical_ms = model.typical_ms[activity] * speed;
        let rounds = samples.div_ceil(10);
        let mut signal = |signal: Signal, count, draw: &dyn Fn(&mut Dice) -> f64| {
            let values = (0..count).map(|_| draw(dice)).collect::<Vec<_>>();
            (
                signal.name().into(),
                distribution(&Histogram::of_ms(
                    values.into_iter().map(|ms| dice.read_clock(ms, model.clock_step_ms)),
                )),
            )
        };
        let signals = vec![
            signal(Signal::Lag, samples, &|dice| {
                let is_hang = dice.uniform() < typical_ms * 4e-5;
                if is_hang {
                    dice.log_normal(450.0, 0.6)
                } else {
                    dice.log_normal(typical_ms, model.blur)
                }
            }),
            signal(Signal::Task, rounds, &|dice| dice.log_normal(typical_ms * 0.6, model.blur)),
            signal(Signal::Microtask, rounds, &|dice| dice.log_normal(0.03, 0.4)),
            signal(Signal::Raf, rounds, &|dice| {
                dice.uniform() * 16.7 + dice.log_normal(typical_ms * 0.5, model.blur)
            }),
            signal(Signal::Frame, 4 * rounds, &|dice| {
                16.7 * (dice.log_normal(typical_ms, 0.5) / 40.0).ceil()
            }),
        ];
        Slice {
            context: labels(ACTIVITIES[activity].context),
            active_ms: samples as f64 * SAMPLE_INTERVAL_MS,
            signals: Signals(signals),
        }
    };
    parts.into_iter().map(slice).collect()
}
