//! Signals, figures, times and amounts in the words of the pages.

use crate::model::query::CONTEXT;
use crate::model::signal::Signal;
use crate::model::text::{count, figure, percent, printable};
use crate::model::time::{self, HOUR_MS};
use crate::stats::comparison::Figure;
use crate::stats::table::Measure;
use loopscope_summary::{Labels, TIMING_PREFIX};

/// What stands for a figure that was not measured.
pub const UNKNOWN: &str = "–";

/// What `signal` measures, in a sentence or two.
pub fn explain(signal: Signal) -> &'static str {
    match signal.name().trim_start_matches(TIMING_PREFIX) {
        _ if !signal.is_timing() => explain_built_in(signal),
        "key-to-screen" => "The time from a key press until the page has finished responding.",
        "screen-change" => "The time from a key press until the new screen has finished drawing.",
        "navigation-frame" => {
            "The length of each frame just after a key press. Over 25 ms is late."
        }
        "video-start" => "The time from asking for a video until the picture moves.",
        "rebuffer" => "How long the picture stood still for lack of data.",
        "rebuffer-with-stall" => "How long the picture stood still while the main thread hung too.",
        "rebuffer-without-stall" => "How long the picture stood still with the main thread free.",
        "video-dropped" => {
            "The milliseconds of each second of video that were lost to dropped frames. Sessions \
             that dropped none are not in it, so it reads high for a fleet."
        }
        _ => "A duration that the app measured itself, with startTiming or record.",
    }
}

fn explain_built_in(signal: Signal) -> &'static str {
    match signal {
        Signal::Task => {
            "How long setTimeout(f, 0) takes to call back. It sees queues of short tasks and \
             misses most long ones, so prefer lag."
        }
        Signal::Microtask => {
            "How long a promise callback waits. It reads about zero under any load, so it is no \
             sign that the page is idle."
        }
        Signal::Raf => {
            "How long requestAnimationFrame takes to call back: up to a frame is healthy."
        }
        Signal::Frame => "The time from one frame to the next: 17 ms at 60 Hz. Over 25 ms is late.",
        Signal::Input => "The time from a key press to the next frame.",
        Signal::Cpu => {
            "How long a fixed piece of arithmetic takes. It shows the speed of the set, not of the \
             app, and can be compared only on one engine and browser."
        }
        Signal::Launch => "The time from the start of the page until the app said it was ready.",
        _ => {
            "How long new work, such as a key press, would have waited for the main thread at a \
             random moment. Under 5 ms is idle."
        }
    }
}

/// The heading under which a list offers `signal`.
pub fn topic(signal: Signal) -> &'static str {
    match signal {
        Signal::Lag | Signal::Task | Signal::Microtask => "How long work waits",
        Signal::Raf | Signal::Frame => "Drawing",
        Signal::Input => "Key presses",
        Signal::Cpu => "The speed of the set",
        Signal::Launch => "Starting",
        Signal::Timing(_) => "Timings",
    }
}

/// What the samples of `signal` are.
pub fn samples_of(signal: Signal) -> &'static str {
    match signal {
        Signal::Lag => "moments",
        Signal::Input => "key presses",
        Signal::Launch => "launches",
        _ if signal.times_frames() => "frames",
        _ => "samples",
    }
}

/// What a percentile of `signal` is, such as "slowest 10% of launches".
pub fn percentile_meaning(signal: Signal, share: f64) -> String {
    let slowest = ((1.0 - share) * 1e6).round() / 1e4;
    format!("slowest {slowest}% of {}", samples_of(signal))
}

/// A figure's name, for a reader who has not met it.
pub fn figure_name(measure: Measure, which: Figure) -> String {
    match (which, measure) {
        (Figure::Percentile(share), Measure::Latency(signal)) => {
            let what = match signal {
                Signal::Lag => "Main-thread wait",
                Signal::Input => "Response to a key",
                Signal::Launch => "Launch",
                Signal::Cpu => "Processor test",
                _ => signal.name().trim_start_matches(TIMING_PREFIX),
            };
            let when =
                if share == 0.5 { "typical".into() } else { percentile_meaning(signal, share) };
            format!("{what}, {when} ({} {signal})", which.name())
        }
        (Figure::Percentile(_), _) => which.name(),
        (Figure::BusyShare, _) => "Busy: time in which work waits over 50 ms".into(),
        (Figure::HangRate, _) => "Freezes: time in which work waits over 250 ms".into(),
        (Figure::TypicalWait, _) => "Typical wait when the page stalls".into(),
        (Figure::Share, Measure::Unclean) => "Sessions that crash".into(),
        (Figure::Share, Measure::Gaps) => "Sessions that go silent".into(),
        (Figure::Share, _) => "Windows with an uncaught error".into(),
        (Figure::Rate, _) => "Blocked time".into(),
    }
}

/// `value` with its `unit`, which is milliseconds if there is none.
pub fn amount(unit: Option<&str>, value: f64) -> String {
    match unit {
        Some("share") => percent(value),
        _ => format!("{} {}", figure(value), unit.unwrap_or("ms")),
    }
}

/// Likewise, of a figure that may not have been measured.
pub fn amount_if_known(unit: Option<&str>, value: Option<f64>) -> String {
    value.filter(|value| value.is_finite()).map_or(UNKNOWN.into(), |value| amount(unit, value))
}

/// Such as "1 session" or "1,200 sessions".
pub fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Such as "45 s", "12 min" or "3.5 h".
pub fn length(ms: f64) -> String {
    match ms / 1000.0 {
        ..10.0 => format!("{} s", figure(ms / 1000.0)),
        seconds @ ..120.0 => format!("{seconds:.0} s"),
        seconds @ ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{} h", figure(ms / HOUR_MS as f64)),
    }
}

/// Such as "2026-03-08 18:05:00", in UTC.
pub fn date_and_time(time_ms: i64) -> String {
    time::moment(time_ms).replace('T', " ").replace('Z', "")
}

/// The days of two times, such as "2026-03-01 to 2026-03-08".
pub fn days(first_ms: i64, last_ms: i64) -> String {
    let [first, last] = [first_ms, last_ms].map(time::day);
    if first == last { first } else { format!("{first} to {last}") }
}

/// Such as "activity=idle, screen=home".
pub fn context(labels: &Labels) -> String {
    let pair = |(key, value): (&String, _)| {
        printable(&format!("{}={value}", key.strip_prefix(CONTEXT).unwrap_or(key)))
    };
    let pairs: Vec<_> = labels.iter().map(pair).collect();
    if pairs.is_empty() { "no context".into() } else { pairs.join(", ") }
}
