//! Insights as a server gives them: with its standing budgets, and bounded in number.

use crate::answers::insights::{Budget, Insights, Note, Request};
use crate::model::query::bad_request;
use crate::store::Store;
use anyhow::{Result, anyhow};

const MOST_INSIGHTS: usize = 500;
/// Each budget is a scan of the store.
const MOST_BUDGETS: usize = 20;

/// What `loopscope insights` finds for `request` with the `standing` budgets added, bounded in
/// number.
pub fn find(
    store: &dyn Store,
    mut request: Request,
    standing: &[String],
    now_ms: i64,
) -> Result<Insights> {
    if request.budgets.len() > MOST_BUDGETS {
        return Err(bad_request(anyhow!("a request takes {MOST_BUDGETS} budgets at the most")));
    }
    let known = store.label_names()?;
    let mut notes = Vec::new();
    for budget in standing {
        // It may name a label that never came, or was deleted since the start. That must not cost
        // every answer.
        match Budget::parse(budget, &known) {
            Ok(_) if request.budgets.contains(budget) => {}
            Ok(_) => request.budgets.push(budget.clone()),
            Err(error) => notes.push(Note::BudgetNotChecked(format!("{error:#}"))),
        }
    }
    let mut answer = request.plan(&known, now_ms).map_err(bad_request)?.run(store)?;
    let omitted = answer.insights.len().saturating_sub(MOST_INSIGHTS);
    notes.extend((omitted > 0).then_some(Note::LeftOut(omitted)));
    answer.insights.truncate(MOST_INSIGHTS);
    answer.notes.extend(notes);
    Ok(answer)
}
