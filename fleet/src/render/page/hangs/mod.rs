//! Explore's hangs: what blocks the main thread in one version, or one function in detail.

mod detail;
mod list;

use super::address::Address;
use super::filters::{self, Fields};
use super::view::View;
use super::{frame, notice};
use crate::answers::hangs::Request;
use crate::answers::hangs::digest::Digest;
use crate::answers::hangs::logs::Detail;
use crate::model::text::{excerpt, label};
use maud::{Markup, html};

const MOST_VERSIONS: usize = 20;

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

/// The whole document. `detail` is of the signature that the address names, if there is one such.
pub fn render(view: &View, digest: &Digest, detail: Option<&Detail>) -> String {
    let (is_asked, chosen) = (request(&view.address).version.is_some(), &digest.ranking.version);
    let has_evidence = digest.has_evidence();
    // From here on every link and the form name the version, so that nothing else changes it.
    let mut view = view.clone();
    if has_evidence && filtered_version(&view.address).is_none() {
        view.address = view.address.with("version", chosen);
    }
    let view = &view;
    let latest = view.app().map(|app| &app.latest_version);
    let passed_over = latest.filter(|latest| has_evidence && !is_asked && *latest != chosen);
    let content = html! {
        (filters::bar(view, version_field(view, digest)))
        (frame::explore_tabs(view))
        @if let Some(latest) = passed_over {
            p.card.warning { "The latest version, " (label(latest)) ", has no call stacks here." }
        }
        @match (&digest.no_match, view.address.get("signature"), detail) {
            (Some(why), ..) => (notice::no_match(view, why)),
            _ if !has_evidence => (no_evidence(view, digest)),
            (_, _, Some(detail)) => (detail::sections(view, detail)),
            (_, Some(wanted), _) => (no_signature(view, chosen, wanted)),
            _ => (list::sections(view, &digest.ranking, &digest.tree)),
        }
    };
    frame::page(view, "Hangs", digest.ranking.synthetic, content)
}

fn version_field(view: &View, digest: &Digest) -> Fields {
    if digest.versions.is_empty() || filtered_version(&view.address).is_some() {
        return Fields::default();
    }
    let chosen = &digest.ranking.version;
    let without_evidence = (!digest.has_evidence()).then_some(chosen);
    let markup = html! {
        label {
            "Version"
            select name="version" {
                @for version in without_evidence.into_iter().chain(digest.versions.iter().rev()) {
                    option value=(version) selected[version == chosen] { (label(version)) }
                }
            }
        }
    };
    Fields { names: &["version"], markup }
}

fn no_evidence(view: &View, digest: &Digest) -> Markup {
    let newest = digest.versions.iter().rev().take(MOST_VERSIONS);
    let mut any_version = view.address.clone();
    any_version.selection.conditions.retain(|condition| version_in(condition).is_none());
    html! {
        section.card.notice {
            @if digest.versions.is_empty() {
                h1 { "These sessions sent no call stacks" }
                p {
                    "Sessions match, but none of them watched for hangs. Is " code { "hangs()" }
                    " from " code { "loopscope/hangs" } " among their probe's plugins?"
                }
            } @else {
                h1 {
                    "Version " (excerpt(&label(&digest.ranking.version))) " has no call stacks here"
                }
                p {
                    "In this selection these versions have: "
                    @for (index, version) in newest.enumerate() {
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
