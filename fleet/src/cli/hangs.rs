//! `loopscope hangs`.

use super::io::{emit, to_json};
use super::selection::SelectionArgs;
use super::store_arg::StoreArg;
use crate::answers::hangs::{Request, SourceMaps, tree};
use crate::model::text::excerpt;
use crate::render::hangs::{flame, text};
use crate::store::IfMissing;
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "text")]
    Table,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// Show this signature's call stacks and logs: its id, or its function's name
    signature: Option<String>,
    /// The app, if the store has several
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    /// The app's version [default: the latest]
    #[arg(long, value_name = "VERSION")]
    version: Option<String>,
    #[command(flatten)]
    selection: SelectionArgs,
    /// Resolve minified frames with this map, or with those in this folder; may be repeated
    #[arg(long, value_name = "FILE|DIR")]
    source_map: Vec<PathBuf>,
    /// Also draw the call stacks as an SVG flame graph
    #[arg(long, value_name = "FILE")]
    flamegraph: Option<PathBuf>,
    /// Show only the first N signatures or logs
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// How to write it
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = args.store.open(IfMissing::Refuse)?;
    let request =
        Request { app: args.app, version: args.version, selection: args.selection.into() };
    let hangs = request.load(
        &*store,
        &SourceMaps::open(&args.source_map)?,
        crate::model::time::now_ms(),
    )?;
    let (output, tree) = if let Some(wanted) = &args.signature {
        let signature = hangs.find(wanted)?.with_context(|| {
            let (version, wanted) = (excerpt(&hangs.chosen.name), excerpt(wanted));
            format!(
                "version {version:?} has no signature {wanted:?}; give the --version and \
                 --source-map that listed it"
            )
        })?;
        let detail = hangs.detail(signature, args.limit);
        match args.format {
            Format::Table => (text::render_detail(&detail), Some(detail.tree)),
            Format::Json => (to_json(&detail)?, Some(detail.tree)),
        }
    } else {
        let ranking = hangs.ranking(args.limit);
        match args.format {
            Format::Table => (text::render_ranking(&ranking), None),
            Format::Json => (to_json(&ranking)?, None),
        }
    };
    if let Some(path) = &args.flamegraph {
        let synthetic = if hangs.chosen.is_synthetic() { " (synthetic)" } else { "" };
        let title = format!("Blocked time in {} {}{synthetic}", hangs.app, hangs.chosen.name);
        let tree = tree.unwrap_or_else(|| tree::merge(&hangs.chosen.stacks));
        emit(&flame::draw(&tree, &title, true)?, Some(path))?;
        if path.as_os_str() == "-" {
            return Ok(ExitCode::SUCCESS);
        }
    }
    emit(&output, None)?;
    Ok(ExitCode::SUCCESS)
}
