//! What surrounds every page: the head, the navigation, the style and the script.

use super::address::Address;
use super::glossary;
use super::view::View;
use super::wording::date_and_time;
use crate::model::text::label;
use crate::render::paths::{self, DISTRIBUTIONS, HANGS, OVERVIEW, PROBLEM, RESOURCES, SESSIONS};
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The style of every page.
pub const STYLE: &str = concat!(
    include_str!("assets/base.css"),
    include_str!("assets/controls.css"),
    include_str!("assets/figures.css"),
    include_str!("assets/places.css"),
);
/// The script of every served page.
pub const SCRIPT: &str = include_str!("assets/dashboard.js");
/// The Content-Security-Policy of a served page: should a label ever get through as markup, it can
/// do nothing.
pub const SERVED_POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; \
    connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const FILE_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; \
    form-action 'none'; base-uri 'none'";

const PLACES: [(&str, &str); 3] =
    [("Overview", OVERVIEW), ("Explore", DISTRIBUTIONS), ("Sessions", SESSIONS)];
const EXPLORE_VIEWS: [(&str, &str); 3] =
    [("Distributions", DISTRIBUTIONS), ("Hangs", HANGS), ("App or device?", RESOURCES)];
/// The menu has the largest apps. A filter can name any other.
const MOST_APPS: usize = 50;

/// The one of [`PLACES`] that the page at `path` belongs to.
fn place_of(path: &str) -> &'static str {
    match path {
        OVERVIEW | PROBLEM => OVERVIEW,
        SESSIONS => SESSIONS,
        _ => DISTRIBUTIONS,
    }
}

/// The whole document of `view`.
pub(super) fn page(view: &View, title: &str, is_synthetic: bool, content: Markup) -> String {
    let mut title = format!("{title}{}", if is_synthetic { " (synthetic)" } else { "" });
    let has_apps = !view.directory.apps.is_empty();
    if has_apps {
        title = format!("{title} · {}", view.app_name());
    }
    let bar = html! {
        @if view.is_served() {
            nav.places aria-label="Places" {
                @for (name, path) in PLACES {
                    a href=(view.address.to(path).href())
                        aria-current=[(path == place_of(view.address.path)).then_some("page")] {
                        (name)
                    }
                }
            }
        }
        @if has_apps { (app_menu(view)) }
        @if is_synthetic { span.synthetic { "Includes synthetic data" } }
    };
    document(&title, view.is_served(), bar, content)
}

/// A document that needs nothing else from the server, for a reader who may not be let in.
pub(super) fn alone(title: &str, content: Markup) -> String {
    document(title, false, html! {}, content)
}

fn document(title: &str, is_served: bool, bar: Markup, content: Markup) -> String {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Loopscope" }
                // Keeps the browser from asking for an icon.
                link rel="icon" href="data:,";
                @if is_served {
                    link rel="stylesheet" href=(paths::relative(paths::STYLE));
                    script type="module" src=(paths::relative(paths::SCRIPT)) {}
                } @else {
                    meta http-equiv="Content-Security-Policy" content=(FILE_POLICY);
                    style { (PreEscaped(STYLE)) }
                }
            }
            body {
                header.top {
                    @if is_served { a.skip href="#main" { "Skip to the content" } }
                    span.brand { "Loopscope" }
                    (bar)
                }
                main #main { (content) (glossary::explanations(&content)) }
            }
        }
    };
    document.into_string() + "\n"
}

/// The app's name, and the other apps if there are any.
fn app_menu(view: &View) -> Markup {
    let apps = &view.directory.apps;
    let path = if view.address.path == PROBLEM { OVERVIEW } else { view.address.path };
    let of_app = |name: &str| {
        let mut next: Address = view.address.to(path);
        next.app = Some(if name.is_empty() { label(name) } else { name.into() });
        next.href()
    };
    let has_choice = view.is_served() && (apps.len() > 1 || view.app().is_none());
    html! {
        @if has_choice {
            details.menu.app {
                summary { span.unseen { "App: " } (view.app_name()) }
                div {
                    @for app in apps.iter().take(MOST_APPS) {
                        a href=(of_app(&app.name)) { (label(&app.name)) }
                    }
                    @if apps.len() > MOST_APPS { small { "For another, filter by app=NAME." } }
                }
            }
        } @else {
            span.app { (view.app_name()) }
        }
    }
}

/// The tabs of Explore.
pub(super) fn explore_tabs(view: &View) -> Markup {
    html! {
        @if view.is_served() {
            nav.views aria-label="Views of the selection" {
                @for (name, path) in EXPLORE_VIEWS {
                    a href=(view.address.to(path).href())
                        aria-current=[(path == view.address.path).then_some("page")] { (name) }
                }
            }
        }
    }
}

/// `document`, with the time at which its data was read at the end of its top bar.
pub fn with_time(document: &str, time_ms: i64) -> String {
    let moment = crate::model::time::moment(time_ms);
    let time = html! {
        small.as-of { "As of " time datetime=(moment) { (date_and_time(time_ms)) " UTC" } }
    };
    document.replacen("</header>", &(time.into_string() + "</header>"), 1)
}
