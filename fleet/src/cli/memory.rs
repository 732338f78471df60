//! `loopscope memory`.

use super::format::{Format, FormatArg};
use super::io::{emit, to_json};
use super::selection::SelectionArgs;
use super::store_arg::StoreArg;
use crate::answers::memory::figures;
use crate::model::query::{Selection, ensure_distinct, parse_dimensions};
use crate::render::memory;
use crate::store::IfMissing;
use anyhow::Result;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Rows for each value, or each combination: version, screen, model and so on
    #[arg(long, value_name = "DIM[,DIM]", value_delimiter = ',')]
    by: Vec<String>,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = args.store.open(IfMissing::Refuse)?;
    let known = store.label_names()?;
    let by = parse_dimensions(&args.by, &known)?;
    ensure_distinct(&by)?;
    let mut answer = figures(
        &*store,
        &Selection::from(args.selection).resolve(&known, crate::model::time::now_ms())?,
        &by,
    )?;
    let text = match args.output.format {
        Format::Table => memory::text(&answer, &by),
        Format::Json => {
            // As in a report, keys have the names that the user wrote.
            for row in &mut answer.groups {
                let names = args.by.iter().zip(&by);
                row.key = names
                    .map(|(name, dimension)| (name.trim().into(), row.key[&dimension.0].clone()))
                    .collect();
            }
            to_json(&answer)?
        }
    };
    emit(&text, None)?;
    Ok(ExitCode::SUCCESS)
}
