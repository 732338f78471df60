//! The data behind a finding, as it was measured: by day, as distributions, or by a session's age.

use super::finding::side_names;
use crate::answers::insights::{Finding, Insight};
use crate::answers::problem::{Background, daily_figure};
use crate::answers::tally::{OverTime, Tally, start_ms};
use crate::model::query::Selection;
use crate::model::text::{label, printable};
use crate::model::time::{self, DAY_MS};
use crate::render::page::address::Address;
use crate::render::page::chart::{self, Axis, Line, SERIES, Series, Timeline, memory_by_age};
use crate::render::page::glossary;
use crate::render::page::parts::{card, card_with, explained};
use crate::render::page::view::View;
use crate::render::page::wording::{self, amount, days, plural};
use crate::render::paths::SIDES;
use crate::stats::comparison::Figure;
use crate::stats::table::Measure;
use maud::{Markup, html};

/// A day with fewer sessions is not drawn, if it also has under a fifth of its side's busiest day.
const FEW_SESSIONS: u64 = 20;

pub fn sections(view: &View, insight: &Insight, background: &Background) -> Markup {
    let Some((measure, figure)) = daily_figure(insight) else { return memory(insight, background) };
    // A budget has only the later side.
    let sides = side_names(insight).into_iter().zip(SERIES).skip(2 - background.sides.len());
    let sides: Vec<_> = sides
        .zip(&background.sides)
        .map(|((name, colour), days)| Side { name, colour, days })
        .collect();
    html! {
        div.pair {
            (by_day(insight, &sides, &background.engine, measure, figure))
            @if let Measure::Latency(_) = measure { (distributions(view, insight, &sides)) }
        }
    }
}

struct Side<'a> {
    name: String,
    colour: chart::Colour,
    days: &'a OverTime,
}

fn by_day(
    insight: &Insight,
    sides: &[Side],
    engine: &[String],
    measure: Measure,
    figure: Figure,
) -> Markup {
    let line = |side: &Side| {
        let point =
            |(day, tally): (&i64, &Tally)| Some((*day as f64, tally.value(measure, figure)?));
        let busiest = side.days.values().map(|day| day.sessions).max().unwrap_or(0);
        let is_enough = |(_, day): &(&i64, &Tally)| day.sessions >= (busiest / 5).min(FEW_SESSIONS);
        let points = side.days.iter().filter(is_enough).filter_map(point).collect();
        Line { label: side.name.clone(), colour: side.colour, points, ..Line::default() }
    };
    let lines: Vec<_> = sides.iter().map(line).collect();
    let (name, unit) = (wording::figure_name(measure, figure), figure.unit());
    let is_budget = matches!(insight.finding, Finding::Budget { .. });
    let limit =
        is_budget.then(|| (insight.before, format!("Limit: {}", amount(unit, insight.before))));
    let highest = Line::highest(&lines).max(limit.as_ref().map_or(0.0, |(value, _)| *value));
    let drawn = || lines.iter().flat_map(|line| &line.points).map(|(day, _)| *day as i64);
    let Some((first, last)) = drawn().min().zip(drawn().max()) else { return html! {} };
    let began = insight.details.since.as_ref();
    let chart = Timeline {
        description: &format!("{name}, by day"),
        x: Axis::time(first, last, DAY_MS),
        y: Axis::of_unit(unit, highest),
        lines,
        longest_step: DAY_MS as f64,
        event: began.map(|day| (start_ms(day) as f64, format!("Began on {day}"))),
        limit,
        describe: &|day, value| format!("{}: {}", time::day(day as i64), amount(unit, value)),
    };
    let content = html! {
        (chart.draw())
        p.note {
            (name) ", by day (UTC), " (days(first, last))
            @if !engine.is_empty() { ", on " (printable(&engine.join(" / "))) }
            ". As measured. Days on which a side has few sessions are left out."
        }
    };
    card("began", if began.is_some() { "When it began" } else { "Day by day" }, content)
}

/// The same two sides in Explore.
fn in_explore(view: &View, insight: &Insight) -> Address {
    let evidence = insight.evidence.clone();
    let shared =
        Selection { since: evidence.since, until: evidence.until, conditions: evidence.conditions };
    let is_impostor = matches!(insight.finding, Finding::Impostor { .. });
    let signal = match daily_figure(insight) {
        Some((Measure::Latency(signal), _)) => Some(signal.to_string()),
        _ => None,
    };
    let own = [
        ("signal", Vec::from_iter(signal)),
        ("before", evidence.before),
        ("after", evidence.after),
        ("split", Vec::from_iter(evidence.split)),
        ("kind", Vec::from_iter(is_impostor.then(|| "impostor".into()))),
    ];
    let own = own.into_iter().flat_map(|(name, values)| std::iter::repeat(name).zip(values));
    own.fold(view.address.to(SIDES).within(shared), |address, (name, value)| {
        address.and(name, value)
    })
}

fn distributions(view: &View, insight: &Insight, sides: &[Side]) -> Markup {
    let wholes: Vec<_> = sides.iter().map(|side| Tally::sum(side.days.values())).collect();
    let series = sides.iter().zip(&wholes).filter(|(_, whole)| whole.samples > 0);
    let series: Vec<_> =
        series.map(|(side, whole)| Series::of_tally(side.name.clone(), whole)).collect();
    if series.is_empty() {
        return html! {};
    }
    let content = html! {
        (chart::overlay(&series, false))
        p.note {
            "How often each time was measured; further right is slower. "
            @if matches!(insight.finding, Finding::Change { .. }) {
                "These are not corrected like for like" (glossary::LIKE_FOR_LIKE.help())
                " and so can differ from the finding."
            }
        }
    };
    let link = html! {
        @if view.is_served() { (view.link(&in_explore(view, insight), "Open in Explore")) }
    };
    card_with("distributions", "All samples, as measured", link, content)
}

fn memory(insight: &Insight, background: &Background) -> Markup {
    let courses = &background.memory;
    let colours = SERIES.into_iter().skip(2 - courses.len());
    let lines = courses.iter().zip(colours).map(|(course, colour)| Line {
        label: format!(
            "Version {}, {}",
            label(&course.name),
            plural(course.sessions as u64, "session")
        ),
        colour,
        points: course.points.clone(),
        ..Line::default()
    });
    let chart = memory_by_age("Rise of the memory floor over a session's age", lines.collect());
    let content = html! {
        (chart)
        p.note {
            "How far the floor of the typical session has risen since its start"
            @if let Some(leak) = &insight.details.leak { ", on " (label(&leak.browser)) }
            ". The finding's rate is from the sessions that were long enough to judge"
            @if insight.population.keys().any(|name| name.ends_with("screen")) {
                ", and counts only the time on the leaking screen"
            }
            "."
        }
    };
    card("memory", explained("Memory as a session grows older", glossary::FLOOR), content)
}
