//! `loopscope copy`.

use super::import::Format;
use super::io::{emit, to_json};
use super::store_arg::StoreArg;
use crate::model::text::count;
use crate::store::{self, IfMissing};
use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "The source is not changed. Run it again to add what has arrived since.")]
pub struct Args {
    /// The SQLite store to read
    #[arg(value_name = "SOURCE")]
    source: String,
    /// How to write the closing counts
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    ensure!(
        !store::is_url(&args.source),
        "the source must be a SQLite file; the destination goes after --store"
    );
    let paths = [&args.source, &args.store.location()].map(std::fs::canonicalize);
    let is_same = matches!(paths, [Ok(a), Ok(b)] if a == b);
    ensure!(!is_same, "the source is the store itself: name the destination with --store");
    let bar =
        ProgressBar::no_length().with_style(ProgressStyle::with_template("{human_pos} summaries")?);
    let source = store::Source::open(args.source.as_ref())?;
    let copied =
        source.copy_to(&*args.store.open(IfMissing::Create)?, |summaries| bar.inc(summaries));
    bar.finish_and_clear();
    let copied = copied?;
    let text = match args.format {
        Format::Text => {
            let [stored, repeats] = [copied.stored, copied.repeats].map(count);
            format!("Copied {stored} summaries; {repeats} were there already\n")
        }
        Format::Json => to_json(&copied)?,
    };
    emit(&text, None)?;
    Ok(ExitCode::SUCCESS)
}
