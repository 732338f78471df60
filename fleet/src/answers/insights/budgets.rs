//! Finds the populations that break a budget.

use super::budget::Budget;
use super::fleet::{Detail, Fleet};
use super::impostors::Impostor;
use super::insight::{Evidence, Finding, Insight, Kind, Note};
use super::scope::Scope;
use crate::model::query::Query;
use crate::model::text::figure;
use crate::stats::budget;
use crate::stats::changes::{Cause, Population};
use crate::stats::significance::LeastEffect;
use anyhow::Result;
use std::collections::BTreeSet;

impl Budget {
    /// The p-value of each population that has enough data, with its insight if it is far enough over.
    pub(super) fn test(
        &self,
        scope: &Scope,
        impostors: &[Impostor],
        notes: &mut Vec<Note>,
    ) -> Result<Vec<(f64, Option<Insight>)>> {
        let mut query = Query { signal: self.signal, ..scope.query(Vec::new()) };
        query.filter.conditions.extend(self.conditions.iter().cloned());
        let fleet = Fleet::load_cells(scope, query, impostors, Detail::None)?;
        let conditions: Vec<_> = self.conditions.iter().map(ToString::to_string).collect();
        let place = if conditions.is_empty() {
            String::new()
        } else {
            format!(" with {}", conditions.join(" and ").replace("context.", ""))
        };
        // Part of the id, which webhooks remember.
        let subject =
            format!("{} {}{place} {}", self.stat, self.signal.name(), figure(self.limit_ms));
        let mut tested = Vec::new();
        let mut seen = BTreeSet::new();
        for (population, cells) in Population::divide(&fleet.cells) {
            // A chipset with one model, or a fleet of one, would say the same again.
            let is_new =
                seen.insert(cells.iter().map(|cell| std::ptr::from_ref(*cell)).collect::<Vec<_>>());
            let Some(standing) = budget::test(&cells, self.share, self.limit_ms).filter(|_| is_new)
            else {
                continue;
            };
            let labels = fleet.labels_of(population);
            let evidence = Evidence {
                conditions: [fleet.impostor_filter(&labels), conditions.clone()].concat(),
                ..Evidence::default()
            };
            let common = scope.insight(Kind::Budget, Cause::Unknown, labels, &subject, evidence);
            let insight = Insight {
                signal: self.signal.name().into(),
                stat: self.stat.clone(),
                before: self.limit_ms,
                after: standing.measured_ms,
                interval: standing.interval_ms,
                finding: Finding::Budget { conditions: conditions.clone() },
                sessions: [0, standing.sessions as u64],
                affected_ms: cells.iter().map(|cell| cell.represented_ms).sum(),
                ..common
            };
            let is_over = standing.measured_ms > self.limit_ms
                && LeastEffect::of(self.signal).is_met(
                    self.limit_ms,
                    standing.measured_ms,
                    standing.clock_step_ms,
                );
            tested.push((standing.p_value, is_over.then_some(insight)));
        }
        if tested.is_empty() {
            notes.push(Note::TooLittleDataForBudget {
                stat: self.stat.clone(),
                signal: self.signal,
                conditions,
                app: scope.is_one_of_many.then(|| scope.app.clone()),
            });
        }
        Ok(tested)
    }
}
