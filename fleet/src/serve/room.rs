//! A bounded amount of something, such as memory, that requests take shares of. Nobody waits for it.

use prometheus_client::metrics::gauge::Gauge;
use std::sync::Arc;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

#[derive(Clone)]
pub struct Room {
    size: usize,
    free: Arc<Semaphore>,
    in_use: Gauge,
}

/// A share, given back when it is dropped.
pub struct Taken {
    permit: OwnedSemaphorePermit,
    in_use: Gauge,
}

impl Room {
    pub fn new(size: usize, in_use: &Gauge) -> Self {
        Self { size, free: Arc::new(Semaphore::new(size)), in_use: in_use.clone() }
    }

    /// More than the whole takes the whole, or it would be told to come back for ever.
    pub fn take(&self, amount: usize) -> Option<Taken> {
        let permit = self
            .free
            .clone()
            .try_acquire_many_owned(amount.min(self.size).try_into().ok()?)
            .ok()?;
        self.in_use.inc_by(permit.num_permits() as i64);
        Some(Taken { permit, in_use: self.in_use.clone() })
    }
}

impl Drop for Taken {
    fn drop(&mut self) {
        self.in_use.dec_by(self.permit.num_permits() as i64);
    }
}
