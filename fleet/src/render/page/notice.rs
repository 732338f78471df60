//! What a page says in place of data.

use super::filters::{self, Fields};
use super::frame;
use super::view::View;
use crate::answers::arrival::Arrival;
use crate::answers::no_match::NoMatch;
use crate::model::query::Condition;
use crate::model::text::{excerpt, label, printable};
use crate::render::arrivals;
use crate::render::paths::{DISTRIBUTIONS, SIDES};
use maud::{Markup, html};

/// The page that says how to send the first summary to the collector at `origin`, such as
/// `http://127.0.0.1:8787`. `refused` are the posts that it turned away.
pub fn empty_store(view: &View, origin: &str, refused: &[Arrival]) -> String {
    let content = html! {
        (refusals(refused))
        section.card.notice {
            h1 { "No summaries yet" }
            p {
                "Start the probe in your app, and reload this page after its first window has \
                 closed. " code { "loopscope tail" } " shows each summary as it arrives."
            }
            pre tabindex="0" { code {
                "import { start, httpSink } from 'loopscope';\n\nstart({\n"
                "  app: { name: 'tv-app', version: '1.0.0' },\n"
                "  sink: httpSink('" span #collector { (origin) "/v1/summaries" } "'),\n"
                "  flushIntervalMs: 10000, // while you try it; the default is 5 minutes\n});"
            } }
            p {
                "A TV cannot reach a loopback address. For one, run "
                code { "loopscope serve --listen 0.0.0.0:8787" }
                " with " code { "LOOPSCOPE_TOKEN" } " set, "
                "and give the sink this machine's address."
            }
            h2 { "Or look around first" }
            p {
                "This makes a synthetic fleet in a store of its own, and shows it on another port."
            }
            pre tabindex="0" { code {
                "loopscope simulate --store synthetic.db\n"
                "loopscope serve --store synthetic.db --listen 127.0.0.1:8788"
            } }
        }
    };
    frame::page(view, "No summaries yet", false, content)
}

/// The posts that the collector turned away, if there are any.
pub(super) fn refusals(refused: &[Arrival]) -> Markup {
    html! {
        @if !refused.is_empty() {
            section.card.warning #refusals {
                p { b { "This collector refused some summaries" } }
                ul.notes { @for arrival in refused { li { (arrivals::refusal(arrival)) } } }
            }
        }
    }
}

/// The page for a wrong request. It keeps what was typed in view, so that it can be mended.
pub fn mistake(view: &View, message: &str) -> String {
    let has_signal = [DISTRIBUTIONS, SIDES].contains(&view.address.path);
    let fields = if has_signal { filters::signal_field(view) } else { Fields::default() };
    let mut afresh =
        view.address.to(view.address.path).without(&["signal", "budget", "latest", "alike"]);
    afresh.selection = Default::default();
    let content = html! {
        (filters::bar_after_mistake(view, fields))
        section.card.notice.mistake {
            h1 { "This view cannot be shown" }
            p role="alert" { (printable(message)) }
            p { "Mend it above, or " a href=(afresh.href()) { "start again without filters" } "." }
        }
    };
    frame::page(view, "Wrong request", false, content)
}

/// The page for a request that the server could not answer.
pub fn failure(view: &View, message: &str) -> String {
    let content = html! {
        (filters::bar(view, Fields::default()))
        section.card.notice.mistake {
            h1 { "The data could not be read" }
            p role="alert" { "The server says: " (printable(message)) "." }
            p { "Reload the page in a moment. If it stays, the collector's log has the details." }
        }
    };
    frame::page(view, "Not available", false, content)
}

/// The page for a reader who gave no token or a wrong one.
pub fn needs_token(was_offered: bool) -> String {
    let title = if was_offered { "That token is wrong" } else { "This dashboard needs its token" };
    frame::alone(
        title,
        html! {
            section.card.notice {
                h1 { (title) }
                p {
                    "Reload this page. When the browser asks, give the token as the "
                    b { "password" }
                    ". The user name can be anything."
                }
                p {
                    "The token is the value of " code { "LOOPSCOPE_TOKEN" } " where "
                    code { "loopscope serve" }
                    " runs: ask whoever started it. A program sends it as "
                    code { "Authorization: Bearer TOKEN" } "."
                }
            }
        },
    )
}

/// The page for a reader who is not on the machine of a server that has no token.
pub fn closed() -> String {
    let title = "Reading over the network needs a token";
    frame::alone(
        title,
        html! {
            section.card.notice {
                h1 { (title) }
                p {
                    "Without one, only this server's own machine may read, and not through a \
                     proxy. Start " code { "loopscope serve" } " with " code { "LOOPSCOPE_TOKEN" }
                    " set to a long secret, and give that as the password here."
                }
            }
        },
    )
}

/// The page for a path that does not exist. `home` is the link to the first page.
pub fn not_found(home: &str) -> String {
    let title = "There is no such page";
    let link = html! { p { a href=(home) { "Go to the Overview" } } };
    frame::alone(title, html! { section.card.notice { h1 { (title) } (link) } })
}

/// Says which part of the selection leaves nothing, with a way out.
pub(super) fn no_match(view: &View, why: &NoMatch) -> Markup {
    let mut all_time = view.address.clone();
    (all_time.selection.since, all_time.selection.until) = (None, None);
    html! {
        section.card.notice #no-match {
            h1 { "No sessions match" }
            @match why {
                NoMatch::Condition(condition, values) => (other_values(view, condition, values)),
                NoMatch::Period([first, last]) => {
                    p {
                        "There is none in this period. The rest of the selection has data from "
                        (first) " to " (last) "."
                    }
                    @if view.is_served() { p { (view.link(&all_time, "Show all of that time")) } }
                }
                NoMatch::Combination => p {
                    "Each filter matches some sessions of this app, but none passes them all. \
                     Remove one."
                }
            }
        }
    }
}

fn other_values(view: &View, condition: &Condition, values: &[String]) -> Markup {
    let is_other = |text: &String| {
        let parsed = Condition::parse(text, &view.directory.labels);
        parsed.is_ok_and(|other| other.to_string() != condition.to_string())
    };
    let mut rest = view.address.clone();
    rest.selection.conditions.retain(is_other);
    let instead = |value| rest.narrowed([Condition::equals(condition.dimension.clone(), value)]);
    html! {
        p {
            "Nothing in the store passes the filter " code { (excerpt(&condition.to_string())) } "."
        }
        @if !values.is_empty() {
            p {
                "The nearest values that it has: "
                @for (index, value) in values.iter().enumerate() {
                    @if index > 0 { ", " }
                    (view.link(&instead(value), label(value)))
                }
            }
        }
    }
}

/// Sessions match, but they have no samples of `signal`.
pub(super) fn no_samples(signal: &str) -> Markup {
    html! {
        section.card.notice {
            h1 { "No " (signal) " samples match" }
            p {
                "The sessions that are selected did not measure it. Choose another signal, or \
                 remove a filter."
                @if signal == "launch" {
                    " A launch belongs to no screen or other context, and is measured only if the \
                     app calls probe.markLaunched()."
                }
            }
        }
    }
}

/// Stands in for problems that are still being sought. The script asks for the page again, says
/// that it will wait, and puts what comes in the place of the section around this.
pub(super) fn pending(view: &View) -> Markup {
    let waiting = view.address.with("wait", "true").href();
    html! {
        p role="status" data-pending=(waiting) {
            "On a store of this size that takes a little while. There is no need to reload."
        }
        noscript { meta http-equiv="refresh" content={ "0; url=" (waiting) }; }
    }
}
