//! Chooses which sessions' evidence to read when there is too much.

use crate::model::attachment::MAX_ATTACHMENT_BYTES;

/// Sampling goes by 32 bits of a session's hash, so the rates are 2^0 to 2^32.
const LEVELS: usize = 33;

/// The size of one group's evidence.
#[derive(Clone)]
pub struct EvidenceSize {
    /// By the level of the sessions: those of level `n` are in every sample up to one in 2^n.
    bytes: [u64; LEVELS],
}

impl Default for EvidenceSize {
    fn default() -> Self {
        Self { bytes: [0; LEVELS] }
    }
}

impl EvidenceSize {
    /// `number` is the upper half of a session's hash, or any number with as many trailing zeros.
    pub fn add(&mut self, number: u64, bytes: u64) {
        self.bytes[(number.trailing_zeros() as usize).min(LEVELS - 1)] += bytes;
    }

    fn bytes_at(&self, one_in: u64) -> u64 {
        self.bytes.iter().skip(one_in.ilog2() as usize).sum()
    }
}

/// The rate of each group, as a power of two. All groups get the same allowance of bytes, the
/// greatest at which the whole fits. So only the largest are thinned, and no more than is needed.
pub fn evidence_rates(groups: &[EvidenceSize]) -> Vec<u64> {
    let totals: Vec<u64> = groups.iter().map(|group| group.bytes_at(1)).collect();
    let rates = |allowance: u64| {
        totals.iter().map(move |total| total.div_ceil(allowance).next_power_of_two())
    };
    let fits = |allowance| {
        let sizes = groups.iter().zip(rates(allowance)).map(|(group, rate)| group.bytes_at(rate));
        sizes.sum::<u64>() <= MAX_ATTACHMENT_BYTES as u64
    };
    let (mut fitting, mut too_large) = (1, totals.iter().max().map_or(1, |most| most + 1));
    while fitting + 1 < too_large {
        let middle = fitting.midpoint(too_large);
        if fits(middle) { fitting = middle } else { too_large = middle }
    }
    rates(fitting).collect()
}
