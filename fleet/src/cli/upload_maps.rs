//! `loopscope upload-maps`.

use super::io::{emit, variable};
use super::store_arg::StoreArg;
use crate::ingest::source_map::{self, Header};
use crate::model::text::printable;
use crate::model::time::now_ms;
use crate::outputs::collector::Collector;
use crate::store::IfMissing;
use anyhow::{Context, Result, bail};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(
    after_help = "A collector's token goes in LOOPSCOPE_TOKEN. Uploading again replaces a map."
)]
pub struct Args {
    /// A source map, or a folder with *.map files at any depth, such as the build's output
    #[arg(value_name = "FILE|DIR", required = true)]
    paths: Vec<PathBuf>,
    /// The app's name, as the probe is given it
    #[arg(long, value_name = "NAME")]
    app: String,
    /// The app's version, as the probe is given it
    #[arg(long, value_name = "VERSION")]
    version: String,
    /// Send them to this collector, and not to a store
    #[arg(long, value_name = "URL", conflicts_with = "store")]
    collector: Option<String>,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let maps = check_all(&args)?;
    let collector = args
        .collector
        .as_deref()
        .map(|url| Collector::new(url, variable("LOOPSCOPE_TOKEN")))
        .transpose()?;
    let store = collector.is_none().then(|| args.store.open(IfMissing::Create)).transpose()?;
    for ((script, debug_id), path) in &maps {
        let upload = || {
            let (names, json) = ([&*args.app, &args.version, script], source_map::read_file(path)?);
            if let Some(store) = &store {
                let (map, packed) = source_map::pack(names, &json, now_ms())?;
                store.put_source_map(&map, &packed)?;
            }
            collector.iter().try_for_each(|collector| collector.upload(names, &json))
        };
        upload().with_context(|| format!("cannot upload {}", path.display()))?;
        let tie =
            if debug_id.is_empty() { "by name".into() } else { format!("by debug id {debug_id}") };
        emit(&(printable(&format!("Stored the map of {script}, matched {tie}")) + "\n"), None)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Each map by its script and debug id. None is sent unless all can be told apart.
fn check_all(args: &Args) -> Result<BTreeMap<(String, String), PathBuf>> {
    let mut maps = BTreeMap::new();
    for given in &args.paths {
        for path in source_map::find_files(given)? {
            let header = source_map::read_file(&path).and_then(|json| Header::parse(&json));
            let header = header
                .with_context(|| format!("cannot read {} as a source map", path.display()))?;
            let script = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let debug_id = header.debug_id();
            if let Some(other) = maps.insert((script, debug_id.clone()), path.clone())
                && debug_id.is_empty()
                && other != path
            {
                bail!(
                    "{} and {} are for scripts of one name, and have no debug ids: upload one \
                     build at a time, or build with loopscope-bundler",
                    other.display(),
                    path.display()
                );
            }
        }
    }
    Ok(maps)
}
