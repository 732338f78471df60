//! `cargo bench -p loopscope --bench study [-- RUNS]`: how often the statistics are right, on seeded synthetic fleets.

mod fleet;
mod trials;

use std::collections::BTreeMap;

/// Each kind of interval is drawn for this many models, 2.5 times for each run in all.
const INTERVAL_MODELS: u64 = 20;

fn main() {
    let runs: u64 = std::env::args().find_map(|arg| arg.parse().ok()).unwrap_or(400);
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let work = |thread: usize| {
        let own = |count: u64| (thread as u64..count).step_by(threads);
        let repeats = (runs * 5 / 2).div_ceil(INTERVAL_MODELS) as usize;
        let intervals =
            own(INTERVAL_MODELS).flat_map(|seed| trials::interval_trials(seed, repeats));
        own(runs).flat_map(trials::insight_trials).chain(intervals).collect::<Vec<_>>()
    };
    let mut counts = BTreeMap::<String, (u32, u32)>::new();
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..threads).map(|thread| scope.spawn(move || work(thread))).collect();
        for (question, is_right) in workers.into_iter().flat_map(|worker| worker.join().unwrap()) {
            let count = counts.entry(question).or_default();
            *count = (count.0 + u32::from(is_right), count.1 + 1);
        }
    });
    for (question, (right, all)) in counts {
        println!(
            "{:5.1}%  {right:4} of {all:4}  {question}",
            100.0 * f64::from(right) / f64::from(all)
        );
    }
}
