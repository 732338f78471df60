//! Adds to a made-up session what says why it is slow: `input`, `cpu`, errors and, in a few
//! sessions, plugins' evidence.

use super::cast::{Model, is_latest};
use super::dice::Dice;
use super::parts::distribution;
use super::{hangs, memory};
use crate::model::histogram::Histogram;
use crate::model::record::session_hash;
use crate::model::signal::Signal;
use loopscope_summary::{Slice, Summary};
use serde_json::json;

/// The share of sessions that run the plugins.
const PLUGIN_SHARE: f64 = 0.1;
const CPU_INTERVAL_MS: f64 = 60_000.0;
const KEY_INTERVAL_MS: f64 = 8000.0;
const FRAME_MS: f64 = 16.7;

/// What decides a session's figures.
pub struct Viewing<'a> {
    pub model: &'a Model,
    pub version: &'a str,
    /// How many times slower than its model's usual the set is, with its firmware.
    pub hardware: f64,
}

impl Viewing<'_> {
    /// The session has dice of its own, so nothing here changes the latencies of a seed.
    pub fn add_to(&self, summaries: &mut [Summary]) {
        let mut dice = Dice::new(session_hash(&summaries[0].session));
        let mut heap = (dice.uniform() < PLUGIN_SHARE)
            .then(|| memory::Heap::new(&mut dice, self.model, self.version));
        for summary in summaries {
            summary.slices.iter_mut().for_each(|slice| self.add_signals(&mut dice, slice));
            if is_latest(self.version) && dice.uniform() < self.model.release_error_share {
                summary.errors = summary.errors.map(|errors| errors + 1);
            }
            summary.plugins = heap.as_mut().map(|heap| {
                let typical_ms =
                    |slice: &Slice| self.model.typical_ms_in(&slice.context) * self.hardware;
                let slowdown = self.model.release_slowdown(self.version);
                let hangs = hangs::evidence(&mut dice, &summary.slices, typical_ms, slowdown);
                json!({"memory": heap.evidence(&mut dice, &summary.slices), "hangs": hangs})
            });
        }
    }

    fn add_signals(&self, dice: &mut Dice, slice: &mut Slice) {
        let model = self.model;
        let wait_ms = model.typical_ms_in(&slice.context)
            * self.hardware
            * model.release_slowdown(self.version);
        let mut add = |signal: Signal, interval_ms: f64, draw: &dyn Fn(&mut Dice) -> f64| {
            let count = dice.round(slice.active_ms / interval_ms);
            let histogram = Histogram::of_ms((0..count).map(|_| draw(dice)));
            slice
                .signals
                .0
                .extend((count > 0).then(|| (signal.name().into(), distribution(&histogram))));
        };
        if slice.context.get("activity").is_some_and(|activity| activity == "scrolling") {
            add(Signal::Input, KEY_INTERVAL_MS, &|dice| {
                let ms = dice.uniform() * FRAME_MS + dice.log_normal(wait_ms, model.blur);
                dice.read_clock(ms, model.clock_step_ms)
            });
        }
        add(Signal::Cpu, CPU_INTERVAL_MS, &|dice| {
            dice.log_normal(model.cpu_ms * self.hardware, 0.05)
        });
    }
}
