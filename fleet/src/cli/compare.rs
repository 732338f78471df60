//! `loopscope compare`.

use super::io::{emit, to_json};
use super::selection::SelectionArgs;
use super::store_arg::StoreArg;
use crate::answers::compare::{Request, Verdict};
use crate::render::compare;
use crate::store::IfMissing;
use anyhow::Result;
use std::process::ExitCode;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    /// For a pull request
    #[value(alias = "md")]
    Markdown,
}

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 for no regression, 1 for one, 2 for an error and 3 for too little \
        data."
)]
pub struct Args {
    /// A version, or conditions such as build=abc or tags.arm=control, with commas between
    base: String,
    /// Likewise
    candidate: String,
    /// Judge only this signal, or unclean, gaps or errors. Default with --stat: lag
    #[arg(long, value_name = "NAME")]
    signal: Option<String>,
    /// Judge only this percentile, or busyShare, hangRate or typicalWait. Default with --signal: p90
    #[arg(long, value_name = "STAT")]
    stat: Option<String>,
    /// The least change that fails, in percent
    #[arg(long, value_name = "PERCENT", default_value = "10", value_parser = parse_percent)]
    threshold: f64,
    /// And in milliseconds. Default: 5 for lag, else 0
    #[arg(long, value_name = "MS")]
    threshold_ms: Option<f64>,
    /// The least number of runs, or sessions, on each side
    #[arg(long, value_name = "N", default_value_t = 5)]
    #[arg(value_parser = clap::value_parser!(u64).range(3..), alias = "min-sessions")]
    min_runs: u64,
    /// What must be alike, beside the device. Default: every context label
    #[arg(long, value_name = "DIM[,DIM]", value_delimiter = ',')]
    alike: Vec<String>,
    #[command(flatten)]
    selection: SelectionArgs,
    /// How to write it
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let request = Request {
        base: args.base,
        candidate: args.candidate,
        signal: args.signal,
        stat: args.stat,
        threshold: args.threshold,
        threshold_ms: args.threshold_ms,
        min_runs: args.min_runs,
        alike: args.alike,
        selection: args.selection.into(),
    };
    let comparison =
        request.run(&*args.store.open(IfMissing::Refuse)?, crate::model::time::now_ms())?;
    let text = match args.format {
        Format::Table => compare::text(&comparison),
        Format::Json => to_json(&compare::json(&comparison))?,
        Format::Markdown => compare::markdown(&comparison),
    };
    // The verdict stands even if nobody reads the text.
    let _ = emit(&text, None).inspect_err(|error| eprintln!("loopscope: {error}"));
    Ok(ExitCode::from(match comparison.verdict {
        Verdict::NoRegression => 0,
        Verdict::Regression => 1,
        Verdict::TooLittleData => 3,
    }))
}

fn parse_percent(text: &str) -> Result<f64, std::num::ParseFloatError> {
    text.trim_end_matches('%').parse()
}
