//! One function that blocks: its source, its call stacks, and the sessions that it blocked most.

use super::list::trend;
use crate::answers::hangs::logs::{Detail, Log};
use crate::answers::hangs::signatures::Signature;
use crate::model::text::{count, excerpt, label, percent};
use crate::render::hangs::sources::map_notes;
use crate::render::page::chart::{self, SERIES};
use crate::render::page::parts::{
    bar_row, card, explained, notes, number_column, session_link, synthetic_badge, table,
    text_column, tile,
};
use crate::render::page::view::View;
use crate::render::page::wording::{self, amount, date_and_time};
use crate::render::page::{code, glossary};

use maud::{Markup, html};

pub fn sections(view: &View, detail: &Detail) -> Markup {
    let signature = &detail.signature;
    let evidence: Vec<_> = signature.sources.iter().map(|source| source.name()).collect();
    let stacks = html! {
        (code::call_tree(&detail.tree))
        (notes(map_notes(&detail.scripts, &detail.unused_maps)))
    };
    html! {
        div.title {
            nav.actions aria-label="This function" {
                (view.link(&view.address.without(&["signature"]), "← All functions"))
            }
            h1 { code { (signature.signature) } (synthetic_badge(detail.synthetic)) }
            p {
                "In version " (label(&detail.version)) ". Signature " code { (signature.id) }
                ". Evidence: " (evidence.join(", ")) "."
            }
        }
        dl.tiles {
            (tile(
                explained("Blocked", glossary::BLOCKED),
                &amount(Some("s/h"), signature.rate),
                "seconds an hour",
            ))
            (tile("Share", &percent(signature.weight), "of all blocked time"))
            (tile("Longest", &format!("{} ms", count(signature.longest_ms)), "in one stall"))
            (tile("Sessions", &count(signature.sessions as u64), "that it blocked"))
        }
        @if let Some(lines) = &signature.source_lines {
            (card(
                "source",
                html! { "Source " span.place { (signature.symbol.place()) } },
                code::source(lines),
            ))
        }
        div.pair {
            (card("stacks", explained("Call stacks", glossary::CALL_STACKS), stacks))
            @if !signature.references.is_empty() { (by_version(signature, &detail.version)) }
        }
        (logs(view, detail))
    }
}

fn by_version(signature: &Signature, version: &str) -> Markup {
    let earlier = signature.references.iter().map(|each| (&*each.version, each.rate, SERIES[0]));
    let all: Vec<_> = earlier.chain([(version, signature.rate, SERIES[1])]).collect();
    let most = all.iter().map(|(_, rate, _)| *rate).fold(0.0, f64::max);
    let content = html! {
        dl.bars.thin {
            @for (version, rate, colour) in all {
                (bar_row(
                    &label(version),
                    chart::bar(rate / most, colour),
                    &amount(Some("s/h"), rate),
                ))
            }
        }
        p.note {
            "As measured. Like for like" (glossary::LIKE_FOR_LIKE.help()) " it is: "
            (trend(signature))
        }
    };
    card("by-version", "In each version", content)
}

fn logs(view: &View, detail: &Detail) -> Markup {
    let mut columns = Vec::from(
        ["Session", "Window opened (UTC)", "Model", "Firmware", "Browser", "Context"]
            .map(text_column),
    );
    columns.extend(["Stalls", "Blocked"].map(|name| number_column(name, None)));
    let value = |log: &Log, name| excerpt(&label(log.labels.get(name).map_or("", String::as_str)));
    let rows = html! {
        @for log in &detail.logs {
            tr {
                th.whole scope="row" { (session_link(view, &log.session)) }
                td { (date_and_time(log.time_ms)) }
                @for name in ["model", "firmware", "browser"] { td { (value(log, name)) } }
                td { (wording::context(&log.context)) }
                td.number { (count(log.stalls)) }
                td.number { (count(log.blocked_ms)) " ms" }
            }
        }
    };
    let heading = format!(
        "Where it blocked most: {} of {}",
        detail.logs.len(),
        count(detail.total_logs as u64)
    );
    card("logs", heading, table("Windows that it blocked", &columns, rows))
}
