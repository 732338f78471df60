//! `loopscope tail`.

use super::io::{emit, variable};
use crate::answers::arrival::Arrivals;
use crate::model::text::count;
use crate::outputs::collector::Collector;
use crate::render::arrivals::line;
use anyhow::Result;
use std::process::ExitCode;
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// One object a line
    Json,
}

#[derive(clap::Args)]
#[command(after_help = "A collector's token goes in LOOPSCOPE_TOKEN. Times are UTC.")]
pub struct Args {
    /// The collector to watch
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8787")]
    collector: String,
    /// Only summaries where DIM=VALUE or DIM!=VALUE, with * as a wildcard. Refusals always show
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
    /// Show the last ten and end
    #[arg(long)]
    once: bool,
    /// How to write them
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let collector = Collector::new(&args.collector, variable("LOOPSCOPE_TOKEN"))?;
    let latest = collector.arrivals(None, &args.conditions)?;
    if !args.once {
        return follow(&collector, &args, latest);
    } else if latest.arrivals.is_empty() {
        eprintln!("Nothing that matches has arrived since the collector started.");
    }
    show(&latest, args.format)?;
    Ok(ExitCode::SUCCESS)
}

/// Shows `last` and all that comes after it, until the output is closed.
fn follow(collector: &Collector, args: &Args, mut last: Arrivals) -> Result<ExitCode> {
    eprintln!("Watching the collector. Press Ctrl-C to stop.");
    show(&last, args.format)?;
    let mut is_down = false;
    loop {
        std::thread::sleep(PERIOD);
        match collector.arrivals(Some(last.count), &args.conditions) {
            // It was started again, and counts from 0.
            Ok(next) if next.started_ms != last.started_ms => last = Arrivals { count: 0, ..next },
            Ok(next) => {
                if std::mem::take(&mut is_down) {
                    eprintln!("The collector answers again.");
                }
                show(&next, args.format)?;
                last = next;
            }
            Err(_) if is_down => {}
            Err(error) => {
                is_down = true;
                eprintln!("Still trying: {error:#}");
            }
        }
    }
}

fn show(latest: &Arrivals, format: Format) -> Result<()> {
    if latest.missed > 0 {
        eprintln!("{} came too fast to be shown.", count(latest.missed));
    }
    latest.arrivals.iter().try_for_each(|arrival| match format {
        Format::Text => emit(&line(arrival), None),
        Format::Json => emit(&(serde_json::to_string(arrival)? + "\n"), None),
    })
}
