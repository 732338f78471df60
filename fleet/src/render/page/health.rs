//! The page that answers "the app or the device?".

use super::address::Address;
use super::filters;
use super::frame::{Frame, Medium, synthetic_badge};
use crate::answers::health::Health;
use crate::model::text::printable;
use crate::render::health::{Reading, resources, summary};
use maud::{Markup, html};

const TITLE: &str = "The app or the device?";

/// The whole document.
pub fn render(address: &Address, health: &Health) -> String {
    let content = html! {
        (filters::bar(address, Medium::Served))
        section.card id="health" {
            header { h1 { (TITLE) (synthetic_badge(health.synthetic)) } }
            p.verdict { (summary(health)) }
            div.scroll { table {
                thead {
                    tr {
                        @for name in ["Resource", "Utilisation", "Saturation", "Errors"] {
                            th scope="col" { (name) }
                        }
                    }
                }
                tbody {
                    @for resource in resources(health) {
                        tr {
                            th scope="row" { (resource.name) }
                            @for readings in
                                [&resource.utilisation, &resource.saturation, &resource.errors] {
                                    (cell(readings))
                                }
                        }
                    }
                }
            } }
            p.note {
                "A dash means that nothing was measured. Memory needs the plugin in \
                 loopscope/memory."
            }
        }
    };
    Frame {
        title: TITLE,
        path: address.path,
        medium: Medium::Served,
        is_synthetic: health.synthetic,
    }
    .around(content)
}

fn cell(readings: &[Reading]) -> Markup {
    html! {
        td {
            @for reading in readings {
                div { b { (reading.text()) } " " span { (printable(&reading.name)) } }
            }
            @if readings.is_empty() { "–" }
        }
    }
}
