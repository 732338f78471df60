//! The newest sessions, among which a developer finds the set on their desk.

use super::tables::{lag_cells, lag_columns, remarks, set_name};
use crate::answers::arrival::Arrival;
use crate::answers::sessions::Outline;
use crate::answers::sessions::newest::Newest;
use crate::model::record::is_synthetic;
use crate::model::text::{excerpt, label};
use crate::render::page::filters::{self, Fields};
use crate::render::page::parts::{
    number_column, pager, session_link, synthetic_badge, table, text_column,
};
use crate::render::page::view::View;
use crate::render::page::wording::{date_and_time, length};
use crate::render::page::{frame, glossary, notice};

use maud::{Markup, html};

/// The whole document, for the `page` with this number. `refused` are the posts that the collector
/// turned away.
pub fn render(view: &View, newest: &Newest, page: usize, refused: &[Arrival]) -> String {
    let has_synthetic = newest.sessions.iter().any(|(_, outline)| is_synthetic(&outline.labels));
    let mut columns = vec![
        text_column(html! { "Session" (glossary::SESSION.help()) }),
        text_column("Set"),
        text_column("Last heard (UTC)"),
        text_column("Version"),
        number_column("Length", None),
    ];
    columns.extend(lag_columns().into_iter().chain([text_column("Remarks")]));
    let rows = html! { @for (id, outline) in &newest.sessions { (row(view, id, outline)) } };
    let content = html! {
        (filters::bar(view, Fields::default()))
        (notice::refusals(refused))
        @if let Some(why) = &newest.no_match {
            (notice::no_match(view, why))
        } @else {
            div.title {
                h1 { "Sessions" (synthetic_badge(has_synthetic)) }
                p {
                    "The newest first. To find your own set, filter by its model, or run "
                    code { "loopscope tail" } " and watch it arrive."
                }
            }
            section.card #list {
                @if newest.sessions.is_empty() {
                    p {
                        "There are no sessions here. Raw samples need a session column to have any."
                    }
                } @else {
                    (table("The newest sessions", &columns, rows))
                    p.note { "The figures are of each whole session, whatever the filters." }
                }
                (pager(view, page, newest.has_more, "list"))
            }
        }
    };
    frame::page(view, "Sessions", has_synthetic, content)
}

fn row(view: &View, id: &str, outline: &Outline) -> Markup {
    let details = ["platform", "firmware", "browser"].map(|name| outline.label(name));
    let details: Vec<_> =
        details.into_iter().filter(|value| !value.is_empty()).map(excerpt).collect();
    html! {
        tr {
            th.whole scope="row" { (session_link(view, id)) }
            td { (set_name(outline)) small { (details.join(" · ")) } }
            td { (date_and_time(outline.last_ms)) }
            td { (excerpt(&label(outline.label("version")))) }
            td.number { (length(outline.measured_ms as f64)) }
            (lag_cells(&outline.lag))
            td { (remarks(outline)) }
        }
    }
}
