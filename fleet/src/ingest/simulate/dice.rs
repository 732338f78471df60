//! Seeded draws for made-up fleets.

/// A source of random numbers.
pub struct Dice(fastrand::Rng);

impl Dice {
    /// The same seed gives the same draws.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0.u64(..)
    }

    /// Above 0, and at most 1.
    pub fn uniform(&mut self) -> f64 {
        1.0 - self.0.f64()
    }

    /// A value whose logarithm is normal, with this median and standard deviation.
    pub fn log_normal(&mut self, median: f64, sigma: f64) -> f64 {
        let normal =
            (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos();
        median * (sigma * normal).exp()
    }

    /// One of the two whole numbers around `mean`, with that mean.
    pub fn round(&mut self, mean: f64) -> usize {
        (mean + self.0.f64()) as usize
    }

    /// The index of one of `weights`, in proportion to them.
    pub fn pick(&mut self, weights: impl Iterator<Item = f64> + Clone) -> usize {
        let mut left = self.0.f64() * weights.clone().sum::<f64>();
        let passed = weights.clone().take_while(|weight| {
            left -= weight;
            left >= 0.0
        });
        passed.count().min(weights.count() - 1)
    }

    /// What a clock that steps by `step_ms` reads for a duration that began at a random phase.
    pub fn read_clock(&mut self, ms: f64, step_ms: f64) -> f64 {
        (ms / step_ms + self.0.f64()).floor() * step_ms
    }
}
