//! One session: its set, and what happened to it over time.

use super::{charts, tables};
use crate::answers::sessions::Outline;
use crate::answers::sessions::detail::Session;
use crate::model::query::{Condition, Dimension};
use crate::model::record::is_synthetic;
use crate::model::signal::Signal;
use crate::model::text::{count, excerpt, label};
use crate::render::page::parts::{card, explained, notes, synthetic_badge, tile};
use crate::render::page::rating::vitals;
use crate::render::page::view::View;
use crate::render::page::wording::{UNKNOWN, amount, date_and_time, length, plural};
use crate::render::page::{frame, glossary};
use crate::render::paths::{DISTRIBUTIONS, SESSIONS};
use crate::stats::table::Measure;
use maud::{Markup, html};

/// The labels that say most about a set, which are listed first.
const FIRST_LABELS: [&str; 8] =
    ["app", "version", "brand", "model", "platform", "firmware", "chipset", "browser"];

fn back(view: &View) -> Markup {
    let link = view.link(&view.address.to(SESSIONS), "← All sessions");
    html! { nav.actions aria-label="This session" { (link) } }
}

/// The whole document. `session` is `None` if nothing has come from the one with this `id`.
pub fn render(view: &View, id: &str, session: Option<&Session>) -> String {
    let title = format!("Session {}", excerpt(id));
    let Some(session) = session else { return frame::page(view, &title, false, awaited(view, id)) };
    let (outline, mut view) = (&session.outline, view.clone());
    // A link to a session need not say which app it is of.
    if view.address.app.is_some() {
        view.address.app = Some(label(outline.label("app")));
    }
    let (view, is_made_up) = (&view, is_synthetic(&outline.labels));
    let content = html! {
        div.title {
            (back(view))
            h1 { "Session " code { (excerpt(id)) } (synthetic_badge(is_made_up)) }
            p {
                (tables::set_name(outline)) ", version " (label(outline.label("version"))) ", "
                (date_and_time(outline.first_ms)) " to " (date_and_time(outline.last_ms)) " UTC "
                (tables::remarks(outline))
            }
        }
        (headline(session))
        (notes(losses(outline)))
        div.pair { (charts::waits(session)) (charts::memory(session)) }
        (tables::stalls(view, session))
        div.pair { (tables::contexts(session)) (tables::signals(session)) }
        (tables::windows(session))
        (labels(view, outline))
    };
    frame::page(view, &title, is_made_up, content)
}

fn awaited(view: &View, id: &str) -> Markup {
    html! {
        div.title { (back(view)) }
        section.card.notice {
            h1 { "Nothing from this session yet" }
            p {
                "No summary of " code { (excerpt(id)) } " is in the store. A set sends its first \
                 after 15 to 30 seconds, so reload in a moment."
            }
            p { code { "loopscope tail" } " shows what arrives, and why anything is refused." }
        }
    }
}

fn headline(session: &Session) -> Markup {
    let outline = &session.outline;
    let rated = vitals().into_iter().filter_map(|vital| {
        let Measure::Latency(signal) = vital.measure else { return None };
        let value = vital.figure.of(&session.signals.get(&signal)?.histogram);
        let meaning =
            if signal == Signal::Launch { "until the app was ready" } else { vital.meaning };
        let detail = html! { (vital.rating(value)) " " (meaning) };
        Some(tile(explained(vital.name, vital.term), &amount(vital.figure.unit(), value), detail))
    });
    let errors = outline.errors.map_or(UNKNOWN.into(), count);
    html! {
        dl.tiles {
            (tile(
                "Measured for",
                &length(outline.measured_ms as f64),
                plural(outline.windows, "window"),
            ))
            @for tile in rated { (tile) }
            (tile(explained("Errors", glossary::ERRORS), &errors, "uncaught"))
        }
        p.note {
            "The whole session, whatever the filters. How it is rated" (glossary::RATINGS.help())
        }
    }
}

/// What did not arrive, or was not measured.
fn losses(outline: &Outline) -> impl Iterator<Item = String> {
    let missing = (outline.last_seq as u64 + 1).saturating_sub(outline.windows);
    let losses = outline.losses;
    let notes = [
        (missing > 0).then(|| format!("Windows that have not arrived: {}.", count(missing))),
        (losses.gap > 0).then(|| {
            let silent = length(losses.gap_ms as f64);
            format!("Not in these figures: {}, of {silent} in all.", plural(losses.gap, "silence"))
        }),
        (losses.summaries > 0).then(|| {
            format!("Summaries that the set could not keep: {}.", count(losses.summaries))
        }),
    ];
    notes.into_iter().flatten()
}

fn labels(view: &View, outline: &Outline) -> Markup {
    let mut labels = Vec::from_iter(&outline.labels);
    labels.sort_by_key(|(name, _)| {
        FIRST_LABELS.iter().position(|own| own == name).unwrap_or(usize::MAX)
    });
    let content = html! {
        dl.facts.columns {
            @for (name, value) in labels {
                @let is_it = Condition::equals(Dimension::named(name), value);
                dt { (label(name)) }
                dd {
                    @if FIRST_LABELS.contains(&name.as_str()) {
                        (view.link(&view.address.to(DISTRIBUTIONS).narrowed([is_it]), label(value)))
                    } @else { (label(value)) }
                }
            }
        }
        p.note { "A link opens Explore on all sessions with that label." }
    };
    card("labels", "The set and the app", content)
}
