//! What both made-up fleets are built from.

use super::dice::Dice;
use crate::model::histogram::{Histogram, wire};
use crate::model::time::DAY_MS;
use loopscope_summary::{Distribution, Dropped, Labels, ProbeInfo, Summary, VERSION};

pub const WINDOW_SAMPLES: usize = 300;
pub const SAMPLE_INTERVAL_MS: f64 = 1000.0;

/// The size and dates of a fleet.
#[derive(Clone, Copy, Debug)]
pub struct Fleet {
    /// The same seed gives the same sessions.
    pub seed: u64,
    /// How many sessions there are.
    pub sessions: u64,
    /// Over how many days they begin.
    pub days: u32,
    /// When the last of those days ends.
    pub until_ms: i64,
}

impl Fleet {
    /// How far through the days each session begins, from 0 to 1.
    pub(super) fn progress(self) -> impl Iterator<Item = f64> {
        (0..self.sessions).map(move |index| (index as f64 + 0.5) / self.sessions as f64)
    }

    /// What all summaries of a new session share.
    pub(super) fn header(
        self,
        dice: &mut Dice,
        progress: f64,
        version: &str,
        device: Labels,
        clock_step_ms: f64,
    ) -> Summary {
        let before_end_ms = (1.0 - progress) * f64::from(self.days) * DAY_MS as f64;
        Summary {
            v: VERSION,
            session: format!("{:016x}", dice.bits()),
            seq: 0,
            start: (self.until_ms as f64 - before_end_ms).floor(),
            duration_ms: 0.0,
            age_ms: None,
            cohort: None,
            sent: None,
            app: labels([("name", "synthetic-tv"), ("version", version)]),
            tags: labels([("synthetic", "true")]),
            device,
            probe: ProbeInfo {
                version: env!("CARGO_PKG_VERSION").into(),
                engine: "wasm".into(),
                sample_interval_ms: SAMPLE_INTERVAL_MS,
                sample_rate: 1.0,
                clock_step_ms,
            },
            slices: Vec::new(),
            dropped: Dropped::default(),
            unclean: false,
            tier: None,
            launch_ms: None,
            errors: None,
            plugins: None,
        }
    }
}

pub fn labels<const N: usize>(pairs: [(&str, &str); N]) -> Labels {
    pairs.map(|(key, value)| (key.into(), value.into())).into()
}

pub fn distribution(histogram: &Histogram) -> Distribution {
    let [p50, p75, p90, p99, max] = [0.5, 0.75, 0.9, 0.99, 1.0].map(|share| histogram.ms_at(share));
    let (count, hdr) = (histogram.total() as u32, wire::encode(histogram));
    Distribution { count, p50, p75, p90, p99, max, hdr }
}
