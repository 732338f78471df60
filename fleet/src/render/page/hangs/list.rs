//! The functions that block one version, the heaviest first.

use crate::answers::hangs::signatures::{Ranking, Signature};
use crate::answers::hangs::tree::Node;
use crate::answers::hangs::trend::Trend;
use crate::model::text::{count, figure, label, percent};
use crate::render::hangs::text;
use crate::render::page::chart::{self, SERIES};
use crate::render::page::parts::{
    card, explained, notes, number_column, synthetic_badge, table, text_column,
};
use crate::render::page::view::View;
use crate::render::page::wording::{UNKNOWN, amount, length, plural};
use crate::render::page::{code, glossary};
use maud::{Markup, html};

pub fn sections(view: &View, ranking: &Ranking, tree: &[Node]) -> Markup {
    let heaviest = ranking.signatures.iter().take(text::MOST_WITH_SOURCE);
    let sources: Vec<_> =
        heaviest.filter_map(|each| Some((each, each.source_lines.as_ref()?))).collect();
    let functions = html! {
        @if ranking.signatures.is_empty() {
            p { "No stall was traced to a function." }
        } @else {
            (signatures(view, ranking))
            p.note {
                "Rates are as measured. The last column, like the page of a problem, compares \
                 like for like" (glossary::LIKE_FOR_LIKE.help())
            }
        }
        (notes(text::notes(ranking)))
    };
    html! {
        div.title {
            h1 {
                "What blocks version " (label(&ranking.version))
                (synthetic_badge(ranking.synthetic))
            }
            p {
                "The plugin watched " (plural(ranking.sessions as u64, "session")) " for "
                (length(ranking.watched_ms as f64)) ", and saw the main thread blocked for "
                (length(ranking.blocked_ms as f64)) " of that."
            }
        }
        (card("signatures", "Functions, the heaviest first", functions))
        @if !sources.is_empty() {
            (card("source", "Their source", html! {
                @for (signature, lines) in sources {
                    h3 {
                        code { (signature.signature) } " " span.place { (signature.symbol.place()) }
                    }
                    (code::source(lines))
                }
            }))
        }
        @if !ranking.signatures.is_empty() {
            @let flame = chart::flame_graph(tree);
            (card("flame", explained("All call stacks", glossary::CALL_STACKS), flame))
        }
    }
}

/// How `signature` compares with earlier versions.
pub fn trend(signature: &Signature) -> Markup {
    let before = figure(signature.earlier_rate.unwrap_or_default());
    html! {
        @match signature.trend {
            Trend::New => span.pill.poor { "new" }
            Trend::Up => span.pill.poor { "up from " (before) }
            Trend::Down => span.pill.good { "down from " (before) }
            Trend::Steady => "steady",
            Trend::Unknown => (UNKNOWN),
        }
    }
}

fn signatures(view: &View, ranking: &Ranking) -> Markup {
    let columns = [
        text_column("Function"),
        text_column("Share of the blocked time"),
        number_column("Blocked", Some(glossary::BLOCKED)),
        number_column("Longest", None),
        number_column("Sessions", None),
        text_column("Against earlier versions"),
    ];
    let rows = html! {
        @for each in &ranking.signatures {
            tr {
                th.words scope="row" {
                    (view.link(
                        &view.address.with("signature", each.id),
                        html! { code { (each.signature) } },
                    ))
                    small { (each.symbol.place()) }
                }
                td {
                    div.measure {
                        (chart::bar(each.weight, SERIES[1])) span { (percent(each.weight)) }
                    }
                }
                td.number { (amount(Some("s/h"), each.rate)) }
                td.number { (count(each.longest_ms)) " ms" }
                td.number { (count(each.sessions as u64)) }
                td { (trend(each)) }
            }
        }
    };
    table("Functions", &columns, rows)
}
