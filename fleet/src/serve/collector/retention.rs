//! Deletes old summaries, at the start and every hour.

use crate::serve::metrics::Metrics;
use crate::store::Store;
use std::time::Duration;

const PERIOD: Duration = Duration::from_secs(3600);

pub fn enforce(store: &dyn Store, retention_ms: i64, metrics: &Metrics) {
    loop {
        match store.delete_before(crate::model::time::now_ms() - retention_ms) {
            Ok(0) => {}
            Ok(deleted) => {
                metrics.deleted.inc_by(deleted);
                tracing::info!(deleted, "retention deleted old summaries");
            }
            Err(error) => {
                metrics.failed_deletions.inc();
                tracing::error!(error = crate::system::log::causes(&error), "retention failed");
            }
        }
        std::thread::sleep(PERIOD);
    }
}
