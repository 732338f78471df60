//! `loopscope labels`.

use super::format::{Format, FormatArg};
use super::io::{emit, to_json};
use super::store_arg::StoreArg;
use crate::answers::report::labels;
use crate::render::report as render;
use crate::store::IfMissing;
use anyhow::Result;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    /// Only this app
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    /// Free the places of this label, so that new values are kept again. * is a wildcard
    #[arg(long, value_name = "LABEL", conflicts_with = "format")]
    clear: Option<String>,
    #[command(flatten)]
    output: FormatArg,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (store, app) = (args.store.open(IfMissing::Refuse)?, args.app.as_deref());
    let text = match (&args.clear, args.output.format) {
        (Some(pattern), _) => render::labels::cleared(&labels::clear(&*store, app, pattern)?),
        (None, Format::Table) => render::labels::usage(&labels::usage(&*store, app)?),
        (None, Format::Json) => {
            to_json(&serde_json::json!({"v": 1, "labels": labels::usage(&*store, app)?}))?
        }
    };
    emit(&text, None)?;
    Ok(ExitCode::SUCCESS)
}
