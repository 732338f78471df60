//! The pieces that pages are built from.

use super::glossary::Term;
use super::view::View;
use crate::model::text::excerpt;
use crate::render::paths::SESSIONS;
use maud::{Markup, Render, html};

/// Goes beside whatever shows made-up data, so that a cropped screenshot still says so.
pub fn synthetic_badge(is_synthetic: bool) -> Markup {
    html! { @if is_synthetic { " " span.synthetic { "synthetic" } } }
}

/// A section with a heading.
pub fn card(id: &str, heading: impl Render, content: Markup) -> Markup {
    card_with(id, heading, html! {}, content)
}

/// Likewise, with something opposite the heading.
pub fn card_with(id: &str, heading: impl Render, opposite: Markup, content: Markup) -> Markup {
    html! { section.card id=(id) { header { h2 { (heading) } (opposite) } (content) } }
}

/// `text`, and the button that explains it.
pub fn explained(text: &str, term: Term) -> Markup {
    html! { (text) (term.help()) }
}

/// The head of a column of numbers.
pub fn number_column(text: &str, term: Option<Term>) -> Markup {
    html! { th.number scope="col" { (text) @if let Some(term) = term { (term.help()) } } }
}

/// The head of a column of words.
pub fn text_column(text: impl Render) -> Markup {
    html! { th scope="col" { (text) } }
}

/// A table that scrolls sideways, by keyboard too, where it does not fit.
pub fn table(name: &str, columns: &[Markup], rows: Markup) -> Markup {
    html! {
        div.scroll tabindex="0" role="region" aria-label=(name) {
            table { thead { tr { @for column in columns { (column) } } } tbody { (rows) } }
        }
    }
}

/// One figure in a `dl.tiles`.
pub fn tile(name: impl Render, value: &str, detail: impl Render) -> Markup {
    html! { div { dt { (name) } dd { b { (value) } small { (detail) } } } }
}

/// What a reader must know beside the figures.
pub fn notes(all: impl IntoIterator<Item = String>) -> Markup {
    let all: Vec<_> = all.into_iter().collect();
    html! { @if !all.is_empty() { ul.notes { @for note in all { li { (note) } } } } }
}

/// Links to the pages before and after the one with this `number`, at the part with the id
/// `anchor`.
pub fn pager(view: &View, number: usize, has_more: bool, anchor: &str) -> Markup {
    let href = |number: usize| format!("{}#{anchor}", view.address.with("page", number).href());
    html! {
        @if view.is_served() && (number > 1 || has_more) {
            nav.pager aria-label="Pages of the list" {
                @if number > 1 { a.button rel="prev" href=(href(number - 1)) { "Previous" } }
                span { "Page " (number) }
                @if has_more { a.button rel="next" href=(href(number + 1)) { "Next" } }
            }
        }
    }
}

/// One row of a `dl.bars`: a name, a bar, and its value in words.
pub fn bar_row(name: &str, bar: Markup, value: &str) -> Markup {
    html! { div { dt { (name) } dd { (bar) b { (value) } } } }
}

/// The link to a session, by its id.
pub fn session_link(view: &View, id: &str) -> Markup {
    view.link(&view.address.to(SESSIONS).with("id", id), html! { code { (excerpt(id)) } })
}
