//! The page of one problem: from the finding to the line of code.

mod comparison;
mod course;
mod facts;
mod finding;
mod functions;

pub(super) use finding::{change, figure_name, kind_pill};

use super::filters::{self, Fields};
use super::parts::{card, number_column, synthetic_badge, table, text_column};
use super::view::View;
use super::{frame, notice};
use crate::answers::insights::{Insight, Insights};
use crate::answers::problem::{Background, Stacks};
use crate::render::insights as words;
use crate::render::paths::OVERVIEW;
use maud::{Markup, html};

/// One problem, with one of its symptoms in front.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    /// The main one first.
    pub symptoms: &'a [Insight],
    /// The one in front.
    pub shown: &'a Insight,
}

/// The problems of the app that `view` is of.
pub(super) fn of_app<'a>(
    view: &'a View,
    insights: &'a Insights,
) -> impl Iterator<Item = &'a [Insight]> {
    let app = view.address.app_label();
    insights.problems().filter(move |symptoms| app.is_none_or(|app| symptoms[0].app == app))
}

impl<'a> Problem<'a> {
    /// The problem or the symptom with this id. A link that was posted earlier may have the id of
    /// a wider or a narrower population.
    pub fn find(insights: &'a Insights, id: &str) -> Option<Self> {
        let all = || {
            let with_each = |symptoms: &'a [Insight]| {
                symptoms.iter().map(move |shown| Self { symptoms, shown })
            };
            insights.problems().flat_map(with_each)
        };
        let is_it = |each: &Self| each.shown.problem == id || each.shown.id == id;
        all()
            .find(is_it)
            .or_else(|| all().find(|each| each.shown.other_ids.iter().any(|own| own == id)))
    }

    /// The symptom whose functions are shown.
    pub fn with_functions(self) -> Option<&'a Insight> {
        [self.shown].into_iter().chain(self.symptoms).find(|each| !each.signatures.is_empty())
    }

    /// The whole document.
    pub fn render(self, view: &View, background: &Background, stacks: &Stacks) -> String {
        let (shown, title) = (self.shown, words::title(self.symptoms));
        let content = html! {
            (filters::bar(view, Fields::default()))
            div.title.finding {
                @if view.is_served() {
                    nav.actions aria-label="This problem" {
                        (view.link(&view.address.to(OVERVIEW), "← All problems"))
                        a.button href=(view.address.with("format", "file").href()) download {
                            "Save as a file"
                        }
                    }
                }
                p { (kind_pill(shown)) " " (finding::cause(shown)) }
                h1 { (title) (synthetic_badge(shown.synthetic)) }
                p.sentence { (words::summary(shown)) }
            }
            div.pair { (comparison::section(shown)) (facts::affected(shown, background)) }
            (course::sections(view, shown, background))
            @if let Some(insight) = self.with_functions() { (functions::section(insight, stacks)) }
            @if self.symptoms.len() > 1 { (self.all_symptoms(view)) }
            div.pair { (facts::held_constant(view, shown)) (facts::next_steps(view, shown)) }
        };
        frame::page(view, &title, shown.synthetic, content)
    }

    fn all_symptoms(self, view: &View) -> Markup {
        let columns =
            [text_column("Figure"), number_column("Change", None), text_column("In full")];
        let rows = html! {
            @for symptom in self.symptoms {
                @let is_shown = symptom.id == self.shown.id;
                tr aria-current=[is_shown.then_some("true")] {
                    th.words scope="row" {
                        @if is_shown { (figure_name(symptom)) } @else {
                            (view.link(&view.address.with("id", &symptom.id), figure_name(symptom)))
                        }
                    }
                    td.number { b { (change(symptom)) } }
                    td.words.long { (words::summary(symptom)) }
                }
            }
        };
        card("symptoms", "All its symptoms", table("Symptoms", &columns, rows))
    }
}

/// The page for an id that no problem has.
pub fn not_found(view: &View) -> String {
    let content = html! {
        (filters::bar(view, Fields::default()))
        section.card.notice {
            h1 { "This problem is not found now" }
            p {
                "A later release may have mended it, or the period and the filters may leave too \
                 little of its data."
            }
            p { (view.link(&view.address.to(OVERVIEW), "See the open problems")) }
        }
    };
    frame::page(view, "Problem not found", false, content)
}

/// The page of a problem that is still being sought.
pub fn pending(view: &View) -> String {
    let title = "This problem is being worked out";
    frame::page(
        view,
        title,
        false,
        html! { section.card.notice { h1 { (title) } (notice::pending(view)) } },
    )
}
