//! Who is affected, what was held constant, and what to do next.

use super::finding::side_names;
use crate::answers::insights::{Finding, Insight, When};
use crate::answers::problem::{Background, side};
use crate::model::query::CONTEXT;
use crate::model::signal::Signal;
use crate::model::text::{count, figure, label, percent, printable};
use crate::model::time::HOUR_MS;
use crate::render::page::chart::{self, SERIES};
use crate::render::page::dimensions::name;
use crate::render::page::parts::{bar_row, card};
use crate::render::page::view::View;
use crate::render::page::wording::plural;
use crate::render::paths::{DISTRIBUTIONS, HANGS, OVERVIEW, RESOURCES, SESSIONS};
use crate::stats::changes::Cause;
use crate::stats::comparison::TimeMatch;
use crate::stats::table::Measure;
use maud::{Markup, html};

const MOST_VALUES: usize = 5;

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

pub fn affected(insight: &Insight, background: &Background) -> Markup {
    let Background { affected, affected_by, .. } = background;
    let all = affected.iter().map(|(_, sessions)| sessions).sum::<u64>() as f64;
    let (shown, others) = affected.split_at(affected.len().min(MOST_VALUES));
    let hours = insight.affected_ms as f64 / HOUR_MS as f64;
    let is_narrow = ["model", "family", "chipset", "platform"]
        .iter()
        .any(|own| insight.population.contains_key(*own));
    let content = html! {
        dl.facts {
            dt { "App" } dd { (label(&insight.app)) }
            @if !is_narrow { dt { "Sets" } dd { "All kinds" } }
            @for (dimension, value) in &insight.population {
                dt { (capitalised(&name(dimension))) } dd { (label(value)) }
            }
            @if let [(value, _)] = &affected[..] {
                dt { (capitalised(affected_by)) } dd { (label(value)) }
            }
            @if let Some(day) = &insight.details.since { dt { "Since" } dd { (day) } }
            dt { "Sessions" }
            dd #sessions {
                (count(insight.sessions[1]))
                @if insight.sessions[0] > 0 {
                    ", against " (count(insight.sessions[0])) " (" (side_names(insight)[0]) ")"
                }
            }
            dt { "Viewing time" } dd { (figure(hours)) " hours" }
        }
        @if affected.len() > 1 {
            h3 { "All such sessions, by " (affected_by) }
            dl.bars.thin {
                @for (value, sessions) in shown {
                    @let share = *sessions as f64 / all;
                    (bar_row(&label(value), chart::bar(share, SERIES[1]), &percent(share)))
                }
            }
            @if !others.is_empty() {
                p.note {
                    "Left out: " (plural(others.len() as u64, &format!("rarer {affected_by}"))) "."
                }
            }
        }
    };
    card("affected", "Who is affected", content)
}

pub fn held_constant(view: &View, insight: &Insight) -> Markup {
    let lines = match &insight.finding {
        Finding::Change { measure, when, time, .. } => alike(view, insight, *measure, *when, *time),
        Finding::Budget { .. } => vec![
            "Nothing is corrected: a budget is about what viewers get.".into(),
            "Only the latest version of each platform counts, unless the budget names one.".into(),
            "Impostors are left out.".into(),
        ],
        Finding::Impostor { .. } => vec![
            "The name that the devices report: both kinds give the same one.".into(),
            "Each session counts once, by its typical sample.".into(),
        ],
        Finding::Leak { .. } => vec![
            "The version, the browser engine and the way in which memory is read.".into(),
            "The screen: moving to a heavier screen is no leak.".into(),
            "The start of each session is left out, while its caches fill.".into(),
        ],
    };
    card(
        "held",
        "What was held constant",
        html! { ul.list { @for line in lines { li { (line) } } } },
    )
}

