//! Small synthetic fleets with a story, for the commands that must find it.

use crate::support::{Folder, summary};
use loopscope::ingest::simulate::dice::Dice;
use loopscope::model::histogram::{Histogram, wire};
use loopscope::model::time::DAY_MS;
use serde_json::{Value, json};

/// One session of one summary. A story changes its fields.
pub struct Session {
    pub number: usize,
    /// From 0 to 1 over 20 days from 2026-03-01.
    pub time: f64,
    pub dice: Dice,
    pub model: &'static str,
    pub version: &'static str,
    pub firmware: &'static str,
    pub screen: &'static str,
    pub median_ms: f64,
    /// Its `cpu` samples, if it has any.
    pub cpu_ms: Option<f64>,
    /// Merged into the summary's top level.
    pub more: Value,
}

impl Session {
    /// True with the chance that a roll-out from `start` to `end` has reached it.
    pub fn is_reached(&mut self, start: f64, end: f64) -> bool {
        self.dice.uniform() < (self.time - start) / (end - start)
    }
}

pub fn fleet(sessions: usize, story: impl Fn(&mut Session)) -> Folder {
    let line = |number: usize| {
        let (time, dice) = (number as f64 / sessions as f64, Dice::new(number as u64));
        let mut session = Session {
            number,
            time,
            dice,
            model: "A",
            version: "1.0",
            firmware: "1",
            screen: "home",
            median_ms: 40.0,
            cpu_ms: None,
            more: json!({}),
        };
        story(&mut session);
        let median_ms = session.dice.log_normal(session.median_ms, 0.1);
        let histogram = Histogram::of_ms((0..60).map(|_| session.dice.log_normal(median_ms, 0.3)));
        let mut summary = summary(&number.to_string(), 0, session.model, &[]);
        summary["start"] = json!(1_772_323_200_000 + (time * 20.0 * DAY_MS as f64) as i64);
        (summary["app"]["version"], summary["device"]["firmware"]) =
            (json!(session.version), json!(session.firmware));
        summary["device"]["chipset"] = json!("X");
        summary["slices"][0] = json!({"context": {"screen": session.screen}, "activeMs": 60_000, "signals": {"lag": {"hdr": wire::encode(&histogram)}}});
        if let Some(cpu_ms) = session.cpu_ms {
            summary["slices"][0]["signals"]["cpu"] =
                json!({"hdr": wire::encode(&Histogram::of_ms([cpu_ms]))});
        }
        for (key, value) in session.more.as_object().unwrap() {
            summary[key] = value.clone();
        }
        format!("{summary}\n")
    };
    let folder = Folder::new();
    std::fs::write(folder.path("fleet.jsonl"), (0..sessions).map(line).collect::<String>())
        .unwrap();
    folder.run(&["import", "fleet.jsonl"]);
    folder
}

/// For [`Session::more`]: a page that is idle but for this share of 100 samples.
pub fn stalled(share: f64, stall_ms: f64) -> Value {
    let sample =
        |index: u8| if f64::from(index) < (share * 100.0).round() { stall_ms } else { 1.0 };
    let lag = json!({"hdr": wire::encode(&Histogram::of_ms((0..100).map(sample)))});
    json!({"slices": [{"context": {}, "activeMs": 100_000, "signals": {"lag": lag}}]})
}
