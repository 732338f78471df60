//! Explore's hangs: what blocks the main thread in one version, or one function in detail.

mod detail;
mod list;

use super::address::Address;
use super::filters::{self, Fields};
use super::view::View;
use super::{frame, notice};
use crate::answers::hangs::{Hangs, Request};
use crate::answers::no_match::NoMatch;
use crate::model::text::{excerpt, label};
use anyhow::Result;
use maud::{Markup, html};

const MOST_ROWS: usize = 50;

/// The one version that `condition` asks for, if it does.
fn version_in(condition: &str) -> Option<&str> {
    condition.strip_prefix("version=").map(str::trim).filter(|name| !name.contains('*'))
}

fn filtered_version(address: &Address) -> Option<&str> {
    address.selection.conditions.iter().find_map(|condition| version_in(condition))
}

/// What `address` asks for. A filter on one version chooses that version, and leaves the earlier
/// ones to be compared with.
pub fn request(address: &Address) -> Request {
    let mut selection = address.selection.clone();
    selection.conditions.retain(|condition| version_in(condition).is_none());
    let version = filtered_version(address).or(address.get("version")).map(String::from);
    Request { app: address.app_label().map(String::from), version, selection }
}

/// The whole document. `no_match` is why the selection has no sessions, if it has none.
pub fn render(view: &View, hangs: &Hangs, no_match: Option<&NoMatch>) -> Result<String> {
    let (asked, chosen) = (request(&view.address).version, &hangs.chosen.name);
    let has_evidence = hangs.versions.contains(chosen);
    // From here on every link and the form name the version, so that nothing else changes it.
    let mut view = view.clone();
    if has_evidence && filtered_version(&view.address).is_none() {
        view.address = view.address.with("version", chosen);
    }
    let view = &view;
    let latest = view.app().map(|app| &app.latest_version);
    let content = html! {
        (filters::bar(view, version_field(view, hangs)))
        (frame::explore_tabs(view))
        @match (no_match, view.address.get("signature")) {
            (Some(why), _) => (notice::no_match(view, why)),
            _ if !has_evidence => (no_evidence(view, hangs)),
            (None, None) => (list::sections(view, &hangs.ranking(MOST_ROWS), hangs)),
            (None, Some(wanted)) => @match hangs.find(wanted)? {
                Some(signature) => (detail::sections(view, &hangs.detail(signature, MOST_ROWS))),
                None => (no_signature(view, chosen, wanted)),
            }
        }
        @if let Some(latest) = latest.filter(|latest| has_evidence && asked.is_none() && *latest != chosen) {
            p.note { "The latest version, " (label(latest)) ", has no call stacks in this selection." }
        }
    };
    Ok(frame::page(view, "Hangs", hangs.chosen.is_synthetic(), content))
}

fn version_field(view: &View, hangs: &Hangs) -> Fields {
    if hangs.versions.is_empty() || filtered_version(&view.address).is_some() {
        return Fields::default();
    }
    let chosen = &hangs.chosen.name;
    let without_evidence = (!hangs.versions.contains(chosen)).then_some(chosen);
    let markup = html! {
        label {
            "Version"
            select name="version" {
                @for version in without_evidence.into_iter().chain(hangs.versions.iter().rev()) {
                    option value=(version) selected[version == chosen] { (label(version)) }
                }
            }
        }
    };
    Fields { names: &["version"], markup }
}

fn no_evidence(view: &View, hangs: &Hangs) -> Markup {
    let mut any_version = view.address.clone();
    any_version.selection.conditions.retain(|condition| version_in(condition).is_none());
    html! {
        section.card.notice {
            @if hangs.versions.is_empty() {
                h1 { "These sessions sent no call stacks" }
                p {
                    "Sessions match, but none of them watched for hangs. Is " code { "hangs()" }
                    " from " code { "loopscope/hangs" } " among their probe's plugins?"
                }
            } @else {
                h1 { "Version " (excerpt(&label(&hangs.chosen.name))) " has no call stacks here" }
                p {
                    "In this selection these versions have: "
                    @for (index, version) in hangs.versions.iter().rev().take(MOST_ROWS).enumerate() {
                        @if index > 0 { ", " }
                        (view.link(&any_version.with("version", version), label(version)))
                    }
                }
            }
        }
    }
}

fn no_signature(view: &View, version: &str, wanted: &str) -> Markup {
    html! {
        section.card.notice {
            h1 { "This function blocked nothing here" }
            p {
                "In this selection, version " (label(version)) " has no signature "
                code { (excerpt(wanted)) } ". Remove a filter, choose another version, or "
                (view.link(&view.address.without(&["signature"]), "see what does block")) "."
            }
        }
    }
}
