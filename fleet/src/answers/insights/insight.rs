//! An insight, as plain data. `render/insights` makes its sentence, link and JSON.

use crate::answers::hangs::signatures::Name;
use crate::answers::memory::Source;
use crate::model::query::{Condition, Dimension};
use crate::model::signal::Signal;
use crate::stats::changes::Cause;
use loopscope_summary::Labels;
use serde::Serialize;

/// The `signal` of insights about uncaught errors.
pub const ERRORS: &str = "errors";
/// The `signal` of leaks.
pub const MEMORY: &str = "memory";
/// The `signal` of insights about one hang signature.
pub const HANGS: &str = "hangs";
/// What is analysed beside the signals that have histograms.
pub const OTHER_SIGNALS: [&str; 3] = [ERRORS, MEMORY, HANGS];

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

/// What an insight's sentence needs, beside its figures and details.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Finding {
    /// A percentile moved. `firmware` is the newest, if all models have the same.
    Change {
        when: When,
        is_slower: bool,
        firmware: Option<String>,
    },
    /// The share of windows with an uncaught error moved.
    #[default]
    Errors,
    /// A hang signature grew.
    Hang,
    /// A budget with these conditions is broken.
    Budget {
        conditions: Vec<String>,
    },
    /// The impostors have these values of `separated_by`.
    Impostor {
        values: Vec<String>,
    },
    Leak {
        other_engines: usize,
    },
}

/// When a change came.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum When {
    WithRelease,
    OverSeveralReleases,
    WithFirmware,
    FromDate,
    AroundDate,
}

/// One finding. Times are milliseconds.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "docs/insights.md defines each field")]
pub struct Insight {
    pub id: String,
    pub kind: Kind,
    pub cause: Cause,
    pub app: String,
    /// Whether the store has other apps, so that this one must be named.
    pub is_one_of_many_apps: bool,
    pub signal: String,
    pub stat: String,
    pub population: Labels,
    pub before: f64,
    pub after: f64,
    pub interval: [f64; 2],
    pub finding: Finding,
    pub sessions: [u64; 2],
    pub affected_ms: u64,
    pub details: Details,
    /// The hang signatures that grew, the most first.
    pub signatures: Vec<Grown>,
    /// Whether the first of `signatures` grew more than any other, tested or not.
    pub has_leading_signature: bool,
    pub synthetic: bool,
    pub evidence: Evidence,
}

/// A signature that grew. Rates are blocked seconds an hour.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/insights.md defines each field")]
pub struct Grown {
    #[serde(flatten)]
    pub name: Name,
    pub before: f64,
    pub after: f64,
    pub is_tested: bool,
    /// The newest version that has it.
    #[serde(skip)]
    pub version: String,
}

/// Where a leak's figures were read.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "docs/memory.md defines each field")]
pub struct LeakDetails {
    pub source: Source,
    pub browser: String,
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
    #[serde(flatten)]
    pub leak: Option<LeakDetails>,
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

/// What a reader must know beside the insights.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Note {
    NoSamples {
        signal: Signal,
    },
    /// The only data is raw samples of unknown sessions.
    NoSessions,
    LatestVersion(String),
    RolledBack(String),
    TooNew {
        version: String,
        sessions: u64,
    },
    /// There were too many groups to divide by day.
    DatesNotTested,
    /// The latest version could not be judged in these populations; none means the whole fleet.
    TooLittleData {
        version: String,
        populations: Vec<String>,
    },
    TooLittleDataForBudget {
        stat: String,
        signal: Signal,
        conditions: Vec<String>,
        app: Option<String>,
    },
    /// A standing budget could not be read, for this reason.
    BudgetNotChecked(String),
    /// So many insights were past the limit.
    LeftOut(usize),
    /// A note about one of several apps.
    OfApp(String, Box<Note>),
}

/// The answer.
#[derive(Debug, Default)]
pub struct Insights {
    /// Whether any of the data is made up.
    pub synthetic: bool,
    /// The most affected time first.
    pub insights: Vec<Insight>,
    /// The populations in which the latest version could not be judged.
    pub too_little_data: Vec<Labels>,
    /// What a reader must know beside the insights.
    pub notes: Vec<Note>,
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
}
