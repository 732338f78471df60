//! Arrivals at a collector, as lines of text.

use crate::answers::arrival::{Arrival, Fate, Heard};
use crate::model::text::{excerpt, figure, printable};
use crate::model::time::moment;

/// When a refusal was, why, and of whom.
pub fn refusal(arrival: &Arrival) -> String {
    format!("{}: {}", moment(arrival.received_ms), why(arrival))
}

fn why(arrival: &Arrival) -> String {
    let sender = arrival.user_agent.as_ref().map(|agent| format!(" (from {agent})"));
    printable(&(arrival.error.clone().unwrap_or_default() + &sender.unwrap_or_default()))
}

fn describe(summary: &Heard) -> String {
    let labels = |names: &[&str]| {
        let values = names.iter().filter_map(|name| summary.labels.get(*name));
        values.map(|value| excerpt(value)).collect::<Vec<_>>().join(" ")
    };
    let content = match summary.longest_lag_ms {
        _ if summary.unclean => "ended uncleanly".into(),
        Some(ms) => {
            format!("{} s, longest lag {} ms", figure(summary.duration_ms as f64 / 1e3), figure(ms))
        }
        None => "no lag samples".into(),
    };
    let parts = [
        labels(&["app", "version"]),
        labels(&["model", "platform"]),
        format!("session {} #{}", excerpt(&summary.session), summary.seq),
        content,
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("  ")
}

/// One line, with its end.
pub fn line(arrival: &Arrival) -> String {
    let outcome = match arrival.outcome {
        Fate::Stored => "stored",
        Fate::Repeat => "repeat",
        Fate::Refused => "REFUSED",
    };
    let what = arrival.summary.as_ref().map_or_else(|| why(arrival), describe);
    format!("{}  {outcome:7}  {what}\n", moment(arrival.received_ms))
}
