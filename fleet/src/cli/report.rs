//! `loopscope report`.

use super::io::{emit, to_json};
use super::selection::SelectionArgs;
use super::store_arg::StoreArg;
use crate::answers::directory::Directory;
use crate::answers::distributions::{self, Paging};
use crate::answers::report::Request;
use crate::render::page::address::Address;
use crate::render::page::distributions::Page;
use crate::render::page::frame::with_time;
use crate::render::page::view::{Medium, View};
use crate::render::paths::DISTRIBUTIONS;
use crate::render::report::{csv, hgrm, table};
use crate::store::{IfMissing, Store};
use anyhow::Result;
use clap::ValueEnum;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Clone, Copy, ValueEnum)]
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
    /// How to write it. Default: as the extension of --output says, or else table
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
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
    let extension = args.output.as_ref().and_then(|path| path.extension()?.to_str());
    let implied = extension.and_then(|name| match name.eq_ignore_ascii_case("htm") {
        true => Some(Format::Html),
        false => Format::from_str(name, true).ok(),
    });
    let text = match args.format.or(implied).unwrap_or(Format::Table) {
        Format::Table => table::render(&report()?),
        Format::Json => to_json(&report()?)?,
        Format::Csv => csv::render(&report()?)?,
        Format::Hgrm => hgrm::render(&plan()?.run(&*store)?),
        Format::Html => page(&*store, request, now_ms)?,
    };
    emit(&text, args.output.as_deref())?;
    Ok(ExitCode::SUCCESS)
}

/// Explore's page as one file, with all of its groups.
fn page(store: &dyn Store, mut request: Request, now_ms: i64) -> Result<String> {
    let mut address = Address::at(DISTRIBUTIONS).within(request.selection.clone());
    let own = [
        ("sort", request.sort.clone()),
        ("min-sessions", (request.min_sessions > 0).then(|| request.min_sessions.to_string())),
    ];
    for (name, value) in own.into_iter().filter_map(|(name, value)| Some((name, value?))) {
        address = address.and(name, value);
    }
    let (address, directory) =
        (address.with_absolute_times(now_ms), Directory::load(store)?.into());
    let view = &View { address, directory, medium: Medium::File };
    // Two apps can have a version of one name.
    let is_by = |name: &str| request.by.iter().any(|own| own.trim() == name);
    if view.directory.apps.len() > 1
        && view.address.app.is_none()
        && is_by("version")
        && !is_by("app")
    {
        request.by.push("app".into());
    }
    let data = &distributions::load(store, &request, &[], Paging::All, now_ms)?;
    Ok(with_time(&Page { view, data, number: 1 }.render(), now_ms))
}
