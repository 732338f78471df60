//! `loopscope insights`.

use super::{StoreArg, emit, to_json};
use crate::insights::{Request, text};
use crate::store::IfMissing;
use anyhow::Result;
use std::process::ExitCode;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "table")]
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    request: Request,
    /// How to write them
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// Show only the first N as text
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Where `serve` is reached, for the links
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8787")]
    dashboard: String,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = args.store.open(IfMissing::Refuse)?;
    let answer = args.request.plan(&store.label_names()?, crate::time::now_ms())?.run(&*store)?;
    let text = match args.format {
        Format::Text => text::render(&answer, &args.dashboard, args.limit),
        Format::Json => to_json(&answer)?,
    };
    emit(&text, None)?;
    Ok(ExitCode::SUCCESS)
}
