//! Durations that the app or a plugin measured.

use super::sim::{LAG_ONLY, Sim, ms_at};
use crate::{Closing, Series};

#[test]
fn each_name_and_context_has_a_histogram_of_its_own() {
    let mut sim = Sim::started(1, 1000.0, LAG_ONLY);
    sim.record(Series(7), 100.0, 0);
    sim.record(Series(7), 5000.0, 1);
    sim.record(Series(8), 90_000.0, 0);
    sim.close(Closing::Hide);
    let read = |series, context| {
        let samples = sim.samples_in(Series(series), |each| each == context);
        (samples.len(), (ms_at(&samples, 1.0) / 100.0).floor())
    };
    assert_eq!([read(7, 0), read(7, 1), read(8, 1)], [(1, 1.0), (1, 50.0), (0, 0.0)]);
    assert_eq!(read(8, 0), (1, 600.0), "the top of the range");
    assert!(sim.world().stalls.is_empty());
}

#[test]
fn many_names_in_many_contexts_close_windows_early_and_lose_no_sample() {
    let mut sim = Sim::started(2, 1000.0, LAG_ONLY);
    for context in 0..24 {
        (7..39).for_each(|series| sim.record(Series(series), 10.0, context));
    }
    (0..100_000).for_each(|_| sim.record(Series(39), 10.0, 0));
    sim.close(Closing::Stop);
    for summary in &sim.summaries {
        let histograms: usize = summary.slices.iter().map(|slice| slice.distributions.len()).sum();
        assert!(histograms < 232, "{histograms}");
    }
    assert!((7..39).all(|series| sim.samples(Series(series)).len() == 24));
    assert_eq!(sim.samples(Series(39)).len(), 100_000);
}
