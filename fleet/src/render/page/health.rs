//! The view of Explore that answers "the app or the device?".

use super::filters::{self, Fields};
use super::glossary::{self, Term};
use super::parts::{card, explained, synthetic_badge};
use super::view::View;
use super::wording::UNKNOWN;
use super::{frame, notice};
use crate::answers::health::Health;
use crate::answers::no_match::NoMatch;
use crate::model::text::printable;
use crate::render::health::{Reading, Resource, resources, summary};
use maud::{Markup, html};

const TITLE: &str = "The app or the device?";
/// A word in the name of a reading, and what explains that reading.
const TERMS: [(&str, Term); 9] = [
    ("busy", glossary::BUSY),
    ("hang", glossary::FREEZES),
    ("p90", glossary::PERCENTILES),
    ("uncaught", glossary::ERRORS),
    ("cpu", glossary::PROCESSOR),
    ("frames over", glossary::LATE),
    ("floor", glossary::FLOOR),
    ("heap", glossary::FLOOR),
    ("unclean", glossary::CRASHES),
];

/// The whole document. `no_match` is why the selection has no sessions, if it has none.
pub fn render(view: &View, health: &Health, no_match: Option<&NoMatch>) -> String {
    let content = html! {
        (filters::bar(view, Fields::default()))
        (frame::explore_tabs(view))
        @if let Some(why) = no_match {
            (notice::no_match(view, why))
        } @else {
            div.title {
                h1 { (TITLE) (synthetic_badge(health.synthetic)) }
                p.sentence { (summary(health)) }
            }
            div.pair #health { @for resource in resources(health) { (section(&resource)) } }
            p.note {
                "The selection is compared with the app's other sets, so filter by one model, \
                 screen or version. A dash means that nothing was measured. "
                (explained("About the three columns", glossary::RESOURCES))
            }
        }
    };
    frame::page(view, TITLE, health.synthetic, content)
}

fn section(resource: &Resource) -> Markup {
    let Resource { name, utilisation, saturation, errors } = resource;
    let columns = [("In use", utilisation), ("Waiting", saturation), ("Failing", errors)];
    let content = html! {
        dl.readings {
            @for (heading, all) in columns {
                div {
                    dt { (heading) }
                    @for each in all { dd { (reading(each)) } }
                    @if all.is_empty() { dd { b { (UNKNOWN) } } }
                }
            }
        }
    };
    card(&name.to_lowercase().replace(' ', "-"), name, content)
}

fn reading(reading: &Reading) -> Markup {
    let term = TERMS.iter().find(|(word, _)| reading.name.contains(word));
    html! {
        b { (reading.text()) } " "
        small { (printable(&reading.name)) @if let Some((_, term)) = term { (term.help()) } }
    }
}
