//! The data that one analysis looks at, and what its insights have in common.

use super::insight::{Details, Evidence, Finding, Insight, Kind};
use super::request::Plan;
use crate::model::query::{Condition, Dimension, Filter, Query};
use crate::model::signal::Signal;
use crate::stats::changes::Cause;
use crate::store::Store;
use loopscope_summary::Labels;

/// The work on one signal of one app.
#[derive(Clone)]
pub struct Scope<'a> {
    pub plan: &'a Plan,
    pub store: &'a dyn Store,
    pub app: String,
    pub signal: Signal,
    /// The plan's filter, and this app.
    pub filter: Filter,
    /// Whether the store has other apps, so that this one must be named.
    pub is_one_of_many: bool,
    pub is_synthetic: bool,
    pub sessions: u64,
}

impl Scope<'_> {
    pub fn query(&self, by: Vec<Dimension>) -> Query {
        Query { filter: self.filter.clone(), by, signal: self.signal, with_contexts: false }
    }

    /// An insight with what all have in common. `subject` is what makes it differ from a later one of its kind.
    pub fn insight(
        &self,
        kind: Kind,
        cause: Cause,
        population: Labels,
        subject: &str,
        evidence: Evidence,
    ) -> Insight {
        self.insight_about(self.signal.name(), kind, cause, population, subject, evidence)
    }

    /// Likewise, about something that is not this scope's signal.
    pub fn insight_about(
        &self,
        signal: &str,
        kind: Kind,
        cause: Cause,
        population: Labels,
        subject: &str,
        mut evidence: Evidence,
    ) -> Insight {
        let identity =
            serde_json::json!([self.app, kind, cause, signal, population, subject]).to_string();
        let members = population
            .iter()
            .map(|(dimension, value)| Condition::equals(Dimension::named(dimension), value));
        evidence.conditions.splice(
            ..0,
            self.filter
                .conditions
                .iter()
                .cloned()
                .chain(members)
                .map(|condition| condition.to_string()),
        );
        let moment = |time_ms: Option<i64>| {
            Some(jiff::Timestamp::from_millisecond(time_ms?).ok()?.to_string())
        };
        (evidence.since, evidence.until) =
            (moment(self.filter.since_ms), moment(self.filter.until_ms));
        Insight {
            id: format!("{:016x}", xxhash_rust::xxh3::xxh3_64(identity.as_bytes())),
            kind,
            cause,
            app: self.app.clone(),
            signal: signal.into(),
            stat: String::new(),
            population,
            before: 0.0,
            after: 0.0,
            interval: [0.0; 2],
            finding: Finding::default(),
            is_one_of_many_apps: self.is_one_of_many,
            sessions: [0; 2],
            affected_ms: 0,
            details: Details::default(),
            synthetic: self.is_synthetic,
            signatures: Vec::new(),
            has_leading_signature: false,
            evidence,
        }
    }
}
