//! How to serve.

use super::access::Access;
use super::collector::control::Control;
use std::time::Duration;

/// How much may be under way before requests are told to come back later.
#[derive(Clone, Copy)]
pub struct Capacity {
    /// Of large bodies that are being received.
    pub body_bytes: usize,
    /// Of summaries that wait for the store.
    pub queued_bytes: usize,
    /// How long a post waits for the store.
    pub commit_wait: Duration,
    /// Reads that run or wait.
    pub queries: usize,
    /// How long a read takes at the most, with its wait.
    pub query_wait: Duration,
    /// A page or insights that took longer than this are served from their last result.
    pub quick_answer: Duration,
    /// Up to so many sessions in the store, a page waits for its problems to be found.
    pub small_store_sessions: u64,
}

impl Default for Capacity {
    fn default() -> Self {
        Self {
            body_bytes: 64 << 20,
            queued_bytes: 128 << 20,
            // The package gives a request 20 s, and should hear `Retry-After` before that.
            commit_wait: Duration::from_secs(15),
            queries: 32,
            query_wait: Duration::from_secs(300),
            quick_answer: Duration::from_millis(600),
            small_store_sessions: 30_000,
        }
    }
}

/// How to serve.
pub struct Settings {
    /// Who may read.
    pub access: Access,
    /// What to tell devices.
    pub control: Control,
    /// How long summaries are kept; for ever if `None`.
    pub retention_ms: Option<i64>,
    /// Checked whenever insights are asked for.
    pub budgets: Vec<String>,
    /// How long after SIGTERM it is not ready but still serves, so that a load balancer can notice.
    pub drain: Duration,
    /// Whether the store answered just now. If not, the collector begins as not ready.
    pub is_store_up: bool,
    /// When to push back.
    pub capacity: Capacity,
}

impl Settings {
    /// No orders for devices, and nothing deleted.
    pub fn new(access: Access) -> Self {
        let (control, capacity) = Default::default();
        Self {
            access,
            control,
            retention_ms: None,
            budgets: Vec::new(),
            drain: Duration::ZERO,
            is_store_up: true,
            capacity,
        }
    }
}
