//! The filters in force, and the form that changes them.

use super::address::Address;
use super::frame::{Frame, Medium};
use super::notice;
use crate::answers::insights::OTHER_SIGNALS;
use crate::model::query::parse_signal;
use crate::model::signal::Signal;
use crate::model::text::{NONE, printable};
use crate::render::paths::{INSIGHTS, RESOURCES};
use maud::{Markup, html};
use std::collections::BTreeSet;

/// The form, if there is a server to answer it, and a chip for each filter.
pub fn bar(address: &Address, medium: Medium) -> Markup {
    let chips = chips(address);
    html! {
        @if medium == Medium::Served { (form(address)) }
        @if !chips.is_empty() {
            ul.chips aria-label="Filters" {
                @for (text, without) in chips {
                    li {
                        span { (text) }
                        @if medium == Medium::Served {
                            a href=(without.href()) aria-label={ "Remove " (text) } { "×" }
                        }
                    }
                }
            }
        }
    }
}

/// The page for a wrong request. It keeps the filters in view, so that one can be removed.
pub fn mistake(address: &Address, message: &str) -> String {
    let path = address.path;
    let content = html! { (bar(address, Medium::Served)) (notice::mistake(message, path)) };
    Frame { title: "Wrong request", path, medium: Medium::Served, is_synthetic: false }
        .around(content)
}

/// Switches between a log and a linear axis for the heights of histograms.
pub fn scale_switch(address: &Address) -> Markup {
    html! {
        nav.tabs aria-label="Height scale" {
            @for (name, is_linear) in [("log", false), ("linear", true)] {
                a href=(address.with(|next| next.is_linear = is_linear).href())
                    aria-current=[(is_linear == address.is_linear).then_some("true")] { (name) }
            }
        }
    }
}

/// Each filter's text, with the address that lacks it.
fn chips(address: &Address) -> Vec<(String, Address)> {
    let request = &address.request;
    let mut chips = Vec::new();
    let mut add = |text: String, remove: &dyn Fn(&mut Address)| {
        chips.push((printable(&text), address.with(remove)))
    };
    for (index, condition) in request.selection.conditions.iter().enumerate() {
        let is_missing =
            condition.split_once('=').is_some_and(|(_, value)| value.trim().is_empty());
        let text = format!("{condition}{}", if is_missing { NONE } else { "" });
        add(text, &|next| _ = next.request.selection.conditions.remove(index));
    }
    if let Some(since) = &request.selection.since {
        add(format!("since {since}"), &|next| next.request.selection.since = None);
    }
    if let Some(until) = &request.selection.until {
        add(format!("until {until}"), &|next| next.request.selection.until = None);
    }
    if request.min_sessions > 0 {
        add(format!("groups of {} sessions or more", request.min_sessions), &|next| {
            next.request.min_sessions = 0
        });
    }
    for (index, value) in address.only.iter().enumerate() {
        add(format!("only {}", if value.is_empty() { NONE } else { value }), &|next| {
            _ = next.only.remove(index)
        });
    }
    // The conditions of a side define the page of sides, which names them itself.
    for (index, (name, value)) in
        address.own.iter().enumerate().filter(|_| address.path == INSIGHTS)
    {
        add(format!("{name} {value}"), &|next| _ = next.own.remove(index));
    }
    chips
}

fn form(address: &Address) -> Markup {
    let selection = &address.request.selection;
    let usual = if address.path == INSIGHTS { "" } else { "lag" };
    let chosen = address.request.signal.as_deref().unwrap_or(usual).trim();
    let signal = parse_signal(chosen).ok();
    let chosen = signal.as_ref().map_or(chosen.to_lowercase(), Signal::to_string);
    let signals: BTreeSet<_> = address.signals.iter().chain(&signal).collect();
    let others = OTHER_SIGNALS.into_iter().filter(|_| address.path == INSIGHTS);
    let offered = signals.into_iter().map(Signal::name).chain(others);
    let kept = address
        .parameters()
        .into_iter()
        .filter(|(name, _)| !["signal", "since", "until", "latest"].contains(name));
    html! {
        form.filters action=(address.path) {
            @for (name, value) in kept { input type="hidden" name=(name) value=(value); }
            @if address.path != RESOURCES {
                label {
                    "Signal"
                    select name="signal" {
                        @if address.path == INSIGHTS { option value="" { "the usual" } }
                        @for name in offered {
                            option selected[name == chosen] { (name) }
                        }
                    }
                }
            }
            label {
                "Since" input name="since" value=[&selection.since] placeholder="7d or 2026-03-01";
            }
            label { "Until" input name="until" value=[&selection.until] placeholder="now"; }
            label.wide { "Where" input name="where" placeholder="model=UN55*"; }
            @if address.path == INSIGHTS {
                label.wide { "Budget" input name="budget" placeholder="p90 on home under 100 ms"; }
                label {
                    "Latest version"
                    input name="latest" value=[address.values("latest").pop()]
                        placeholder="automatic";
                }
            }
            button { "Apply" }
        }
    }
}
