//! `loopscope simulate`.

use super::store_arg::StoreArg;
use crate::ingest::simulate::Fleet;
use crate::model::text::count;
use crate::model::time::{DAY_MS, now_ms, parse_moment};
use crate::store::{IfMissing, Outcome};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressIterator};
use loopscope_summary::Summary;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const BATCH: usize = 5000;

#[derive(clap::Args)]
pub struct Args {
    /// The same seed gives the same sessions
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Thousands of models, firmwares and user agents, as in a real fleet, in place of five models
    #[arg(long)]
    long_tail: bool,
    /// How many sessions; each has about 1.5 summaries, or 3 in the long tail
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    sessions: u64,
    /// Over how many days
    #[arg(long, value_name = "N", default_value_t = 28)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=3650))]
    days: u32,
    /// When they end. Default: the start of today, UTC
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Write summaries as JSON Lines to this file, or to - for standard output, and not to the
    /// store
    #[arg(long, short, value_name = "FILE", conflicts_with = "store")]
    output: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let now = now_ms();
    let until_ms =
        args.until.as_deref().map_or(Ok(now - now % DAY_MS), |text| parse_moment(text, now))?;
    let fleet = Fleet { seed: args.seed, sessions: args.sessions, days: args.days, until_ms };
    let sessions: Box<dyn Iterator<Item = Vec<Summary>>> =
        if args.long_tail { Box::new(fleet.long_tail()) } else { Box::new(fleet.sessions()) };
    let summaries = sessions.progress_with(
        ProgressBar::new(args.sessions).with_finish(indicatif::ProgressFinish::AndClear),
    );
    match &args.output {
        Some(path) => write_lines(summaries.flatten(), path)?,
        None => store(summaries.flatten(), &args.store)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn write_lines(summaries: impl Iterator<Item = Summary>, path: &Path) -> Result<()> {
    let mut output: BufWriter<Box<dyn Write>> = BufWriter::new(if path.as_os_str() == "-" {
        Box::new(std::io::stdout().lock())
    } else {
        Box::new(
            std::fs::File::create(path)
                .with_context(|| format!("cannot write {}", path.display()))?,
        )
    });
    for summary in summaries {
        writeln!(output, "{}", serde_json::to_string(&summary)?)?;
    }
    Ok(output.flush()?)
}

fn store(summaries: impl Iterator<Item = Summary>, location: &StoreArg) -> Result<()> {
    let store = location.open(IfMissing::Create)?;
    let mut records = summaries.map(|summary| crate::ingest::validate(summary, None)).peekable();
    let (mut stored, mut repeats) = (0, 0);
    while records.peek().is_some() {
        for outcome in store.insert(&records.by_ref().take(BATCH).collect::<Result<Vec<_>>>()?)? {
            match outcome {
                Outcome::Stored | Outcome::Overflowed => stored += 1,
                Outcome::Repeat => repeats += 1,
            }
        }
    }
    let repeated = if repeats > 0 {
        format!("; {} were there already", count(repeats))
    } else {
        String::new()
    };
    super::io::emit(
        &format!(
            "Stored {} synthetic summaries{repeated}. Try: loopscope report --by model, or \
             loopscope insights\n",
            count(stored)
        ),
        None,
    )
}
