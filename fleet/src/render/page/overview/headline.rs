//! The headline figures, each with its rating and its trend.

use crate::answers::overview::{Breakdown, Overview};
use crate::answers::tally::Tally;
use crate::model::signal::Signal;
use crate::model::time::DAY_MS;
use crate::render::page::address::Address;
use crate::render::page::rating::{Vital, vitals};
use crate::render::page::view::View;
use crate::render::page::wording::{UNKNOWN, amount, plural};
use crate::render::page::{chart, glossary};
use crate::render::paths::DISTRIBUTIONS;
use crate::stats::comparison::Figure;
use crate::stats::table::Measure;
use maud::{Markup, html};

/// A trend compares so many days, or hours, with as many before them, if there are enough.
const TREND_STEPS: i64 = 7;
/// A rating from fewer sessions says so.
const FEW_SESSIONS: u64 = 50;

pub fn section(view: &View, overview: &Overview) -> Markup {
    let sessions = overview.sessions.whole.sessions;
    html! {
        section #headline aria-label="Headline figures" {
            div.vitals { @for vital in vitals() { (card(view, overview, &vital)) } }
            p.note {
                @if sessions < FEW_SESSIONS {
                    "These come from only " (plural(sessions, "session"))
                    ", so they can move a lot. "
                }
                "Figures are of the whole selection, as measured. How they are rated"
                (glossary::RATINGS.help())
            }
        }
    }
}

/// The data that `vital` is read from.
pub fn data_of<'a>(overview: &'a Overview, vital: &Vital) -> &'a Breakdown {
    match vital.measure {
        Measure::Latency(Signal::Launch) => &overview.launch,
        Measure::Latency(Signal::Timing(_)) => &overview.screen_change,
        Measure::Latency(_) => &overview.lag,
        _ => &overview.sessions,
    }
}

/// Explore, with the groups that are worst in `vital` first.
fn worst_first(view: &View, vital: &Vital) -> Address {
    let explore = view.address.to(DISTRIBUTIONS);
    match (vital.measure, vital.figure) {
        (Measure::Unclean, _) => explore.with("sort", "uncleanShare"),
        (Measure::Latency(signal), Figure::Percentile(_)) => explore.with("signal", signal),
        (_, figure) => explore.with("sort", figure.name()),
    }
}

fn card(view: &View, overview: &Overview, vital: &Vital) -> Markup {
    let data = data_of(overview, vital);
    let value = |tally: &Tally| tally.value(vital.measure, vital.figure);
    let course = data.over_time.iter().filter_map(|(time, tally)| Some((*time, value(tally)?)));
    html! {
        article.card.vital {
            @if let Some(whole) = value(&data.whole) {
                h2 { (view.link(&worst_first(view, vital), vital.name)) (vital.term.help()) }
                p.value { b { (amount(vital.figure.unit(), whole)) } " " (vital.rating(whole)) }
                p.meaning { (vital.meaning) }
                (chart::sparkline(&course.collect::<Vec<_>>()))
                p.trend {
                    (trend(data, vital, overview.step_ms).unwrap_or(html! { "No trend yet" }))
                }
                small { (vital.source()) }
            } @else {
                h2 { (vital.name) (vital.term.help()) }
                p.value { b { (UNKNOWN) } }
                p.meaning { "Not measured" }
                small {
                    @match vital.measure {
                        Measure::Latency(Signal::Launch) => {
                            "It needs the app to call " code { "markLaunched()" } "."
                        }
                        Measure::Latency(Signal::Timing(_)) => {
                            "It needs the plugin in " code { "loopscope/interactions" } "."
                        }
                        _ => "It needs summaries from the probe.",
                    }
                }
            }
        }
    }
}

/// Such as "Last 7 days: 14%, up from 12%".
fn trend(data: &Breakdown, vital: &Vital, step_ms: i64) -> Option<Markup> {
    let (first, last) = data.over_time.keys().next().zip(data.over_time.keys().last())?;
    let steps = (((last - first) / step_ms + 1) / 2).min(TREND_STEPS);
    let before = |end_ms: i64| {
        let tallies = data.over_time.range(end_ms - steps * step_ms..end_ms);
        Tally::sum(tallies.map(|(_, tally)| tally)).value(vital.measure, vital.figure)
    };
    let (recent, earlier) = (before(last + step_ms)?, before(last + step_ms - steps * step_ms)?);
    let [recent_text, earlier_text] =
        [recent, earlier].map(|value| amount(vital.figure.unit(), value));
    let change = match recent > earlier {
        _ if recent_text == earlier_text => "as before".into(),
        true => format!("up from {earlier_text}"),
        false => format!("down from {earlier_text}"),
    };
    let span = plural(steps as u64, if step_ms == DAY_MS { "day" } else { "hour" });
    let span = span.trim_start_matches("1 ");
    Some(html! { "Last " (span) ": " (recent_text) ", " span { (change) } })
}
