//! Histograms of microseconds with HdrHistogram's buckets, holding only those that have samples.
//!
//! The `hdrhistogram` crate allocates 20 KB for each histogram, whatever its header asks for. The
//! collector decodes tens of thousands a second from strangers, so this reads the format itself.
//! Tests compare the two.

mod accumulator;
mod buckets;
mod sparse;
pub mod wire;

pub use accumulator::{Accumulator, DenseBudget};
pub use buckets::{BUCKETS, bottom_micros, bucket_of, top_ms};
pub use sparse::Histogram;