fn alike(
    view: &View,
    insight: &Insight,
    measure: Measure,
    when: When,
    time: TimeMatch,
) -> Vec<String> {
    let mut lines = vec!["The kind of set: its platform, chipset and family of models.".to_owned()];
    let is_by_date = insight.details.date.is_some();
    lines.push(String::from(match (when, &insight.details.firmware) {
        (When::WithFirmware, _) => "The app's version.",
        _ if is_by_date => "The app's version and the firmware.",
        (_, None) => "The firmware.",
        (_, Some(_)) => "Not the firmware: it changed together with the app.",
    }));
    let mut further = view.address.all("alike");
    if further.is_empty() && matches!(measure, Measure::Latency(_) | Measure::Blocked) {
        let contexts = view.directory.labels.iter().filter(|label| label.starts_with(CONTEXT));
        further = contexts.map(|label| name(label)).collect();
    }
    if !further.is_empty() && measure != Measure::Latency(Signal::Launch) {
        lines.push(printable(&format!("These labels: {}.", further.join(", "))));
    }
    if !matches!(measure, Measure::Unclean | Measure::Gaps | Measure::Latency(Signal::Launch)) {
        lines.push("How long the app had been open, where sets report that.".into());
    }
    if matches!(measure, Measure::Blocked | Measure::Latency(Signal::Cpu)) {
        lines.push("The browser.".into());
    }
    lines.push(String::from(match time {
        TimeMatch::SideBySide => {
            "The time: both ran side by side, and weekends are compared with weekends."
        }
        TimeMatch::SameHoursOfWeek => "The hours of the week, since one side came after the other.",
        TimeMatch::SameKindOfDay => "Weekends and weekdays, but not the days themselves.",
        TimeMatch::Unmatched => {
            "Not the time: one side has only weekends, the other only weekdays."
        }
    }));
    lines.push("Impostors are left out.".into());
    lines
}

fn advice(insight: &Insight) -> &'static str {
    match (&insight.finding, insight.cause) {
        (Finding::Leak { .. }, _) => {
            "Take two heap snapshots a few minutes apart on this version, and look for listeners, \
             timers and caches that are never released."
        }
        (Finding::Impostor { .. }, _) => {
            "Find out who runs them. A lab should set app.env, which keeps it apart from viewers."
        }
        (Finding::Budget { .. }, _) => "Find the worst screens and functions on these sets.",
        (_, Cause::Firmware) => {
            "The app did not change. Send this page to the maker of the set, and meanwhile \
             consider a lighter tier for it."
        }
        (_, Cause::App) if insight.signatures.is_empty() => {
            "Read what changed between the two versions, and try both on one of these sets."
        }
        (_, Cause::App) => "Read what changed in the functions above between the two versions.",
        (_, Cause::Confounded) => "Try both versions on one set, on the same day and firmware.",
        (_, Cause::Unknown) => {
            "Ask what else changed on that day: content, adverts, an experiment or a server."
        }
    }
}

pub fn next_steps(view: &View, insight: &Insight) -> Markup {
    let later = side(insight, true);
    let within = |path| view.address.to(path).within(later.clone());
    let mut explore = within(DISTRIBUTIONS);
    if let Some(signal) = Signal::from_name(&insight.signal) {
        explore = explore.with("signal", signal);
    }
    let flags =
        later.conditions.iter().map(|each| format!("--where '{}'", each.replace('\'', r"'\''")));
    let times = [("since", &later.since), ("until", &later.until)];
    let times =
        times.into_iter().filter_map(|(name, time)| Some(format!("--{name} {}", time.as_ref()?)));
    let flags = printable(&flags.chain(times).collect::<Vec<_>>().join(" "));
    let content = html! {
        p { (advice(insight)) }
        @if view.is_served() {
            ul.list {
                @if !insight.details.filter.is_empty() {
                    @let without = view.address.to(OVERVIEW).narrowed(&insight.details.filter);
                    li { (view.link(&without, "Leave the impostors out")) }
                }
                li { (view.link(&explore, "Explore the affected sessions")) }
                li { (view.link(&within(HANGS), "See all that blocks them")) }
                li { (view.link(&within(RESOURCES), "Is it the app or the device?")) }
                li { (view.link(&within(SESSIONS), "Look at one of them")) }
            }
        }
        p.note { "The command selects them with " code { (flags) } }
    };
    card("next", "What to do next", content)
}
