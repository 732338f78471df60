//! `loopscope import`.

use super::{EXIT_ERROR, StoreArg, emit, to_json};
use crate::ingest::import::{Options, import};
use crate::store::IfMissing;
use anyhow::Result;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
#[command(after_help = "Exits with 2 if anything was refused. The rest is stored all the same.")]
pub struct Args {
    /// JSON, JSON Lines or CSV, gzipped or not; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How to write the closing counts
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    store: StoreArg,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = args.store.open(IfMissing::Create)?;
    let counts = import(&args.files, &args.options, &*store, crate::model::time::now_ms())?;
    let text = match args.format {
        Format::Text => format!("{counts}\n"),
        Format::Json => to_json(&counts)?,
    };
    emit(&text, None)?;
    Ok(if counts.refused > 0 { ExitCode::from(EXIT_ERROR) } else { ExitCode::SUCCESS })
}
