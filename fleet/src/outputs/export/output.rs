//! Where points go, and what a receiver makes of them.

use anyhow::Result;
use opentelemetry_proto::tonic::metrics::v1::ResourceMetrics;
use std::time::Duration;

/// What a receiver made of a request.
pub enum Reply {
    /// It has the points, except for those that it rejects. The message can be a mere warning.
    #[allow(missing_docs, reason = "said above")]
    Taken { rejected: u64, message: String },
    /// The same request may succeed later, perhaps after the rest that it asks for.
    Later(anyhow::Error, Option<Duration>),
    /// Smaller requests may succeed.
    TooLarge,
    /// The request must not be sent again.
    Refused(String),
}

/// Where points go.
pub trait Output {
    /// Makes one attempt. An error ends the export, with the points still pending.
    fn send(&mut self, message: ResourceMetrics, now_ms: i64) -> Result<Reply>;

    /// Whether points over an hour old can vanish there without a word, as they do at Datadog.
    fn may_ignore_old_points(&self) -> bool {
        false
    }
}
