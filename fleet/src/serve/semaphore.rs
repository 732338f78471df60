//! A bounded amount of something, such as memory, that requests take shares of. Nobody waits for
//! it.

use prometheus_client::metrics::gauge::Gauge;
use std::sync::Arc;
use tokio::sync::{self, OwnedSemaphorePermit};

#[derive(Clone)]
pub struct Semaphore {
    size: usize,
    free: Arc<sync::Semaphore>,
    in_use: Gauge,
}

/// A part of it, given back when it is dropped.
pub struct Permit {
    permit: OwnedSemaphorePermit,
    in_use: Gauge,
}

impl Semaphore {
    pub fn new(size: usize, in_use: &Gauge) -> Self {
        Self { size, free: Arc::new(sync::Semaphore::new(size)), in_use: in_use.clone() }
    }

    /// More than the whole takes the whole, or it would be told to come back for ever.
    pub fn try_acquire(&self, amount: usize) -> Option<Permit> {
        let permit = self
            .free
            .clone()
            .try_acquire_many_owned(amount.min(self.size).try_into().ok()?)
            .ok()?;
        self.in_use.inc_by(permit.num_permits() as i64);
        Some(Permit { permit, in_use: self.in_use.clone() })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.in_use.dec_by(self.permit.num_permits() as i64);
    }
}
