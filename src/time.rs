//! Units of time.

use loopscope_summary::{HIGHEST_MICROS, LOWEST_MICROS};
use std::cmp::Ordering;
use std::ops::{Add, AddAssign, Mul, Sub};

/// A reading of the monotonic clock, or a duration.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Millis(pub f64);

// `f64::min`, `max` and `round` are library calls in WebAssembly; a comparison and `floor` are
// single instructions.
impl Millis {
    pub(crate) const NEVER: Self = Self(f64::INFINITY);

    pub(crate) fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    pub(crate) fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    pub(crate) fn rounded(self) -> f64 {
        (self.0 + 0.5).floor()
    }
}

// Derived, each comparison would go through `partial_cmp`, which a build for size does not fold
// away.
impl PartialOrd for Millis {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.partial_cmp(&other.0)
    }
    fn lt(&self, other: &Self) -> bool {
        self.0 < other.0
    }
    fn le(&self, other: &Self) -> bool {
        self.0 <= other.0
    }
    fn gt(&self, other: &Self) -> bool {
        self.0 > other.0
    }
    fn ge(&self, other: &Self) -> bool {
        self.0 >= other.0
    }
}

impl Add for Millis {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Millis {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Millis {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<f64> for Millis {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor)
    }
}

/// A duration inside the range of a histogram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Micros(pub u32);

impl From<Millis> for Micros {
    fn from(duration: Millis) -> Self {
        // The cast saturates, so a negative reading of a coarse clock becomes the lowest value.
        Self(((duration.0 * 1000.0 + 0.5) as u32).clamp(LOWEST_MICROS, HIGHEST_MICROS))
    }
}
