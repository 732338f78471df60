//! The first page: is anything wrong?

mod headline;
mod problems;
mod versions;

use super::filters::{self, Fields};
use super::parts::synthetic_badge;
use super::view::View;
use super::wording::{days, plural};
use super::{frame, notice};
use crate::answers::insights::Insights;
use crate::answers::overview::Overview;
use crate::render::paths::SESSIONS;
use maud::html;

/// The whole document. Without `insights`, it says that they are being worked out. `standing` are
/// the budgets that the server always checks.
pub fn render(
    view: &View,
    overview: &Overview,
    insights: Option<&Insights>,
    standing: &[String],
) -> String {
    let (whole, times) = (&overview.sessions.whole, &overview.lag.over_time);
    let open = insights.map(|all| problems::open(view, all).len());
    let content = html! {
        (filters::bar(view, Fields::default()))
        @if let Some(why) = &overview.no_match {
            (notice::no_match(view, why))
        } @else {
            div.title {
                h1 { (view.app_name()) (synthetic_badge(whole.is_synthetic)) }
                @if let Some((first, last)) = times.keys().next().zip(times.keys().last()) {
                    p {
                        (view.link(&view.address.to(SESSIONS), plural(whole.sessions, "session")))
                        " in " (plural(overview.versions.len() as u64, "version"))
                        ", " (days(*first, *last))
                        @if let Some(open @ 1..) = open {
                            ". " a href="#problems" { (plural(open as u64, "open problem")) }
                        }
                    }
                }
            }
            (headline::section(view, overview))
            (problems::section(view, insights, standing))
            @if !overview.versions.is_empty() { (versions::section(view, overview)) }
        }
    };
    frame::page(view, "Overview", whole.is_synthetic, content)
}
