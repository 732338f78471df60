//! An insight, as plain data. `render/insights` makes its sentence, link and JSON.

use crate::answers::hangs::signatures::Name;
use crate::answers::memory::Source;
use crate::model::signal::Signal;
use crate::stats::changes::Cause;
use crate::stats::comparison::{Figure, TimeMatch};
use crate::stats::table::Measure;
use loopscope_summary::Labels;
use serde::Serialize;

/// The `signal` of leaks.
pub const MEMORY: &str = "memory";
/// The `signal` of insights about one hang signature.
pub const HANGS: &str = "hangs";
/// What is analysed beside the signals that have histograms.
pub const OTHER_SIGNALS: [&str; 5] = ["unclean", "gaps", "errors", MEMORY, HANGS];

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
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Finding {
    /// A figure moved.
    Change { measure: Measure, figure: Figure, when: When, time: TimeMatch },
    /// A budget with these conditions is broken.
    Budget { measure: Measure, figure: Figure, conditions: Vec<String> },
    /// The impostors have these values of `separated_by`.
    Impostor { values: Vec<String> },
    /// Memory grows.
    Leak { other_engines: usize },
}

/// When a change came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum When {
    WithRelease,
    OverSeveralReleases,
    WithFirmware,
    FromDate,
    AroundDate,
    /// On `date`, or from then to `last_date`, and not since.
    OnDates,
}

/// One finding. Times are milliseconds.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "docs/insights.md defines each field")]
pub struct Insight {
    pub id: String,
    pub problem: String,
    /// The ids that it has had, or would have had, for a wider or a narrower population.
    pub other_ids: Vec<String>,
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
    /// The request that found it, as a URL's parameters. Another could give other figures.
    pub asked: Vec<(&'static str, String)>,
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
    pub reference_firmware: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separated_by: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filter: Vec<String>,
    /// The other figures that moved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<OtherStat>,
    /// Of `before` and `after`, unless they are milliseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<&'static str>,
    #[serde(flatten)]
    pub leak: Option<LeakDetails>,
}

/// Another figure that moved with the headline one.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "as in Insight")]
pub struct OtherStat {
    #[serde(skip)]
    pub figure: Figure,
    pub stat: String,
    pub before: f64,
    pub after: f64,
    pub interval: [f64; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<&'static str>,
}

/// Whether a budget is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BudgetStatus {
    /// The figure is within the limit, and no population is surely over it.
    Met,
    /// The figure is over the limit, but by no more than chance could explain.
    Unsure,
    /// Too few sessions or sets match.
    TooLittleData,
    /// A population is surely over the limit, and has an insight.
    Broken,
}

/// How one app stands against one budget. Values are in the figure's unit.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "docs/insights.md defines each field")]
pub struct BudgetResult {
    pub budget: String,
    pub app: String,
    pub is_one_of_many_apps: bool,
    pub measure: Measure,
    pub figure: Figure,
    pub conditions: Vec<String>,
    pub limit: f64,
    pub status: BudgetStatus,
    pub versions: Vec<String>,
    pub value: Option<f64>,
    pub interval: Option<[f64; 2]>,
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
    /// Some summaries have no cohort.
    NoCohorts,
    /// Large groups were read in part.
    Sampled,
    /// This version looks faster, but more of its sessions crash or go silent.
    Survivors(String),
    /// The latest version could not be judged in these populations; none means the whole fleet.
    TooLittleData {
        version: String,
        populations: Vec<String>,
    },
    /// A budget that is not broken. One that is has insights.
    Budget(Box<BudgetResult>),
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
    /// The problem with the most affected time first. A problem's insights stand together, its main
    /// symptom first.
    pub insights: Vec<Insight>,
    /// One for each budget and app.
    pub budgets: Vec<BudgetResult>,
    /// The populations in which the latest version could not be judged.
    pub too_little_data: Vec<Labels>,
    /// What a reader must know beside the insights.
    pub notes: Vec<Note>,
}

impl Insights {
    /// Adds `note`, unless it has one of that kind.
    pub(super) fn add_once(&mut self, note: Note) {
        let kind = std::mem::discriminant;
        if self.notes.iter().all(|own| kind(own) != kind(&note)) {
            self.notes.push(note);
        }
    }

    /// The symptoms of each problem.
    pub fn problems(&self) -> impl Iterator<Item = &[Insight]> {
        self.insights.chunk_by(|a, b| a.problem == b.problem)
    }
}

impl Evidence {
    /// Whether it divides the data in two.
    pub fn has_sides(&self) -> bool {
        self.before.len() + self.after.len() > 0 || self.split.is_some()
    }
}
