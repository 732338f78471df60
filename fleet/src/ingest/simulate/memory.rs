//! Made-up evidence of the memory plugin: a sawtooth over a floor, which the last release's player
//! raises.

use super::cast::{Model, is_latest};
use super::dice::Dice;
use crate::model::time::HOUR_MS;
use loopscope_summary::Slice;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const BYTES_PER_MB: f64 = 1e6;
const INTERVAL_MS: u64 = 5000;
/// The other gauges change little, and only so many readings are kept of them.
const OTHER_GAUGES_INTERVAL_MS: u64 = 60_000;
const LEAKING_SCREEN: &str = "player";
const LEAK_MB_PER_HOUR: f64 = 90.0;
const COLLECTION_CHANCE: f64 = 0.5;
const HEAP_LIMIT_MB: f64 = 400.0;
const SYSTEM_MB: f64 = 600.0;

/// One session's memory.
pub struct Heap<'a> {
    model: &'a Model,
    does_leak: bool,
    elapsed_ms: u64,
    floor_mb: f64,
    garbage_mb: f64,
}

impl<'a> Heap<'a> {
    pub fn new(dice: &mut Dice, model: &'a Model, version: &str) -> Self {
        let (does_leak, floor_mb) = (is_latest(version), dice.log_normal(55.0, 0.15));
        Self { model, does_leak, elapsed_ms: 0, floor_mb, garbage_mb: 0.0 }
    }

    /// For the next window, which has these `slices`.
    pub fn evidence(&mut self, dice: &mut Dice, slices: &[Slice]) -> Value {
        let mut series = BTreeMap::<_, Vec<_>>::new();
        for (context, slice) in slices.iter().enumerate() {
            let is_leaking = self.does_leak
                && slice.context.get("screen").is_some_and(|name| name == LEAKING_SCREEN);
            let end_ms = self.elapsed_ms + slice.active_ms as u64;
            for ms in (self.elapsed_ms.next_multiple_of(INTERVAL_MS)..end_ms)
                .step_by(INTERVAL_MS as usize)
            {
                if is_leaking {
                    self.floor_mb += LEAK_MB_PER_HOUR * INTERVAL_MS as f64 / HOUR_MS as f64;
                }
                for (gauge, value) in self.read(dice, ms) {
                    series.entry(gauge).or_default().push(json!([ms, context, value]));
                }
            }
            self.elapsed_ms = end_ms;
        }
        let contexts: Vec<_> = slices.iter().map(|slice| &slice.context).collect();
        let mut evidence = json!({"contexts": contexts, "series": series});
        if self.model.has_heap() {
            evidence["heapLimit"] = bytes(HEAP_LIMIT_MB);
        }
        evidence
    }

    fn read(&mut self, dice: &mut Dice, ms: u64) -> Vec<(&'static str, Value)> {
        let survivors_mb = if dice.uniform() < COLLECTION_CHANCE { 0.0 } else { self.garbage_mb };
        self.garbage_mb = survivors_mb + dice.log_normal(2.0, 0.3);
        let used_mb = self.floor_mb + self.garbage_mb;
        let mut readings = Vec::from_iter(self.model.has_heap().then(|| ("heap", bytes(used_mb))));
        if ms.is_multiple_of(OTHER_GAUGES_INTERVAL_MS) {
            readings.push(("nodes", json!(dice.log_normal(1400.0, 0.2) as u64)));
            if self.model.is_tizen() {
                let load = (dice.log_normal(45.0, 0.25).round() / 100.0).min(1.0);
                readings
                    .extend([("available", bytes(SYSTEM_MB - used_mb)), ("cpuLoad", json!(load))]);
            }
        }
        readings
    }
}

fn bytes(mb: f64) -> Value {
    json!((mb * BYTES_PER_MB) as u64)
}
