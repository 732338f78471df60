//! What surrounds every page: the head, the navigation and the style.

use crate::render::paths::{DISTRIBUTIONS, HANGS, INSIGHTS, RESOURCES};
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The style of every page.
pub const STYLE: &str = concat!(
    include_str!("frame.css"),
    include_str!("views.css"),
    include_str!("insights.css"),
    include_str!("hangs.css")
);
/// Where the server offers [`STYLE`].
pub const STYLE_PATH: &str = "/style.css";
/// The Content-Security-Policy of a served page: should a label ever get through as markup, it can
/// do nothing.
pub const SERVED_POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; form-action \
    'self'; base-uri 'none'; frame-ancestors 'none'";
const FILE_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; \
    form-action 'none'; base-uri 'none'";
/// The dashboard's pages: their names and paths.
const NAVIGATION: [(&str, &str); 4] = [
    ("Insights", INSIGHTS),
    ("Distributions", DISTRIBUTIONS),
    ("App or device?", RESOURCES),
    ("Hangs", HANGS),
];

/// How a page reaches its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// From `serve`, with links and forms.
    Served,
    /// As one file, which has no server to link to.
    File,
}

/// A page, apart from its content.
pub struct Frame<'a> {
    /// For the browser's tab.
    pub title: &'a str,
    /// Marks the page's entry in the navigation.
    pub path: &'a str,
    /// How it reaches its reader.
    pub medium: Medium,
    /// Whether any of its data is made up.
    pub is_synthetic: bool,
}

impl Frame<'_> {
    /// The whole document.
    pub fn around(&self, content: Markup) -> String {
        let document = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) @if self.is_synthetic { " (synthetic)" } " · Loopscope" }
                    // Keeps the browser from asking for an icon.
                    link rel="icon" href="data:,";
                    @match self.medium {
                        Medium::Served => { link rel="stylesheet" href=(STYLE_PATH); }
                        Medium::File => {
                            meta http-equiv="Content-Security-Policy" content=(FILE_POLICY);
                            style { (PreEscaped(STYLE)) }
                        }
                    }
                }
                body {
                    header.top {
                        span.brand { "Loopscope" }
                        @if self.medium == Medium::Served {
                            nav aria-label="Pages" {
                                @for (name, path) in NAVIGATION {
                                    a href=(path)
                                        aria-current=[(path == self.path).then_some("page")] {
                                            (name)
                                        }
                                }
                            }
                        }
                        @if self.is_synthetic { span.synthetic { "Includes synthetic data" } }
                    }
                    main { (content) }
                }
            }
        };
        document.into_string() + "\n"
    }
}

/// A served `document`, with the time at which its data was read at the end of its top bar.
pub fn with_time(document: &str, time_ms: i64) -> String {
    let moment = crate::model::time::moment(time_ms);
    let text = moment.replace('T', " ").replace('Z', " UTC");
    let time = html! { small.as-of { "As of " time datetime=(moment) { (text) } } };
    document.replacen("</header>", &(time.into_string() + "</header>"), 1)
}

/// Goes beside whatever shows made-up data, so that a cropped screenshot still says so.
pub fn synthetic_badge(is_synthetic: bool) -> Markup {
    html! { @if is_synthetic { " " span.synthetic { "synthetic" } } }
}

/// `content` as a link, or as it is where there is nowhere to go.
pub fn link(href: Option<String>, content: Markup) -> Markup {
    html! { @match href { Some(href) => { a href=(href) { (content) } } None => { (content) } } }
}
