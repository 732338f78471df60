//! Random stalls, hides, gaps, context changes and flushes, against an oracle that knows every due
//! time.

use super::sim::{LAG_ONLY, OVERFLOW, Sim, empty_histogram};
use crate::{Closing, MAX_CONTEXTS, Millis};
use hdrhistogram::Histogram;
use loopscope_summary::Signal;
use std::collections::BTreeMap;

/// What happened on the page, with no knowledge of the probe's insides.
#[derive(Default)]
struct Log {
    /// When the loop was free.
    free: Vec<(f64, f64)>,
    context_changes: Vec<(f64, u32)>,
    /// How each run of due times ended: when, and whether what was overdue then still counts.
    ends: Vec<(f64, bool)>,
    active_ms: f64,
    gaps: u32,
}

fn play(seed: u64, contexts: u32) -> (Sim, Log) {
    let mut rng = fastrand::Rng::with_seed(seed);
    // Powers of two keep the arithmetic exact.
    let interval = [16.0, 128.0, 1024.0][rng.usize(..3)];
    let mut sim = Sim::new(seed, interval, LAG_ONLY);
    sim.config.flush_interval = Millis([2000.0, 300_000.0][rng.usize(..2)]);
    sim.world().whole_gaps_of = Some(interval);
    sim.start();
    let mut log = Log::default();
    let idle = |sim: &mut Sim, log: &mut Log, ms: u32| {
        log.free.push((sim.now(), sim.now() + f64::from(ms)));
        log.active_ms += f64::from(ms);
        sim.idle(ms.into());
    };
    for _ in 0..150 {
        // Windows must stay open for longer to see many contexts.
        let step = if contexts as usize > MAX_CONTEXTS {
            rng.u32(..100).min(rng.u32(60..110))
        } else {
            rng.u32(..100)
        };
        match step {
            // Long enough for held samples to settle, whose own tests are in `suspension`.
            0..25 => idle(&mut sim, &mut log, rng.u32(30..1500)),
            25..50 => {
                let longest = [5, 300, 2500][rng.usize(..3)];
                let ms = f64::from(rng.u32(1..longest));
                log.active_ms += ms;
                sim.block(ms);
            }
            50..92 => {
                let context = rng.u32(..contexts);
                log.context_changes.push((sim.now(), context));
                sim.set_context(context);
            }
            92..94 => drop(sim.summarize(Closing::Snapshot)),
            94..96 => drop(sim.close(Closing::Flush)),
            96..99 => {
                let closing = [Closing::Hide, Closing::Stop][rng.usize(..2)];
                log.ends.push((sim.now(), closing == Closing::Stop));
                sim.close(closing);
                assert_eq!(sim.queued_tasks(), 0);
                sim.block(rng.u32(1..100_000).into());
                sim.start();
            }
            _ => {
                sim.summarize(Closing::Snapshot);
                log.ends.push((sim.now(), false));
                log.gaps += 1;
                sim.block(rng.u32(45_000..1_000_000).into());
                idle(&mut sim, &mut log, 100);
            }
        }
    }
    log.ends.push((sim.now(), true));
    sim.close(Closing::Stop);
    (sim, log)
}

fn expected_samples(sim: &Sim, log: &Log) -> BTreeMap<u32, Histogram<u64>> {
    let mut expected = BTreeMap::new();
    let runs = sim.world().runs.clone();
    assert_eq!(runs.len(), log.ends.len());
    for ((mut due, gaps), &(end, overdue_counts)) in runs.into_iter().zip(&log.ends) {
        for gap in gaps {
            due += gap;
            let served = log.free.iter().find(|(_, to)| due <= *to).map(|(from, _)| due.max(*from));
            let served = served
                .filter(|served| *served <= end)
                .or(Some(end).filter(|_| overdue_counts && due <= end));
            let Some(served) = served else { continue };
            let context = log
                .context_changes
                .iter()
                .rfind(|(at, _)| *at < due)
                .map_or(0, |(_, context)| *context);
            let micros = (((served - due) * 1000.0) as u64).max(1);
            expected.entry(context).or_insert_with(empty_histogram).record(micros).unwrap();
        }
        assert!(due > end || !overdue_counts, "due times stopped at {due}, before {end}");
    }
    expected
}

#[test]
fn every_sample_counts_once_with_its_wait_and_its_context() {
    for seed in 0..150 {
        let (sim, log) = play(seed, 6);
        let mut expected = expected_samples(&sim, &log);
        for context in 0..6 {
            let expected = expected.remove(&context).unwrap_or_else(empty_histogram);
            let counted = sim.samples_in(Signal::Lag, |each| each == context);
            assert!(
                counted == expected,
                "seed {seed}, context {context}: {} for {}",
                counted.len(),
                expected.len()
            );
        }
        let slices = sim.summaries.iter().flat_map(|summary| &summary.slices);
        assert_eq!(slices.map(|slice| slice.active_ms).sum::<f64>(), log.active_ms, "seed {seed}");
        assert_eq!(
            sim.summaries.iter().map(|summary| summary.dropped.gap).sum::<u32>(),
            log.gaps,
            "seed {seed}"
        );
    }
}

#[test]
fn contexts_past_the_limit_overflow_and_lose_no_sample() {
    let mut overflowed = 0;
    for seed in 0..100 {
        let (sim, log) = play(seed, 1000);
        let mut expected = empty_histogram();
        expected_samples(&sim, &log).values().for_each(|samples| expected.add(samples).unwrap());
        assert!(sim.samples(Signal::Lag) == expected, "seed {seed}");
        assert!(sim.summaries.iter().all(|summary| summary.slices.len() <= MAX_CONTEXTS + 1));
        overflowed += sim.samples_in(Signal::Lag, |context| context == OVERFLOW).len();
    }
    assert!(overflowed > 0, "no run reached the limit");
}
