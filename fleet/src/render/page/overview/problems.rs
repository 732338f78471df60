//! The list of problems, and what a reader must know beside it.

use crate::answers::insights::{Insight, Insights, Kind, Note, OTHER_SIGNALS};
use crate::model::text::printable;
use crate::render::insights as words;
use crate::render::page::parts::{card, notes, synthetic_badge};
use crate::render::page::problem::{change, figure_name, kind_pill, of_app};
use crate::render::page::view::View;
use crate::render::page::wording::plural;
use crate::render::page::{filters, glossary, notice};
use crate::render::paths::{OVERVIEW, PROBLEM, relative};
use maud::{Markup, html};

fn is_improvement(symptoms: &&[Insight]) -> bool {
    symptoms[0].kind == Kind::Improvement
}

pub fn open<'a>(view: &'a View, insights: &'a Insights) -> Vec<&'a [Insight]> {
    of_app(view, insights).filter(|symptoms| !is_improvement(symptoms)).collect()
}

pub fn section(view: &View, insights: Option<&Insights>, standing: &[String]) -> Markup {
    let Some(insights) = insights else {
        return card("problems", "Problems are being worked out", notice::pending(view));
    };
    let open = open(view, insights);
    let improvements: Vec<_> = of_app(view, insights).filter(is_improvement).collect();
    let heading = match open.len() {
        0 => "No problems found".into(),
        many => plural(many as u64, "open problem"),
    };
    let standing = standing.iter().map(|budget| format!("Standing budget: {}.", printable(budget)));
    let content = html! {
        @if open.is_empty() {
            p {
                "Problems are found by comparing versions, firmwares and days. The notes say where \
                 there is too little data to tell."
            }
        }
        (list(view, &open))
        @if !improvements.is_empty() { h3 { "Improvements" } (list(view, &improvements)) }
        (impostors(view, &open))
        (notes(notes_of_app(view, insights).map(words::note).chain(standing)))
        (options(view))
    };
    card("problems", html! { (heading) (synthetic_badge(insights.synthetic)) }, content)
}

fn notes_of_app<'a>(view: &'a View, insights: &'a Insights) -> impl Iterator<Item = &'a Note> {
    insights.notes.iter().filter_map(|note| match (note, view.address.app_label()) {
        (Note::OfApp(app, inner), Some(chosen)) => (app == chosen).then_some(&**inner),
        (Note::Budget(result), Some(chosen)) => (result.app == chosen).then_some(note),
        _ => Some(note),
    })
}

fn list(view: &View, problems: &[&[Insight]]) -> Markup {
    html! {
        @if !problems.is_empty() {
            ol.problems { @for symptoms in problems { (entry(view, symptoms)) } }
        }
    }
}

fn entry(view: &View, symptoms: &[Insight]) -> Markup {
    let main = &symptoms[0];
    let lead = symptoms.iter().find_map(|symptom| symptom.signatures.first());
    html! {
        li {
            div { (kind_pill(main)) }
            div {
                h3 {
                    (view.link(
                        &view.address.to(PROBLEM).with("id", &main.problem),
                        words::title(symptoms),
                    ))
                }
                small {
                    (words::extent(symptoms))
                    @if symptoms.len() > 1 { " · " (plural(symptoms.len() as u64, "symptom")) }
                }
                @if let Some(lead) = lead {
                    small { "Blocked time grew in " code { (words::function(lead)) } }
                }
            }
            div.amount { b { (change(main)) } small { (figure_name(main)) } }
        }
    }
}

fn impostors(view: &View, problems: &[&[Insight]]) -> Markup {
    let symptoms = problems.iter().copied().flatten();
    let impostors: Vec<_> = symptoms.filter(|each| each.kind == Kind::Impostor).collect();
    let conditions: Vec<_> = impostors.iter().flat_map(|each| &each.details.filter).collect();
    html! {
        @if !impostors.is_empty() {
            p.note #impostors {
                "Impostors" (glossary::IMPOSTORS.help())
                " are left out of the other problems, but not out of the figures on this page. "
                @if !conditions.is_empty() {
                    (view.link(&view.address.narrowed(conditions), "Leave them out everywhere"))
                }
            }
        }
    }
}

fn options(view: &View) -> Markup {
    let address = &view.address;
    let chosen = address.get("signal").unwrap_or_default().trim();
    html! {
        details.options open[!chosen.is_empty()] {
            summary { "Check a budget, or look at one signal or version" }
            form.filters action=(relative(OVERVIEW)) aria-label="What to look for" {
                (filters::hidden_fields(address, &["signal", "latest"]))
                label.wide { "Budget" input name="budget" placeholder="p90 on home under 100 ms"; }
                label {
                    "Signal"
                    select name="signal" {
                        option value="" { "all that viewers feel" }
                        (filters::signal_options(view, None))
                        optgroup label="Other" {
                            @for name in OTHER_SIGNALS {
                                option selected[name.eq_ignore_ascii_case(chosen)] { (name) }
                            }
                        }
                    }
                }
                label {
                    "Latest version"
                    input name="latest" value=[address.get("latest")] placeholder="automatic";
                }
                button { "Look again" }
            }
        }
    }
}
