//! Stores raw samples that have the same labels, as records of the signal `task`.

use crate::ingest::import::output::Output;
use crate::model::histogram::bucket_of;
use crate::model::query::CONTEXT;
use crate::model::record::{Record, RecordSlice};
use crate::model::signal::Signal;
use crate::model::user_agent::derive_from_user_agent;
use anyhow::Result;
use loopscope_summary::Labels;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Of one row or interval, and of one record. A store keeps a record's count in 32 bits.
pub const MOST_SAMPLES: u64 = 1_000_000_000;

/// What some samples have in common.
pub struct Samples<'a> {
    /// Those of the context too.
    pub labels: Labels,
    /// Empty if it is unknown.
    pub session: &'a str,
    pub time_ms: i64,
    pub clock_step_micros: u32,
    /// The same whenever these samples are imported.
    pub identity: u64,
}

/// Adds `value` to a hash. Stores keep these hashes: never change it.
pub fn mix(hash: u64, value: u64) -> u64 {
    xxh3_64_with_seed(&value.to_le_bytes(), hash)
}

impl Samples<'_> {
    /// Stores latencies in microseconds, each with its count. They came from so many `rows`.
    pub fn store(
        mut self,
        counts: impl Iterator<Item = (u32, u64)>,
        mut rows: u64,
        output: &mut Output,
    ) -> Result<()> {
        let (mut buckets, mut total) = (Vec::new(), 0);
        for (micros, count) in counts {
            if total + count > MOST_SAMPLES {
                output.store(self.record(&buckets), std::mem::take(&mut rows))?;
                (buckets, total, self.identity) = (Vec::new(), 0, mix(self.identity, 1));
            }
            buckets.push((bucket_of(micros.max(1)), count));
            total += count;
        }
        output.store(self.record(&buckets), rows)
    }

    fn record(&self, buckets: &[(u16, u64)]) -> Record {
        let (context, mut labels): (Labels, Labels) =
            self.labels.clone().into_iter().partition(|(name, _)| name.starts_with(CONTEXT));
        derive_from_user_agent(&mut labels);
        let signals = vec![(Signal::Task, buckets.iter().copied().collect())];
        Record {
            session: if self.session.is_empty() { "samples" } else { self.session }.into(),
            // Positive, and above any `seq` of a summary.
            seq: (self.identity >> 2 | 1 << 62) as i64,
            is_sessionless: self.session.is_empty(),
            time_ms: self.time_ms,
            labels,
            // Only `lag` is weighed by it.
            sample_interval_ms: 1,
            sample_rate: 1.0,
            clock_step_micros: self.clock_step_micros,
            slices: vec![RecordSlice { context, active_ms: 0, signals }],
            ..Record::default()
        }
    }
}
