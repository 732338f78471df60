//! The filters in force, and the form that changes them.

use super::address::Address;
use super::view::View;
use super::{dimensions, wording};
use crate::model::query::{Condition, parse_signal};
use crate::model::signal::Signal;
use crate::model::text::{NONE, printable};
use crate::render::paths::{VALUES, relative};
use maud::{Markup, html};
use std::collections::BTreeSet;

/// The parameters that narrow the data, and so have a chip.
const WITH_CHIPS: [&str; 9] =
    ["where", "since", "until", "min-sessions", "only", "budget", "latest", "alike", "split"];

/// A page's own fields in the form.
#[derive(Default)]
pub struct Fields {
    /// The parameters that they set.
    pub names: &'static [&'static str],
    pub markup: Markup,
}

/// The form, if there is a server to answer it, and a chip for each filter.
pub fn bar(view: &View, fields: Fields) -> Markup {
    html! { div.selection { (form(view, fields, &[])) (chips(view)) } }
}

/// Likewise for a request that failed. A condition that cannot be read goes back in its box, to be
/// edited, and is no longer in force.
pub fn bar_after_mistake(view: &View, fields: Fields) -> Markup {
    let mut view = view.clone();
    let is_wrong = |text: &mut String| Condition::parse(text, &view.directory.labels).is_err();
    let wrong: Vec<_> = view.address.selection.conditions.extract_if(.., is_wrong).collect();
    html! { div.selection { (form(&view, fields, &wrong)) (chips(&view)) } }
}

/// Carries the parameters of `address` through a form, but for those that it has fields for.
pub fn hidden_fields(address: &Address, except: &[&str]) -> Markup {
    let is_kept = |(name, _): &(&str, String)| *name != "page" && !except.contains(name);
    html! {
        @for (name, value) in address.parameters().into_iter().filter(is_kept) {
            input type="hidden" name=(name) value=(value);
        }
    }
}

/// Where the script finds the values of a dimension in this selection.
pub fn values_href(view: &View) -> String {
    view.address.to(VALUES).href()
}

fn form(view: &View, fields: Fields, wrong: &[String]) -> Markup {
    let (address, selection) = (&view.address, &view.address.selection);
    let (usual, others) = dimensions::choices(&view.directory.labels);
    html! {
        @if view.is_served() {
            form.filters action=(relative(address.path)) aria-label="Selection" {
                (hidden_fields(address, &[&["since", "until"], fields.names].concat()))
                (fields.markup)
                label {
                    "Since"
                    input name="since" value=[&selection.since] list="periods" autocomplete="off"
                        placeholder="7d or 2026-03-01";
                }
                label { "Until" input name="until" value=[&selection.until] placeholder="now"; }
                @for text in wrong.iter().map(Some).chain(wrong.is_empty().then_some(None)) {
                    label.wide {
                        "Filter"
                        input name="where" value=[text] list="conditions" autocomplete="off"
                            spellcheck="false" aria-invalid=[text.map(|_| "true")]
                            placeholder="Search, or write model=UN55*";
                    }
                }
                button.primary { "Apply" }
                datalist #periods {
                    @for age in ["1h", "24h", "7d", "28d"] { option value=(age) {} }
                }
                datalist #conditions data-values=(values_href(view)) {
                    @for name in usual.iter().chain(&others) {
                        option value={ (name) "=" } {}
                    }
                }
            }
        }
    }
}

fn chips(view: &View) -> Markup {
    let mut all = view.address.parameters();
    all.retain(|(name, _)| WITH_CHIPS.contains(name));
    all.sort_by_key(|(name, _)| WITH_CHIPS.iter().position(|own| own == name));
    let text = |name: &str, value: &str| {
        printable(&match name {
            "where" if value.split_once('=').is_some_and(|(_, value)| value.is_empty()) => {
                format!("{value}{NONE}")
            }
            "where" => value.into(),
            "min-sessions" => format!("groups of {value} sessions or more"),
            "only" => format!("compare {}", if value.is_empty() { NONE } else { value }),
            _ => format!("{name} {value}"),
        })
    };
    html! {
        @if !all.is_empty() {
            ul.chips aria-label="Filters" {
                @for (name, value) in &all {
                    li {
                        span { (text(name, value)) }
                        @if view.is_served() {
                            a href=(view.address.without_value(name, value).href())
                                aria-label={ "Remove " (text(name, value)) } { "×" }
                        }
                    }
                }
            }
        }
    }
}

/// The store's signals as the options of a list, with the one that the address names selected.
pub fn signal_options(view: &View, usual: Option<Signal>) -> Markup {
    let chosen = view.address.get("signal").map_or(usual, |name| parse_signal(name).ok());
    let offered: BTreeSet<_> = view.directory.signals.iter().copied().chain(chosen).collect();
    let offered = Vec::from_iter(offered);
    html! {
        @for signals in offered.chunk_by(|a, b| wording::topic(*a) == wording::topic(*b)) {
            optgroup label=(wording::topic(signals[0])) {
                @for signal in signals { option selected[Some(*signal) == chosen] { (signal) } }
            }
        }
    }
}

/// The field that chooses whose distributions are shown.
pub fn signal_field(view: &View) -> Fields {
    let options = signal_options(view, Some(Signal::Lag));
    Fields {
        names: &["signal"],
        markup: html! { label { "Signal" select name="signal" { (options) } } },
    }
}

/// Switches between a log and a linear axis for the heights of histograms.
pub fn scale_switch(view: &View) -> Markup {
    let address = &view.address;
    let choices =
        [("log", address.without(&["scale"])), ("linear", address.with("scale", "linear"))];
    html! {
        @if view.is_served() {
            nav.tabs aria-label="Height scale" {
                @for (name, to) in choices {
                    a href=(to.href())
                        aria-current=[(to.is_linear() == address.is_linear()).then_some("true")] {
                        (name)
                    }
                }
            }
        }
    }
}
