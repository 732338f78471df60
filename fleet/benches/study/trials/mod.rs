//! The study's cases. Each makes up a fleet, asks what the command would, and judges the answer.

mod ask;
mod changes;
mod fleet;
mod independent;
mod intervals;
mod judge;
mod known;
mod measure;
mod quiet;
mod store;

use loopscope::ingest::simulate::dice::Dice;

/// One question about one fleet.
#[derive(Debug)]
pub struct Outcome {
    /// The right answer, in a few words.
    pub question: String,
    pub is_right: bool,
    /// What came out.
    pub answer: String,
}

/// What one run of a case is given.
pub struct Run {
    dice: Dice,
    /// Multiplies the number of sessions.
    scale: f64,
}

type Trial = dyn Fn(&mut Run) -> Vec<Outcome> + Sync;

/// One kind of fleet.
pub struct Case {
    pub name: String,
    trial: Box<Trial>,
}

impl Case {
    fn new(name: &str, trial: impl Fn(&mut Run) -> Vec<Outcome> + Sync + 'static) -> Self {
        Self { name: name.into(), trial: Box::new(trial) }
    }

    /// The name is part of the seed, so that no two cases share a lucky or an unlucky fleet.
    pub fn run(&self, seed: u64, scale: f64) -> Vec<Outcome> {
        let seed = xxhash_rust::xxh3::xxh3_64_with_seed(self.name.as_bytes(), seed);
        (self.trial)(&mut Run { dice: Dice::new(seed), scale })
    }
}

/// Every case.
pub fn cases() -> Vec<Case> {
    [quiet::cases(), changes::cases(), independent::cases(), intervals::cases()]
        .into_iter()
        .flatten()
        .collect()
}
