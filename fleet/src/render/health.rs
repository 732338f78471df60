//! "The app or the device?" as a sentence, and as a table of each resource's readings.

use super::figures;
use crate::answers::health::{Health, History, Step, Verdict};
use crate::answers::memory::{Row, Source};
use crate::model::signal::Signal;
use crate::model::text::{figure, percent};
use crate::model::time::{self, DAY_MS};
use crate::stats::table::Measure;
use serde::Serialize;
use serde_json::{Value, json};

/// One figure.
#[derive(Serialize)]
pub struct Reading {
    /// What it is.
    pub name: String,
    /// In `unit`.
    pub value: f64,
    /// `share` (from 0 to 1), or a unit to show after the value.
    pub unit: &'static str,
}

impl Reading {
    /// The value with its unit.
    pub fn text(&self) -> String {
        match self.unit {
            "share" => percent(self.value),
            unit => format!("{} {unit}", figure(self.value)),
        }
    }
}

/// What was not measured is not listed.
#[derive(Serialize)]
#[allow(missing_docs, reason = "docs/app-or-device.md defines them")]
pub struct Resource {
    pub name: &'static str,
    pub utilisation: Vec<Reading>,
    pub saturation: Vec<Reading>,
    pub errors: Vec<Reading>,
}

fn date(day: u32) -> String {
    time::day(i64::from(day) * DAY_MS)
}

/// Each signal that changed.
fn steps(health: &Health) -> impl Iterator<Item = (Signal, &Step)> {
    let histories = [(Signal::Lag, &health.lag_history), (Signal::Cpu, &health.cpu_history)];
    histories.into_iter().filter_map(|(signal, history)| Some((signal, history.step()?)))
}

fn describe_step((signal, step): (Signal, &Step)) -> String {
    let Step { day, shift } = step;
    format!(
        "{} became {} on {}: {} went from {}.",
        if signal == Signal::Cpu { "The processor" } else { "The page" },
        if step.is_slower() { "slower" } else { "faster" },
        date(*day),
        figures::name(Measure::Latency(signal), shift.figure),
        figures::range(shift.figure, [shift.before, shift.after]),
    )
}

/// The verdict and its reasons, in a few sentences.
pub fn summary(health: &Health) -> String {
    let Some((busy, hangs)) = health.busy_share.zip(health.hang_seconds_per_hour) else {
        return "No lag samples match.".into();
    };
    let heading = match health.verdict {
        Verdict::Healthy => "Neither",
        Verdict::Device => "The device, at least in part",
        Verdict::App => "The app",
        Verdict::Unknown => "Unknown",
    };
    let mut sentences = vec![format!(
        "{heading}: work waits over 50 ms for {} of the time, and over 250 ms for {} s an hour.",
        percent(busy),
        figure(hangs),
    )];
    let slowdown = health.cpu_slowdown.filter(|_| health.verdict != Verdict::Healthy);
    sentences.extend(slowdown.map(|factor| {
        format!("The same arithmetic takes {factor:.2} times as long as on the app's other sets.")
    }));
    sentences.extend(steps(health).map(describe_step));
    match (&health.lag_history, &health.cpu_history) {
        (History::SteadySince(day), History::SteadySince(_) | History::Unknown) => {
            sentences.push(format!("No lasting change was seen since {}.", date(*day)));
        }
        (History::Changed(_), History::SteadySince(_)) => {
            sentences.push("The processor is as quick as before.".into());
        }
        _ => {}
    }
    if health.verdict == Verdict::Unknown {
        let advice = match health.cpu_slowdown {
            Some(_) => "That may be chance, with so few sets.",
            None => "Too few cpu samples can be compared. Try one model, screen or version.",
        };
        sentences.push(advice.into());
    }
    if health.compared_one_in > 1 {
        let one_in = health.compared_one_in;
        sentences.push(format!("The comparisons read one session in {one_in} of a large group."));
    }
    sentences.join(" ")
}

fn readings(all: &[(&str, Option<f64>, &'static str)]) -> Vec<Reading> {
    let reading = |&(name, value, unit): &(&str, Option<f64>, _)| {
        Some(Reading { name: name.into(), value: value.filter(|value| value.is_finite())?, unit })
    };
    all.iter().filter_map(reading).collect()
}

/// The rows of the table.
pub fn resources(health: &Health) -> [Resource; 4] {
    let memory = |read: fn(&Row) -> Option<f64>| health.memory.as_ref().and_then(read);
    let origin = health
        .memory
        .iter()
        .flat_map(|row| [&*row.browser].into_iter().chain(row.source.map(Source::name)));
    let origin = origin.collect::<Vec<_>>().join(", ");
    let floor = format!("median floor ({origin})");
    [
        Resource {
            name: "Main thread",
            utilisation: readings(&[("busy share", health.busy_share, "share")]),
            saturation: readings(&[
                ("p90 lag", health.lag_p90_ms, "ms"),
                ("p90 input", health.input_p90_ms, "ms"),
                ("hang rate", health.hang_seconds_per_hour, "s/h"),
            ]),
            errors: readings(&[("uncaught errors", health.errors_per_hour, "/h")]),
        },
        Resource {
            name: "CPU",
            utilisation: readings(&[(
                "system load",
                memory(|row| Some(row.cpu_load?.p50)),
                "share",
            )]),
            saturation: readings(&[(
                "median cpu against others on the same engine",
                health.cpu_slowdown,
                "×",
            )]),
            errors: Vec::new(),
        },
        Resource {
            name: "Rendering",
            utilisation: readings(&[("median frame", health.frame_p50_ms, "ms")]),
            saturation: readings(&[(
                "frames over 25 ms",
                health.share_of_frames_over_25_ms,
                "share",
            )]),
            errors: readings(&[("frames over 50 ms", health.share_of_frames_over_50_ms, "share")]),
        },
        Resource {
            name: "Memory",
            utilisation: readings(&[
                (&floor, memory(|row| Some(row.floor_mb?.p50)), "MB"),
                ("of the heap limit", memory(|row| Some(row.heap_limit_share?.p50)), "share"),
                ("DOM", memory(|row| Some(row.dom_nodes?.p50)), "nodes"),
            ]),
            saturation: readings(&[
                ("rise of the floor", memory(|row| Some(row.leak?.mb_per_hour)), "MB/h"),
                ("available", memory(|row| Some(row.available_mb?.p50)), "MB"),
            ]),
            errors: readings(&[("sessions with an unclean exit", health.unclean_share, "share")]),
        },
    ]
}

/// In the shape of its JSON.
pub fn json(health: &Health) -> Value {
    let history = match &health.lag_history {
        History::Unknown => "unknown",
        History::SteadySince(_) => "steady",
        History::Changed(step) if step.is_slower() => "became-slower",
        History::Changed(_) => "became-faster",
    };
    let change = |(signal, Step { day, shift }): (Signal, &Step)| {
        json!({
            "signal": signal,
            "stat": shift.figure.name(),
            "date": date(*day),
            "before": shift.before,
            "after": shift.after,
            "interval": shift.interval,
        })
    };
    json!({
        "v": 1,
        "synthetic": health.synthetic,
        "verdict": health.verdict,
        "summary": summary(health),
        "history": history,
        "changes": steps(health).map(change).collect::<Vec<_>>(),
        "resources": resources(health),
    })
}
