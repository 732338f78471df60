//! `loopscope report`.

use super::io::{emit, to_json};
use super::selection::SelectionArgs;
use super::store_arg::StoreArg;
use crate::answers::distributions;
use crate::answers::report::Request;
use crate::render::page::address::Address;
use crate::render::page::distributions::Page;
use crate::render::page::frame::Medium;
use crate::render::report::{csv, hgrm, table};
use crate::store::IfMissing;
use anyhow::Result;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
    /// HdrHistogram's percentile distribution
    Hgrm,
    /// The dashboard's views, as one self-contained file
    Html,
}

#[derive(clap::Args)]
pub struct Args {
    /// One group for each value, or each combination: model, version, screen, day and so on
    #[arg(long, value_name = "DIM[,DIM]", value_delimiter = ',')]
    by: Vec<String>,
    /// lag (the default), task, microtask, raf, frame, input, cpu, launch or timing.NAME
    #[arg(long, value_name = "NAME")]
    signal: Option<String>,
    /// Leave out groups with fewer sessions
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    min_sessions: u64,
    /// Greatest first: p50, p75, p90, p99, max, sessions, count, busyShare, hangRate,
    /// hangSessionShare, uncleanShare or errorRate; or key. Default: p90, or key by day, hour or
    /// version
    #[arg(long, value_name = "STAT")]
    sort: Option<String>,
    /// Show only the first N groups
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    selection: SelectionArgs,
    /// How to write it
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = args.store.open(IfMissing::Refuse)?;
    let (known, now_ms) = (store.label_names()?, crate::model::time::now_ms());
    let request = Request {
        by: args.by,
        signal: args.signal,
        min_sessions: args.min_sessions,
        sort: args.sort,
        limit: args.limit,
        selection: args.selection.into(),
    };
    let plan = || request.plan(&known, now_ms);
    let report = || plan()?.run_with_evidence(&*store);
    let text = match args.format {
        Format::Table => table::render(&report()?),
        Format::Json => to_json(&report()?)?,
        Format::Csv => csv::render(&report()?)?,
        Format::Hgrm => hgrm::render(&plan()?.run(&*store)?),
        Format::Html => {
            let address = Address::distributions(request);
            let data = distributions::load(&*store, &address.request, &[], now_ms)?;
            Page { address: &address, data: &data, medium: Medium::File }.render()?
        }
    };
    emit(&text, args.output.as_deref())?;
    Ok(ExitCode::SUCCESS)
}
