//! `loopscope tiers`.

use super::format::{Format, FormatArg};
use super::io::{emit, to_json};
use super::selection::SelectionArgs;
use super::store_arg::StoreArg;
use crate::answers::tiers::{self, Table};
use crate::model::query::Selection;
use crate::render;
use crate::store::IfMissing;
use anyhow::Result;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    output: FormatArg,
    /// Leave the evidence out of the JSON, to ship it in an app as the probe's `tiers` option
    #[arg(long)]
    no_evidence: bool,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = args.store.open(IfMissing::Refuse)?;
    let table = tiers::build(
        &*store,
        &Selection::from(args.selection)
            .resolve(&store.label_names()?, crate::model::time::now_ms())?,
    )?;
    let text = match args.output.format {
        Format::Table => render::tiers::text(&table),
        Format::Json if args.no_evidence => to_json(&Table { evidence: Vec::new(), ..table })?,
        Format::Json => to_json(&table)?,
    };
    emit(&text, None)?;
    Ok(ExitCode::SUCCESS)
}
