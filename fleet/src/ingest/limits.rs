//! What the collector and the importer accept. `docs/collector.md` states these; the histograms'
//! own are in `wire`.
//!
//! Whatever the package can send fits.

/// In one request, and so in one summary.
pub const MAX_BODY_BYTES: usize = 1024 * 1024;
/// In one request.
pub const MAX_SUMMARIES: usize = 1000;
/// In one summary.
pub const MAX_SLICES: usize = 128;
/// In each of `app`, `device`, `tags` and a context.
pub const MAX_LABELS: usize = 40;
/// In a label's key, and in `session`.
pub const MAX_KEY_CHARS: usize = 64;
/// In a label's value.
pub const MAX_VALUE_CHARS: usize = 256;
/// In `device.userAgent`.
pub const MAX_USER_AGENT_CHARS: usize = 512;
/// In `plugins`.
pub const MAX_EVIDENCE_BYTES: usize = 128 * 1024;
/// Of a window, which can include a very long standby.
pub const MAX_SPAN_MS: f64 = 366.0 * 86_400_000.0;
/// Of `ageMs`: a set-top box can keep one page open for years.
pub const MAX_AGE_MS: f64 = 100.0 * MAX_SPAN_MS;
/// That one slice's `lag` samples stand for: bounds how far one summary can pull the fleet's
/// figures.
pub const MAX_OBSERVED_MS: u64 = 31 * 86_400_000;
/// Of `probe.sampleIntervalMs`.
pub const MAX_SAMPLE_INTERVAL_MS: f64 = 3_600_000.0;
/// Of `probe.sampleRate`, by which affected time is divided.
pub const MIN_SAMPLE_RATE: f64 = 0.000_001;
/// Of `probe.clockStepMs`.
pub const MAX_CLOCK_STEP_MS: f64 = 1000.0;
