//! The exporter's own figures.

use crate::system::instruments::{add, add_each};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

/// How an export is doing.
#[derive(Clone, Default)]
#[allow(missing_docs, reason = "each has its help text below")]
pub struct Health {
    pub done_until: Gauge,
    pub groups: Counter,
    pub sent: Counter,
    pub lost: Counter,
    pub receiver_failures: Counter,
    pub store_failures: Counter,
    pub folded: Gauge,
    pub left_out: Counter,
    pub late_ms: Counter,
}

impl Health {
    /// Figures that `registry` shows.
    pub fn new(registry: &mut Registry) -> Self {
        let all = registry.sub_registry_with_prefix("loopscope_exporter");
        let [sent, lost] = add_each(all, "points", "OTLP data points", "outcome", ["sent", "lost"]);
        let [receiver_failures, store_failures] = add_each(
            all,
            "retries",
            "Attempts that failed and are made again",
            "of",
            ["receiver", "store"],
        );
        Self {
            done_until: add(
                all,
                "done_until_seconds",
                "The end of the last interval that is done, in epoch time",
            ),
            groups: add(
                all,
                "groups",
                "Combinations of values with samples, over all intervals and signals",
            ),
            folded: add(
                all,
                "overflow_groups",
                "Combinations of values in the last interval's overflow",
            ),
            left_out: add(
                all,
                "left_out_groups",
                "Combinations of values with no place even in the overflow",
            ),
            late_ms: add(
                all,
                "late_milliseconds",
                "Observed time that arrived in the hour after its export",
            ),
            sent,
            lost,
            receiver_failures,
            store_failures,
        }
    }
}
