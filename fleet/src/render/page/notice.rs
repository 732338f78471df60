//! What a page says in place of data.

use super::frame::{Frame, Medium};
use crate::model::text::printable;
use maud::{Markup, html};

/// The page at `path` that says how to send the first summary to the collector at `origin`, such as
/// `http://127.0.0.1:8787`.
pub fn empty_store(path: &str, origin: &str) -> String {
    let snippet = format!(
        "import {{ start, httpSink }} from 'loopscope';\n\nstart({{\n  app: {{ name: 'tv-app', \
         version: '1.0.0' }},\n  \
         sink: httpSink('{origin}/v1/summaries'),\n  \
         flushIntervalMs: 10000, // while you try it; the default is 5 minutes\n}});"
    );
    let content = html! {
        section.card.notice {
            h1 { "No summaries yet" }
            p {
                "Start the probe in your app, and reload this page after its first window has \
                 closed."
            }
            pre { code { (snippet) } }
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
            pre { code {
                "loopscope simulate --store synthetic.db\n"
                "loopscope serve --store synthetic.db --listen 127.0.0.1:8788"
            } }
        }
    };
    Frame { title: "No summaries yet", path, medium: Medium::Served, is_synthetic: false }
        .around(content)
}

/// The store has data, but none that passes the filters.
pub fn no_match(signal: &str) -> Markup {
    html! {
        section.card.notice {
            h1 { "No " (signal) " samples match" }
            p { "Remove a filter, widen the time, or choose another signal." }
        }
    }
}

/// The request is wrong. `path` is the page without parameters.
pub fn mistake(message: &str, path: &str) -> Markup {
    html! {
        section.card.notice.mistake role="alert" {
            h1 { "This view cannot be shown" }
            p { (printable(message)) }
            p { a href=(path) { "Start again without filters" } }
        }
    }
}
