//! `loopscope report`.

use super::{StoreArg, emit, to_json};
use crate::answers::report::{Request, csv, hgrm, table};
use crate::render::page::address::Address;
use crate::render::page::distributions::{Page, Questions};
use crate::render::page::frame::Medium;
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
    #[command(flatten)]
    request: Request,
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
    let plan = || args.request.plan(&known, now_ms);
    let report = || plan()?.run_with_evidence(&*store);
    let text = match args.format {
        Format::Table => table::render(&report()?),
        Format::Json => to_json(&report()?)?,
        Format::Csv => csv::render(&report()?)?,
        Format::Hgrm => hgrm::render(&plan()?.run(&*store)?),
        Format::Html => {
            let address = Address::distributions(args.request);
            let data = Questions::new(&address, &known, now_ms)?.load(&*store)?;
            Page { address: &address, data: &data, known: &known, medium: Medium::File }.render()?
        }
    };
    emit(&text, args.output.as_deref())?;
    Ok(ExitCode::SUCCESS)
}
