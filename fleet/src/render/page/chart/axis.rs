//! The scales of charts, and their ticks.

use super::series::Series;
use crate::model::time::{DAY_MS, HOUR_MS};
use jiff::Timestamp;

/// A histogram holds a reading of zero as this.
pub const ZERO_MS: f64 = 0.001;
const MOST_TIME_TICKS: i64 = 8;

/// The shortest round length of time that is at least `least_ms`.
fn round_time_ms(least_ms: i64) -> i64 {
    let minutes = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map(|minutes| minutes * 60_000);
    let mut steps = [1000, 5000, 10_000, 30_000].into_iter().chain(minutes);
    steps.find(|step| *step >= least_ms).unwrap_or((least_ms + DAY_MS - 1) / DAY_MS * DAY_MS)
}

/// A scale from `low` to `high`, with labelled ticks.
#[derive(Clone)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
    pub is_log: bool,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// With a tick at each power of ten, and between them where those are few.
    pub fn log(low: f64, high: f64, name: impl Fn(f64) -> String) -> Self {
        let decades = (high / low).log10();
        let multiples: &[f64] = if decades <= 2.6 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = (low.log10().floor() as i32..=high.log10().ceil() as i32)
            .map(|power| 10f64.powi(power));
        let values =
            powers.flat_map(|power| multiples.iter().map(move |multiple| power * multiple));
        let ticks = values.filter(|value| (low * 0.999..=high * 1.001).contains(value));
        Self { low, high, is_log: true, ticks: ticks.map(|value| (value, name(value))).collect() }
    }

    /// From zero to a round number that holds `most`.
    pub fn linear(most: f64, name: impl Fn(f64) -> String) -> Self {
        let power = 10f64.powf((most / 4.0).log10().floor());
        let step =
            [1.0, 2.0, 5.0].map(|each| each * power).into_iter().find(|step| step * 4.0 >= most);
        let step = step.unwrap_or(10.0 * power);
        let steps = (most / step).ceil();
        let ticks = (0..=steps as u32)
            .map(|index| f64::from(index) * step)
            .map(|value| (value, name(value)));
        Self { low: 0.0, high: steps * step, is_log: false, ticks: ticks.collect() }
    }

    /// From zero to `most`, in a figure's `unit`, which is milliseconds if there is none.
    pub fn of_unit(unit: Option<&str>, most: f64) -> Self {
        match unit {
            None => {
                Self::linear(
                    most.max(0.01),
                    |ms| if ms == 0.0 { "0".into() } else { latency_name(ms) },
                )
            }
            Some("share") => Self::linear(most.max(0.001), share_name),
            Some(unit) => Self::linear(most.max(1.0), |value| format!("{} {unit}", plain(value))),
        }
    }

    /// For latencies between two values, on a log scale.
    pub fn latency(least_ms: f64, most_ms: f64) -> Self {
        LatencyAxis::between(least_ms, most_ms).axis()
    }

    /// For points in UTC that are `step_ms` apart, with half a step to spare at each end.
    pub fn time(first_ms: i64, last_ms: i64, step_ms: i64) -> Self {
        let tick_ms = round_time_ms(((last_ms - first_ms) / MOST_TIME_TICKS).max(step_ms));
        let pattern = match tick_ms {
            DAY_MS.. => "%b %-d",
            _ if last_ms - first_ms >= DAY_MS => "%a %H:%M",
            60_000.. => "%H:%M",
            _ => "%H:%M:%S",
        };
        let tick = |ms: i64| {
            Some((ms as f64, Timestamp::from_millisecond(ms).ok()?.strftime(pattern).to_string()))
        };
        let start_ms = first_ms + (-first_ms).rem_euclid(tick_ms.min(DAY_MS));
        let ticks = (start_ms..=last_ms).step_by(tick_ms as usize).filter_map(tick).collect();
        let margin = step_ms as f64 / 2.0;
        Self { low: first_ms as f64 - margin, high: last_ms as f64 + margin, is_log: false, ticks }
    }

    /// For the age of a session, up to `most_ms`.
    pub fn age(most_ms: f64) -> Self {
        let tick_ms = round_time_ms(most_ms as i64 / MOST_TIME_TICKS);
        let units = [(HOUR_MS, "h"), (60_000, "min")];
        let (unit_ms, unit) =
            units.into_iter().find(|(ms, _)| tick_ms >= *ms).unwrap_or((1000, "s"));
        let ticks = (0..=most_ms as i64).step_by(tick_ms as usize);
        let ticks = ticks.map(|ms| (ms as f64, format!("{} {unit}", ms / unit_ms))).collect();
        Self { low: 0.0, high: most_ms.max(1000.0), is_log: false, ticks }
    }

    /// Where `value` lies, from 0 to 1. One that is off the scale lies at its end.
    pub fn place(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.is_log { value.ln() } else { value };
        (scaled(value.clamp(self.low, self.high)) - scaled(self.low))
            / (scaled(self.high) - scaled(self.low))
    }
}

/// A range of latency that several charts can share: from a power of ten, over whole tenths of a
/// decade.
#[derive(Clone, Copy)]
pub struct LatencyAxis {
    pub(super) low_ms: f64,
    pub(super) high_ms: f64,
}

impl LatencyAxis {
    /// Holds every series up to the `share` of its samples. It goes under 0.1 ms only where most
    /// samples do.
    pub fn around(series: &[Series], share: f64) -> Self {
        let least = |each: &Series| {
            let median = each.histogram.ms_at(0.5);
            let typical = if median > ZERO_MS { median } else { each.clock_step_ms };
            (each.histogram.ms_at(0.001) - each.clock_step_ms).max((typical / 2.0).min(0.1))
        };
        let most = |each: &Series| each.histogram.ms_at(share) * 1.1 + each.clock_step_ms;
        Self::between(
            series.iter().map(least).fold(1e4, f64::min),
            series.iter().map(most).fold(0.0, f64::max),
        )
    }

    pub(super) fn between(least_ms: f64, most_ms: f64) -> Self {
        let low = (least_ms.max(0.001).log10() + 1e-9).floor();
        Self {
            low_ms: 10f64.powf(low),
            high_ms: 10f64.powf(((most_ms.log10() * 10.0).ceil() / 10.0).max(low + 1.0)),
        }
    }

    pub(super) fn axis(self) -> Axis {
        Axis::log(self.low_ms, self.high_ms, latency_name)
    }
}

/// A round number, without the error that arithmetic left in it.
fn plain(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

pub fn latency_name(ms: f64) -> String {
    match plain(ms) {
        1000.0.. => format!("{} s", plain(ms / 1000.0)),
        ..0.1 => format!("{} µs", plain(ms * 1000.0)),
        ms => format!("{ms} ms"),
    }
}

pub fn share_name(share: f64) -> String {
    format!("{}%", plain(share * 100.0))
}

pub fn count_name(count: f64) -> String {
    let units = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, suffix) =
        units.into_iter().find(|(unit, _)| plain(count) >= *unit).unwrap_or((1.0, ""));
    format!("{}{suffix}", plain(count / unit))
}
