//! The probe's encoder and percentiles against the library's.

use super::sim::{LAG_ONLY, Sim, decode, empty_histogram};
use crate::Distribution;
use crate::contexts::Slot;
use crate::counts::{Counts, Sample};
use crate::time::Micros;
use base64::prelude::*;
use hdrhistogram::serialization::{Serializer, V2Serializer};
use loopscope_summary::Signal;

fn encode(values: &[u32]) -> Distribution<String> {
    let mut counts = Counts::new();
    for &value in values {
        counts.record(Sample { slot: Slot(0), series: Signal::Lag.into(), value: Micros(value) });
    }
    counts.distributions(&Sim::new(0, 10.0, LAG_ONLY).host, Slot(0)).remove(0)
}

#[test]
fn the_formats_example_comes_out_byte_for_byte() {
    let hdr = "HISTFAAAADt4AQEwAM//HISTEwAAAAgAAAAAAAAAAgAAAAAAAAABAAAAAAOThwA/8AAAAAAAAAkG5wcC8Q8CbK0Fnw==".into();
    let expected = Distribution {
        count: 5,
        series: Signal::Lag.into(),
        percentiles_ms: [0.005, 1.003, 250.879, 250.879, 250.879],
        hdr,
    };
    assert_eq!(encode(&[5, 1000, 5, 250_000, 5]), expected);
}

#[test]
fn random_histograms_match_the_librarys_bytes_and_percentiles() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (count, spread) = (rng.usize(0..if seed % 2 == 0 { 3000 } else { 20 }), rng.f64());
        let values: Vec<_> = (0..count)
            .map(|_| 60e6_f64.powf(rng.f64() * spread) as u32)
            .chain([60_000_000])
            .collect();
        let mut histogram = empty_histogram();
        values.iter().for_each(|&value| histogram.record(value.into()).unwrap());
        let mut plain = Vec::new();
        V2Serializer::new().serialize(&histogram, &mut plain).unwrap();

        let Distribution { count, percentiles_ms, hdr, .. } = encode(&values);
        let expected =
            [0.5, 0.75, 0.9, 0.99, 1.0].map(|at| histogram.value_at_quantile(at) as f64 / 1000.0);
        assert_eq!((u64::from(count), percentiles_ms), (histogram.len(), expected), "seed {seed}");
        let bytes = BASE64_STANDARD.decode(&hdr).unwrap();
        assert_eq!(bytes[15..bytes.len() - 4], plain, "seed {seed}");
        assert!(decode(&hdr) == histogram, "seed {seed}");
    }
}
