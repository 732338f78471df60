//! Asks the store, and chooses the rows to show.
//!
//! A few rows of thousands take two passes: a light one ranks all groups, and the next works out
//! the detail of the winners. During ingest the second can see a few more summaries.

use super::evidence::Evidence;
use super::ranking::{Ranking, Totals};
use super::request::Plan;
use super::rows::{Report, Row};
use crate::model::group::Group;
use crate::model::label_use::LabelUse;
use crate::model::query::{Detail, Query};
use crate::model::record::PLUGINS_LABEL;
use crate::store::Store;
use anyhow::Result;
use std::sync::{Mutex, PoisonError};

/// With a greater limit, the winners hold most of the data, and ranking first would save nothing.
const MOST_RANKED_FIRST: usize = 200;

/// Makes several reports from the histograms alone. They share the passes over the store.
pub fn run_all(store: &dyn Store, plans: &[Plan]) -> Result<Vec<Report>> {
    let labels = if plans.iter().any(Plan::shows_few) { store.label_use()? } else { Vec::new() };
    let ranks_first = |plan: &Plan| plan.shows_few() && !plan.shows_all(&labels);
    let ranked: Vec<_> = plans.iter().filter(|plan| ranks_first(plan)).collect();
    let light: Vec<_> = ranked.iter().map(|plan| plan.ranking_query()).collect();
    let mut rankings = scan(store, &ranked, &light, |row, _, _| row)?.into_iter();

    let (mut queries, mut earlier_totals) = (Vec::new(), Vec::new());
    for plan in plans {
        let (totals, winners) = ranks_first(plan).then(|| rankings.next()).flatten().unzip();
        let keys = winners.map(|winners| winners.into_first().map(|(key, _)| key).collect());
        queries.push(Query { only: keys.or(plan.query.only.clone()), ..plan.query.clone() });
        earlier_totals.push(totals);
    }
    let complete = |row: Row, group: &Group, query: &Query| row.completed(group, query.signal);
    let answers = scan(store, &Vec::from_iter(plans), &queries, complete)?;
    let reports = plans.iter().zip(earlier_totals).zip(answers);
    let report = |((plan, of_all), (totals, ranking)): ((&Plan, Option<Totals>), _)| {
        plan.report(&of_all.unwrap_or(totals), ranking)
    };
    Ok(reports.map(report).collect())
}

/// One pass, with a query for each plan.
fn scan(
    store: &dyn Store,
    plans: &[&Plan],
    queries: &[Query],
    complete: impl Fn(Row, &Group, &Query) -> Row + Sync,
) -> Result<Vec<(Totals, Ranking)>> {
    let start = |plan: &&Plan| (Totals::default(), Ranking::new(plan.sort, plan.limit()));
    let seen = Mutex::new(plans.iter().map(start).collect::<Vec<_>>());
    let lock = || seen.lock().unwrap_or_else(PoisonError::into_inner);
    store.for_each_group_of_all(queries, &|at, group| {
        let (plan, query) = (plans[at], &queries[at]);
        lock()[at].0.add(&group);
        if Row::is_made_of(&group) && group.sessions >= plan.request.min_sessions {
            let row = Row::outline(&plan.by(), query.signal, &group, query.is_by_whole_windows());
            let row = complete(row, &group, query);
            lock()[at].1.add(group.key, row);
        }
        Ok(())
    })?;
    Ok(seen.into_inner().unwrap_or_else(PoisonError::into_inner))
}

impl Plan {
    /// Makes the report from the histograms alone.
    pub fn run(&self, store: &dyn Store) -> Result<Report> {
        Ok(run_all(store, std::slice::from_ref(self))?.remove(0))
    }

    /// Makes the report, with each group's memory and hang signatures.
    pub fn run_with_evidence(&self, store: &dyn Store) -> Result<Report> {
        // Even finding no evidence can take a pass over the store.
        if !store.label_names()?.contains(PLUGINS_LABEL) {
            return self.run(store);
        }
        let load = || Evidence::load(store, &self.query);
        // The detail of thousands of groups takes so much memory that the evidence waits for it.
        let (report, evidence) = match self.query.by.is_empty() || self.shows_few() {
            true => rayon::join(|| self.run(store), load),
            false => (self.run(store), load()),
        };
        let (mut report, evidence) = (report?, evidence?);
        if !report.groups.is_empty() {
            evidence.add_to(&mut report);
        }
        Ok(report)
    }

    fn limit(&self) -> usize {
        self.request.limit.unwrap_or(usize::MAX)
    }

    fn by(&self) -> Vec<String> {
        self.request.by.iter().map(|name| name.trim().into()).collect()
    }

    fn shows_few(&self) -> bool {
        let Query { by, detail, .. } = &self.query;
        self.limit() <= MOST_RANKED_FIRST && !by.is_empty() && *detail > Detail::Counts
    }

    /// Whether its labels are known to have too few values to pass the limit.
    fn shows_all(&self, labels: &[LabelUse]) -> bool {
        let most_groups = self.query.by.iter().try_fold(1u64, |groups, dimension| {
            let own = labels.iter().filter(|label| label.name == dimension.0);
            let values: u64 = own.map(|label| label.values).sum();
            // One more group has no value.
            groups.checked_mul(values + 1).filter(|_| values > 0)
        });
        most_groups.is_some_and(|most| most <= self.limit() as u64)
    }

    fn ranking_query(&self) -> Query {
        Query { detail: self.sort_detail, ..self.query.clone() }
    }

    fn report(&self, totals: &Totals, ranking: Ranking) -> Report {
        let groups: Vec<_> = ranking.into_first().map(|(_, row)| row).collect();
        Report {
            v: 1,
            signal: self.query.signal,
            synthetic: totals.is_synthetic,
            by: self.by(),
            omitted_groups: totals.rows - groups.len(),
            unclean_sessions_without_samples: totals.exits_without_samples,
            dropped: self.query.is_by_whole_windows().then_some(totals.losses),
            evidence_one_in: None,
            groups,
        }
    }
}
