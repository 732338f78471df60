//! One session's waits and memory over time.

use crate::answers::memory::Source;
use crate::answers::sessions::detail::Session;
use crate::model::text::figure;
use crate::render::page::chart::{Axis, Line, PERCENTILE_COLOURS, SERIES, Timeline, memory_by_age};
use crate::render::page::glossary;
use crate::render::page::parts::{card, explained};
use crate::render::page::wording::date_and_time;
use maud::{Markup, html};

pub fn waits(session: &Session) -> Markup {
    let heading = explained("How long work waited", glossary::PERCENTILES);
    let windows = session.windows.iter().map(|window| &window.outline);
    let windows: Vec<_> = windows.filter(|window| !window.lag.is_empty()).collect();
    if windows.is_empty() {
        return card("waits", heading, html! { p { "This session has no samples of lag." } });
    }
    let [p50, _, p90, longest] = PERCENTILE_COLOURS;
    let figures = [("typical (p50)", 0.5, p50), ("p90", 0.9, p90), ("longest", 1.0, longest)];
    let lines = figures.map(|(label, share, colour)| {
        let points = windows.iter().map(|each| (each.first_ms as f64, each.lag.ms_at(share)));
        Line { label: label.into(), colour, points: points.collect(), ..Line::default() }
    });
    let least_ms = lines[0].points.iter().map(|(_, ms)| *ms).fold(f64::INFINITY, f64::min);
    let (first_ms, last_ms) = (session.outline.first_ms, session.outline.last_ms);
    let chart = Timeline {
        description: "Lag in each window",
        x: Axis::time(first_ms, last_ms, ((last_ms - first_ms) / 20).max(1000)),
        y: Axis::latency(least_ms.max(0.1), Line::highest(&lines) * 1.3),
        lines: lines.into(),
        longest_step: f64::INFINITY,
        event: None,
        limit: None,
        describe: &|time, ms| format!("{}: {} ms", date_and_time(time as i64), figure(ms)),
    };
    card(
        "waits",
        heading,
        html! { (chart.draw()) p.note { "A point for each window, at its start (UTC)." } },
    )
}

pub fn memory(session: &Session) -> Markup {
    let heading = explained("Memory", glossary::FLOOR);
    if session.memory.is_empty() {
        let why = html! {
            p {
                "No readings. They need the plugin in " code { "loopscope/memory" }
                ", and a browser that tells its memory."
            }
        };
        return card("memory", heading, why);
    }
    let name = |source: &str| match source {
        _ if source == Source::Agent.name() => "The whole page",
        _ if source == Source::App.name() => "The app's own reading",
        _ => "JavaScript heap",
    };
    let lines = session.memory.iter().zip(SERIES).map(|(course, colour)| Line {
        label: name(&course.name).into(),
        colour,
        points: course.points.clone(),
        ..Line::default()
    });
    let chart = memory_by_age("Memory in use over the session's age", lines.collect());
    card("memory", heading, html! { (chart) p.note { "Each reading, by the session's age." } })
}
