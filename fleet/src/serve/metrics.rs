//! The collector's own figures. Every label value is a constant here, so no device can add a
//! series.

use crate::store::Outcome;
use crate::system::instruments::{add, add_each};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

/// Why a whole request to store summaries was refused.
#[derive(Clone, Copy)]
pub enum Reason {
    Malformed,
    TooLarge,
    Incomplete,
    BodiesFull,
    QueueFull,
    StoreError,
    StoreTimeout,
}

/// In the order of [`Reason`].
const REASONS: [&str; 7] = [
    "malformed",
    "too_large",
    "incomplete",
    "bodies_full",
    "queue_full",
    "store_error",
    "store_timeout",
];

pub struct Metrics {
    pub registry: Registry,
    pub ready: Gauge,
    pub requests: Counter,
    refused_requests: [Counter; REASONS.len()],
    pub stored: Counter,
    repeats: Counter,
    pub invalid: Counter,
    overflowed: Counter,
    pub commit_seconds: Histogram,
    pub connections: Gauge,
    pub body_bytes: Gauge,
    pub queued_bytes: Gauge,
    pub queries: Gauge,
    pub busy_queries: Counter,
    pub timed_out_queries: Counter,
    pub failed_queries: Counter,
    pub deleted: Counter,
    pub failed_deletions: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("loopscope_collector");
        let all = &mut registry;
        let [stored, repeats] =
            add_each(all, "summaries", "Summaries accepted", "outcome", ["stored", "repeat"]);
        let overflowed = Counter::default();
        let help = "Summaries stored with an overflow value in place of a label";
        all.register("overflowed_summaries", help, overflowed.clone());
        // The second reason no longer occurs. Its series stays, for the alerts that name it.
        let [invalid, _] = add_each(
            all,
            "refused_summaries",
            "Summaries refused for good",
            "reason",
            ["invalid", "store_limit"],
        );
        let [busy_queries, timed_out_queries, failed_queries] = add_each(
            all,
            "refused_queries",
            "Reads not answered",
            "reason",
            ["busy", "store_timeout", "store_error"],
        );
        let commit_seconds = Histogram::new(exponential_buckets(0.001, 4.0, 8));
        all.register(
            "commit_seconds",
            "How long a write to the store took",
            commit_seconds.clone(),
        );
        Self {
            ready: add(all, "ready", "1 if /readyz succeeds"),
            requests: add(all, "requests", "Posts of summaries, whatever became of them"),
            refused_requests: add_each(
                all,
                "refused_requests",
                "Posts refused as a whole",
                "reason",
                REASONS,
            ),
            connections: add(all, "connections", "Open connections"),
            body_bytes: add(all, "body_bytes", "Bytes of large bodies that are being received"),
            queued_bytes: add(
                all,
                "queued_bytes",
                "Estimated bytes of summaries that wait for the store",
            ),
            queries: add(all, "queries", "Reads that run or wait"),
            deleted: add(all, "retention_deleted_summaries", "Summaries that retention deleted"),
            failed_deletions: add(all, "retention_failures", "Runs of retention that failed"),
            stored,
            repeats,
            invalid,
            overflowed,
            commit_seconds,
            busy_queries,
            timed_out_queries,
            failed_queries,
            registry,
        }
    }

    pub fn count_refusal(&self, reason: Reason) {
        tracing::debug!(reason = REASONS[reason as usize], "refused a request");
        self.refused_requests[reason as usize].inc();
    }

    pub fn count_outcomes(&self, outcomes: &[Outcome]) {
        for outcome in outcomes {
            match outcome {
                Outcome::Stored => self.stored.inc(),
                Outcome::Repeat => self.repeats.inc(),
                Outcome::Overflowed => {
                    self.overflowed.inc();
                    self.stored.inc()
                }
            };
        }
    }
}
