//! The short words for a finding: its kind, its cause, its figure and its two sides.

use crate::answers::insights::{Finding, Insight, Kind, When};
use crate::model::signal::Signal;
use crate::model::text::{excerpt, label};
use crate::render::page::glossary::{self, Term};
use crate::render::page::wording::{self, amount};
use crate::stats::changes::Cause;
use crate::stats::comparison::Figure;
use crate::stats::table::Measure;
use maud::{Markup, html};

pub fn kind_pill(insight: &Insight) -> Markup {
    let (name, tone) = match insight.kind {
        Kind::Regression => ("Regression", "poor"),
        Kind::Trend => ("Slow decline", "fair"),
        Kind::Improvement => ("Improvement", "good"),
        Kind::Impostor => ("Impostors", "odd"),
        Kind::Leak => ("Memory leak", "poor"),
        Kind::Budget => ("Over budget", "poor"),
    };
    html! { span class={ "pill " (tone) } { (name) } }
}

/// Only a change has one.
pub fn cause(insight: &Insight) -> Markup {
    let cause = match insight.cause {
        Cause::App => "Cause: the app",
        Cause::Firmware => "Cause: the firmware",
        Cause::Confounded => "Two causes that cannot be told apart",
        Cause::Unknown => "Cause unknown",
    };
    html! { @if matches!(insight.finding, Finding::Change { .. }) { span.pill { (cause) } } }
}

/// What its figure is.
pub fn figure_name(insight: &Insight) -> String {
    match (&insight.finding, insight.signatures.first()) {
        (Finding::Change { measure: Measure::Blocked, .. }, Some(grown)) => {
            format!("Blocked time in {}", excerpt(&grown.name.signature))
        }
        (Finding::Change { measure, figure, .. } | Finding::Budget { measure, figure, .. }, _) => {
            wording::figure_name(*measure, *figure)
        }
        (Finding::Impostor { .. }, _) => {
            let signal = Signal::from_name(&insight.signal).unwrap_or(Signal::Lag);
            wording::figure_name(Measure::Latency(signal), Figure::Percentile(0.5))
        }
        (Finding::Leak { .. }, _) => "Rise of the memory floor".into(),
    }
}

/// What explains its figure.
pub fn term(insight: &Insight) -> Term {
    match insight.finding {
        Finding::Change { measure, figure, .. } | Finding::Budget { measure, figure, .. } => {
            Term::of(measure, figure)
        }
        Finding::Impostor { .. } => glossary::PERCENTILES,
        Finding::Leak { .. } => glossary::FLOOR,
    }
}

/// Such as "42.5 ms → 57.9 ms".
pub fn change(insight: &Insight) -> String {
    let [before, after] =
        [insight.before, insight.after].map(|value| amount(insight.details.unit, value));
    match insight.kind {
        Kind::Budget => format!("{after}, limit {before}"),
        Kind::Impostor => format!("{after}, not {before}"),
        Kind::Leak => after,
        _ => format!("{before} → {after}"),
    }
}

/// What `before` and `after` are of.
pub fn side_names(insight: &Insight) -> [String; 2] {
    let details = &insight.details;
    let text = |value: &Option<String>| label(value.as_deref().unwrap_or_default());
    let (version, date) = (format!("Version {}", text(&details.version)), text(&details.date));
    match insight.finding {
        Finding::Change { when: When::WithRelease | When::OverSeveralReleases, .. } => {
            [format!("Version {}", label(&details.reference_versions.join(", "))), version]
        }
        Finding::Change { when: When::WithFirmware, .. } => {
            [&details.reference_firmware, &details.firmware]
                .map(|own| format!("Firmware {}", text(own)))
        }
        Finding::Change { when: When::OnDates, .. } if details.last_date == details.date => {
            ["Other days".into(), format!("On {date}")]
        }
        Finding::Change { when: When::OnDates, .. } => {
            ["Other days".into(), format!("{date} to {}", text(&details.last_date))]
        }
        Finding::Change { .. } => [format!("Before {date}"), format!("From {date}")],
        Finding::Budget { .. } if details.version.is_none() => {
            ["Limit", "Latest versions"].map(String::from)
        }
        Finding::Budget { .. } => ["Limit".into(), version],
        Finding::Impostor { .. } => ["Real devices", "Impostors"].map(String::from),
        Finding::Leak { .. } => ["Without a leak".into(), version],
    }
}
