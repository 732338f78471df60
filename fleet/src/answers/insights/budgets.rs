//! Budgets as users state them, and the populations that break them.

use super::fleet::{Detail, Fleet};
use super::impostors::Impostor;
use super::{Evidence, Insight, Kind, Scope};
use crate::model::query::{Condition, Query, parse_percentile, parse_signal};
use crate::model::signal::Signal;
use crate::model::text::{excerpt, figure, printable};
use crate::stats::budget;
use crate::stats::changes::{Cause, Population};
use crate::stats::significance::LeastEffect;
use anyhow::{Context, Result, ensure};
use regex::Regex;
use std::collections::BTreeSet;
use std::sync::LazyLock;

static GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"(?:\s+(?:on|where)\s+(.+?))?";
    let limit = r"\s*(?:\b(?:under|below)\b|<=?)\s*(\d+(?:\.\d+)?)\s*(ms|s)?";
    Regex::new(&format!(
        r"(?i)^(?:([a-z]+)\s+)?(p[\d.]+)(?:\s+(?:of\s+)?([a-z]+))??{place}{limit}{place}$"
    ))
    .expect("it is valid")
});

/// A limit on a percentile.
pub struct Budget {
    signal: Signal,
    stat: String,
    share: f64,
    limit_ms: f64,
    conditions: Vec<Condition>,
}

impl Budget {
    /// Reads `[SIGNAL] PERCENTILE [on PLACE] under LIMIT [ms]`. A place is a screen, or conditions with commas between.
    pub fn parse(text: &str, known: &BTreeSet<String>) -> Result<Self> {
        let parse = || {
            let found = GRAMMAR
                .captures(text.trim())
                .context("write it like \"p90 on home under 100 ms\"")?;
            let part = |number| found.get(number).map(|part| part.as_str());
            let places = [4, 7].into_iter().filter_map(part).flat_map(|places| places.split(','));
            let condition = |place: &str| {
                Condition::parse(
                    &if place.contains('=') { place.into() } else { format!("screen={place}") },
                    known,
                )
            };
            let limit_ms = found[5].parse::<f64>()?
                * if part(6).is_some_and(|unit| unit.eq_ignore_ascii_case("s")) {
                    1000.0
                } else {
                    1.0
                };
            ensure!(
                limit_ms > 0.0 && limit_ms < 60_000.0,
                "the limit must be above 0 and under 60 s"
            );
            Ok(Self {
                signal: parse_signal(part(1).or(part(3)).unwrap_or("lag"))?,
                stat: found[2].to_lowercase(),
                share: parse_percentile(&found[2])?,
                limit_ms,
                conditions: places.map(condition).collect::<Result<_>>()?,
            })
        };
        parse().with_context(|| format!("cannot read the budget {:?}", excerpt(text)))
    }

    /// The p-value of each population that has enough data, with its insight if it is far enough over.
    pub(super) fn test(
        &self,
        scope: &Scope,
        impostors: &[Impostor],
        notes: &mut Vec<String>,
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
        let what = format!("{} {}{place}", self.stat, self.signal.name());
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
            let [measured, low, high, limit] = [
                standing.measured_ms,
                standing.interval_ms[0],
                standing.interval_ms[1],
                self.limit_ms,
            ]
            .map(figure);
            let name = scope.name(&labels);
            let summary = format!(
                "On {name}, {what} is {measured} ms (95% interval {low} to {high} ms), over its budget of {limit} ms."
            );
            let evidence = Evidence {
                conditions: [fleet.impostor_filter(&labels), conditions.clone()].concat(),
                ..Evidence::default()
            };
            let common = scope.insight(
                Kind::Budget,
                Cause::Unknown,
                labels,
                &format!("{what} {limit}"),
                evidence,
            );
            let insight = Insight {
                signal: self.signal.name().into(),
                link: common.evidence.link(self.signal.name()),
                stat: self.stat.clone(),
                before: self.limit_ms,
                after: standing.measured_ms,
                interval: standing.interval_ms,
                summary: printable(&summary),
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
            notes.push(printable(&format!(
                "There is too little data to check the budget for {what} on {}.",
                scope.name(&Default::default())
            )));
        }
        Ok(tested)
    }
}
