//! The read API's answers, in the shape of their JSON. `serve` has the routes.

pub mod apps;
mod datasets;
pub mod metrics;

use crate::answers::insights::{Budget, Insights, Note, Request};
use crate::model::query::BadRequest;
use crate::store::Store;
use anyhow::{Result, anyhow};

/// Describes every route under `/v1`.
pub const OPENAPI: &str = include_str!("openapi.json");
const MOST_INSIGHTS: usize = 500;
/// Each budget is a scan of the store.
const MOST_BUDGETS: usize = 20;

/// The error for an app or a version that the store has never seen.
#[derive(Debug)]
pub struct NotFound(String);

impl std::fmt::Display for NotFound {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Marks `error` as one to show to whoever asked.
pub fn users_fault(error: anyhow::Error) -> anyhow::Error {
    anyhow!(BadRequest(format!("{error:#}")))
}

/// What `loopscope insights` finds for `request` with the `standing` budgets added, bounded in number.
pub fn insights(
    store: &dyn Store,
    mut request: Request,
    standing: &[String],
    now_ms: i64,
) -> Result<Insights> {
    if request.budgets.len() > MOST_BUDGETS {
        return Err(users_fault(anyhow!("a request takes {MOST_BUDGETS} budgets at the most")));
    }
    let known = store.label_names()?;
    let mut notes = Vec::new();
    for budget in standing {
        // It may name a label that never came, or was deleted since the start. That must not cost every answer.
        match Budget::parse(budget, &known) {
            Ok(_) if request.budgets.contains(budget) => {}
            Ok(_) => request.budgets.push(budget.clone()),
            Err(error) => notes.push(Note::BudgetNotChecked(format!("{error:#}"))),
        }
    }
    let mut answer = request.plan(&known, now_ms).map_err(users_fault)?.run(store)?;
    let omitted = answer.insights.len().saturating_sub(MOST_INSIGHTS);
    notes.extend((omitted > 0).then_some(Note::LeftOut(omitted)));
    answer.insights.truncate(MOST_INSIGHTS);
    answer.notes.extend(notes);
    Ok(answer)
}
