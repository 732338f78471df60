//! An insight, in the shape of its JSON.

use crate::model::query::{Condition, Dimension};
use crate::stats::changes::Cause;
use loopscope_summary::Labels;
use serde::Serialize;

/// What an insight says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "docs/insights.md defines each")]
pub enum Kind {
    Regression,
    Improvement,
    Trend,
    Impostor,
    Leak,
    Budget,
}

/// Where the two distributions behind an insight are found: conditions as `--where` takes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Evidence {
    /// What both sides share.
    #[serde(rename = "where")]
    pub conditions: Vec<String>,
    /// What the earlier side has besides.
    pub before: Vec<String>,
    /// What the later side has besides.
    pub after: Vec<String>,
    /// If given, the earlier side ends and the later begins on this day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub split: Option<String>,
    /// As `--since`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    /// As `--until`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
}

/// One finding, in the shape of its JSON. Times are milliseconds.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/insights.md defines each field")]
pub struct Insight {
    pub id: String,
    pub kind: Kind,
    pub cause: Cause,
    pub app: String,
    pub signal: String,
    pub stat: String,
    pub population: Labels,
    pub before: f64,
    pub after: f64,
    pub interval: [f64; 2],
    pub summary: String,
    pub sessions: [u64; 2],
    pub affected_ms: u64,
    #[serde(flatten)]
    pub details: Details,
    pub synthetic: bool,
    /// The dashboard's path and query for what is behind it.
    pub link: String,
    pub evidence: Evidence,
}

/// The fields that only some insights have.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/insights.md defines each field")]
pub struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reference_versions: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub firmware: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separated_by: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filter: Vec<String>,
    /// The other percentiles that moved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<OtherStat>,
    /// Of `before` and `after`, where they are a rate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signatures: Vec<super::hangs::Grown>,
    #[serde(flatten)]
    pub leak: Option<super::leaks::LeakDetails>,
}

/// Another percentile that moved with the headline one.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "as in Insight")]
pub struct OtherStat {
    pub stat: &'static str,
    pub before: f64,
    pub after: f64,
    pub interval: [f64; 2],
}

/// The answer, in the shape of its JSON.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Insights {
    /// The version of the JSON's shape.
    pub v: u32,
    /// Whether any of the data is made up.
    pub synthetic: bool,
    /// The most affected time first.
    pub insights: Vec<Insight>,
    /// The populations in which the latest version could not be judged.
    pub too_little_data: Vec<Labels>,
    /// What a reader must know beside the insights, as sentences.
    pub notes: Vec<String>,
}

impl Evidence {
    /// One version against all others.
    pub fn of_release(version: &str) -> Self {
        let is_it = Condition::equals(Dimension::named("version"), version);
        Self {
            after: vec![is_it.to_string()],
            before: vec![is_it.negated().to_string()],
            ..Self::default()
        }
    }

    /// Whether it divides the data in two.
    pub fn has_sides(&self) -> bool {
        self.before.len() + self.after.len() > 0 || self.split.is_some()
    }

    /// The dashboard's path and query for these two sides.
    pub fn link(&self, signal: &str) -> String {
        format!("/sides?signal={signal}&{}", self.query())
    }

    /// The dashboard's path and query for the resources of the later side.
    pub fn resources_link(&self) -> String {
        format!("/resources?{}", self.later_side(|_| true).query())
    }

    /// Likewise for one hang signature in `version`. The page needs the other versions for the signature's trend.
    pub fn signature_link(&self, version: &str, id: &str) -> String {
        let mut own = form_urlencoded::Serializer::new(String::new());
        let later = self.later_side(|condition| !condition.starts_with("version="));
        format!(
            "/hangs?{}&{}",
            own.extend_pairs([("version", version), ("signature", id)]).finish(),
            later.query()
        )
    }

    fn later_side(&self, is_kept: impl Fn(&&String) -> bool) -> Self {
        let conditions =
            self.conditions.iter().chain(self.after.iter().filter(is_kept)).cloned().collect();
        Self {
            conditions,
            since: self.split.clone().or(self.since.clone()),
            until: self.until.clone(),
            ..Self::default()
        }
    }

    fn query(&self) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (name, conditions) in
            [("where", &self.conditions), ("before", &self.before), ("after", &self.after)]
        {
            query.extend_pairs(conditions.iter().map(|condition| (name, condition)));
        }
        for (name, moment) in
            [("split", &self.split), ("since", &self.since), ("until", &self.until)]
        {
            query.extend_pairs(moment.iter().map(|moment| (name, moment)));
        }
        query.finish()
    }
}
