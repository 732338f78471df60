//! The app's versions: who runs them, and how each does.

use super::headline::data_of;
use crate::answers::overview::{Adoption, Overview};
use crate::model::query::{Condition, Dimension};
use crate::model::text::{count, label, percent};
use crate::model::time::{self, DAY_MS};
use crate::render::page::chart::{self, MUTED, SERIES};
use crate::render::page::glossary;
use crate::render::page::parts::{card_with, number_column, synthetic_badge, table, text_column};
use crate::render::page::rating::vitals;
use crate::render::page::view::View;
use crate::render::page::wording::{amount_if_known, plural};
use crate::render::paths::DISTRIBUTIONS;
use maud::{Markup, html};
use std::collections::BTreeMap;

/// So many of the newest have a colour and a row.
const MOST_SHOWN: usize = SERIES.len();

pub fn section(view: &View, overview: &Overview) -> Markup {
    let (shown, older) = overview.versions.split_at(overview.versions.len().min(MOST_SHOWN));
    let part =
        |(each, colour): (&Adoption, _)| (label(&each.version), colour, each.sessions.clone());
    let mut parts: Vec<_> = shown.iter().zip(SERIES).map(part).collect();
    let mut of_older = BTreeMap::<i64, u64>::new();
    for (time, sessions) in older.iter().flat_map(|each| &each.sessions) {
        *of_older.entry(*time).or_default() += sessions;
    }
    parts.extend((!older.is_empty()).then(|| ("older".into(), MUTED, of_older)));
    let step = if overview.step_ms == DAY_MS { "day" } else { "hour" };
    let description = format!("Each version's share of the sessions, by {step} (UTC).");
    let has_course = overview.lag.over_time.len() > 1;
    let content = html! {
        @if has_course { (chart::shares_over_time(&description, &parts, overview.step_ms)) }
        (figures(view, overview, shown))
        p.note {
            @if has_course { (description) " " }
            "The figures are as measured, so they also differ by which sets have updated."
            @if !older.is_empty() {
                " Left out of the table: " (plural(older.len() as u64, "older version")) "."
            }
        }
    };
    let all = view.address.to(DISTRIBUTIONS).with("by", "version");
    let heading = html! { "Versions" (synthetic_badge(overview.lag.whole.is_synthetic)) };
    card_with("versions", heading, view.link(&all, "Compare versions"), content)
}

fn figures(view: &View, overview: &Overview, shown: &[Adoption]) -> Markup {
    // The last day may have only just begun, so it is 24 hours or two days that count.
    let last_ms = overview.lag.over_time.keys().last().copied().unwrap_or_default();
    let lately = |each: &Adoption| {
        each.sessions.range(last_ms - DAY_MS..).map(|(_, count)| count).sum::<u64>()
    };
    let all_lately = overview.versions.iter().map(lately).sum::<u64>().max(1);
    let mut vitals = Vec::from(vitals());
    vitals.retain(|vital| {
        data_of(overview, vital).whole.value(vital.measure, vital.figure).is_some()
    });
    let mut columns = vec![
        text_column("Version"),
        text_column(html! { "Share since " (time::day(last_ms - DAY_MS)) }),
        text_column("First seen"),
        number_column("Sessions", Some(glossary::SESSION)),
    ];
    let name = |name| if name == "Responsiveness" { "Busy" } else { name };
    columns.extend(vitals.iter().map(|vital| number_column(name(vital.name), Some(vital.term))));
    let rows = html! {
        @for (each, colour) in shown.iter().zip(SERIES) {
            @let share = lately(each) as f64 / all_lately as f64;
            @let is_it = Condition::equals(Dimension::named("version"), &each.version);
            @let of_version = |vital| data_of(overview, vital).by_version.get(&each.version);
            tr {
                th scope="row" {
                    (view.link(
                        &view.address.to(DISTRIBUTIONS).narrowed([is_it]),
                        label(&each.version),
                    ))
                }
                td { div.measure { (chart::bar(share, colour)) span { (percent(share)) } } }
                td { @if let Some(first) = each.sessions.keys().next() { (time::day(*first)) } }
                @let all = overview.sessions.by_version.get(&each.version);
                td.number { (count(all.map_or(0, |all| all.sessions))) }
                @for vital in &vitals {
                    @let value =
                        of_version(vital).and_then(|own| own.value(vital.measure, vital.figure));
                    td.number { (amount_if_known(vital.figure.unit(), value)) }
                }
            }
        }
    };
    table("The newest versions", &columns, rows)
}
