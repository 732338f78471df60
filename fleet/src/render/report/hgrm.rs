//! A report as HdrHistogram's percentile distribution, which its plotters read.

use super::words::title;
use crate::answers::report::{Report, Row};
use crate::model::histogram::{bottom_micros, top_ms};
use std::fmt::Write;

/// Lines for each halving of the distance to 100%, as HdrHistogram prints by default.
const TICKS_PER_HALF: f64 = 5.0;

/// One block for each group, in milliseconds. A plotter wants one group to a file.
pub fn render(report: &Report) -> String {
    let mut text = String::new();
    for row in report.groups.iter().filter(|row| row.count > 0) {
        let _ = writeln!(
            text,
            "#[{} in ms: {}{}]",
            report.signal,
            title(row),
            if row.synthetic { " (synthetic)" } else { "" }
        );
        write_block(&mut text, row);
    }
    text
}

fn write_block(text: &mut String, row: &Row) {
    let (histogram, samples) = (&row.histogram, row.count as f64);
    let total = histogram.total() as f64;
    let _ = writeln!(
        text,
        "{:>12} {:>14} {:>10} {:>14}\n",
        "Value", "Percentile", "TotalCount", "1/(1-Percentile)"
    );
    let (mut share, mut reached) = (0.0, 0.0);
    for (bucket, weight) in histogram.buckets() {
        reached += weight as f64;
        // Where sample intervals differ, a count is the share of the weight times the number of
        // samples.
        let count = (reached / total * samples).round();
        while share <= reached / total && share < 1.0 {
            let _ = writeln!(
                text,
                "{:12.3} {share:.12} {count:10} {:14.2}",
                top_ms(bucket),
                1.0 / (1.0 - share)
            );
            let halvings = (1.0 / (1.0 - share)).log2().floor();
            share += 1.0 / (TICKS_PER_HALF * 2f64.powf(halvings + 1.0));
            if count >= samples {
                break;
            }
        }
    }
    let _ = writeln!(text, "{:12.3} {:.12} {:10}", row.max, 1.0, row.count);
    let middle_ms =
        |bucket| f64::from((bottom_micros(bucket) + bottom_micros(bucket + 1)) / 2) / 1000.0;
    let mean_of = |value: &dyn Fn(f64) -> f64| {
        histogram
            .buckets()
            .map(|(bucket, weight)| value(middle_ms(bucket)) * weight as f64)
            .sum::<f64>()
            / total
    };
    let mean = mean_of(&|ms| ms);
    let _ = writeln!(
        text,
        "#[Mean    = {mean:12.3}, StdDeviation   = {:12.3}]",
        mean_of(&|ms| (ms - mean).powi(2)).sqrt()
    );
    let _ = writeln!(text, "#[Max     = {:12.3}, Total count    = {:12}]", row.max, row.count);
    let _ = writeln!(text, "#[Buckets = {:12}, SubBuckets     = {:12}]", 19, 256);
}
