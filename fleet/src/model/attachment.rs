//! The evidence that plugins attach to summaries, as a store returns it.

use crate::model::dimensions::age_band;
use crate::model::record::{jackknife_group, session_hash};
use crate::model::time;
use loopscope_summary::Labels;
use std::sync::Arc;

/// The most evidence in one answer.
pub const MAX_ATTACHMENT_BYTES: usize = 32_000_000;

/// One plugin's evidence in one summary.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "as in Record")]
pub struct Attachment {
    pub session: String,
    pub seq: i64,
    pub cohort: Option<u8>,
    pub time_ms: i64,
    pub duration_ms: u64,
    pub age_ms: Option<u64>,
    /// With `family` among them.
    pub labels: Arc<Labels>,
    pub sample_rate: f64,
    /// One session in so many of its group was read, so it stands for that many.
    pub one_in: u64,
    /// As the device sent it: valid JSON, and nothing more is known.
    pub json: String,
}

impl Attachment {
    /// What one counts for against [`MAX_ATTACHMENT_BYTES`], beside its JSON.
    pub const OVERHEAD_BYTES: usize = 88;

    /// Its value of a dimension that holds for the whole window; empty where it has none.
    pub fn value(&self, dimension: &str) -> String {
        match dimension {
            "session" => self.session.clone(),
            "day" => time::day(self.time_ms),
            "hour" => time::hour(self.time_ms),
            "age" => age_band(self.age_ms).into(),
            name => self.labels.get(name).cloned().unwrap_or_default(),
        }
    }

    /// See [`jackknife_group`].
    pub fn jackknife_group(&self) -> u8 {
        jackknife_group(self.cohort, session_hash(&self.session))
    }
}

/// The evidence of whole sessions, bounded in size.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachments {
    /// In the order of session and `seq`.
    pub items: Vec<Attachment>,
    /// The greatest [`Attachment::one_in`]: 1 if all of the evidence was read.
    pub one_in: u64,
}

impl Attachments {
    /// From items in any order, which were read at these `rates`.
    pub fn new(mut items: Vec<Attachment>, rates: &[u64]) -> Self {
        items.sort_by(|a, b| (&a.session, a.seq).cmp(&(&b.session, b.seq)));
        Self { items, one_in: rates.iter().copied().max().unwrap_or(1) }
    }
}
