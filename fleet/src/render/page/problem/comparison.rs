//! Before and after, in the finding's own figures.

use super::finding::{figure_name, side_names, term};
use crate::answers::insights::{Finding, Insight};
use crate::render::page::chart::{self, SERIES};
use crate::render::page::glossary;
use crate::render::page::parts::{bar_row, card, explained};
use crate::render::page::wording::{self, amount};
use maud::{Markup, html};

/// Two bars on one scale. `range` is the likely one of the second.
pub fn two_bars(
    names: &[String; 2],
    unit: Option<&str>,
    values: [f64; 2],
    range: Option<[f64; 2]>,
    most: f64,
) -> Markup {
    let ranges = [None, range.map(|ends| ends.map(|end| end / most))];
    html! {
        dl.bars {
            @for side in 0..2 {
                @let bar = chart::bar_with_range(values[side] / most, ranges[side], SERIES[side]);
                (bar_row(&names[side], bar, &amount(unit, values[side])))
            }
        }
    }
}

pub fn section(insight: &Insight) -> Markup {
    let Insight { before, after, interval, details, .. } = insight;
    let heading = match insight.finding {
        Finding::Change { .. } => {
            explained("Before and after, like for like", glossary::LIKE_FOR_LIKE)
        }
        Finding::Budget { .. } => html! { "Against its limit" },
        Finding::Impostor { .. } => explained("Two kinds of device", glossary::IMPOSTORS),
        Finding::Leak { .. } => html! { "How fast it leaks" },
    };
    let [low, high] = interval.map(|end| amount(details.unit, end));
    let most = before.max(*after).max(interval[1]);
    let content = html! {
        p.figure-name { (explained(&figure_name(insight), term(insight))) }
        (two_bars(&side_names(insight), details.unit, [*before, *after], Some(*interval), most))
        p.note #range {
            @if matches!(insight.finding, Finding::Impostor { .. }) {
                "Nearly all impostors lie between " (low) " and " (high) "."
            } @else {
                "Probably between " (low) " and " (high) (glossary::RANGE.help())
            }
        }
        @if let (Finding::Change { measure, .. }, [_, ..]) = (&insight.finding, &*details.also) {
            dl.facts #also {
                @for other in &details.also {
                    dt { (wording::figure_name(*measure, other.figure)) }
                    dd {
                        (amount(other.unit, other.before)) " → " (amount(other.unit, other.after))
                    }
                }
            }
        }
    };
    card("comparison", heading, content)
}
