//! The figures that are compared, in words.

use crate::model::text::{figure, percent};
use crate::stats::comparison::Figure;
use crate::stats::table::Measure;

/// Its short name, for a table or a budget.
pub fn name(measure: Measure, which: Figure) -> String {
    match (which, measure) {
        (Figure::Percentile(_), _) => format!("{} {}", which.name(), measure.name()),
        (Figure::BusyShare, _) => "busy share".into(),
        (Figure::HangRate, _) => "hang rate".into(),
        (Figure::TypicalWait, _) => "typical wait".into(),
        (Figure::Rate, _) => "blocked time".into(),
        (Figure::Share, Measure::Unclean) => "unclean share".into(),
        (Figure::Share, Measure::Gaps) => "gap share".into(),
        (Figure::Share, _) => "error share".into(),
    }
}

/// Its name in a sentence, for a reader who has not met it.
pub fn description(measure: Measure, which: Figure) -> String {
    match (which, measure) {
        (Figure::Percentile(_) | Figure::Rate, _) => name(measure, which),
        (Figure::BusyShare, _) => "the share of the time in which work waits over 50 ms".into(),
        (Figure::HangRate, _) => "the time in which work waits over 250 ms".into(),
        (Figure::TypicalWait, _) => "the typical wait when the page stalls".into(),
        (Figure::Share, Measure::Unclean) => {
            "the share of sessions that crash or are killed".into()
        }
        (Figure::Share, Measure::Gaps) => "the share of sessions that go silent for long".into(),
        (Figure::Share, _) => "the share of windows with an uncaught error".into(),
    }
}

/// One value with its unit.
pub fn value(which: Figure, value: f64) -> String {
    match which.unit() {
        Some("share") => percent(value),
        unit => format!("{} {}", figure(value), unit.unwrap_or("ms")),
    }
}

/// Two values, such as "52.2 to 70.1 ms".
pub fn range(which: Figure, [from, to]: [f64; 2]) -> String {
    let from = if which.unit() == Some("share") { percent(from) } else { figure(from) };
    format!("{from} to {}", value(which, to))
}

/// Such as "+34%". `None` where it would confuse: of a percentage, or from nothing.
pub fn relative_change(which: Figure, before: f64, after: f64) -> Option<String> {
    let is_clear = which.unit() != Some("share") && before > 0.0;
    is_clear.then(|| format!("{:+.0}%", (after / before - 1.0) * 100.0))
}
