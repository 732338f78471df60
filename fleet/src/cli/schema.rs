//! `loopscope schema`.

use crate::store::{DEFAULT_DATABASE, Layout};
use anyhow::Result;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(
    after_help = "Run the statements on every server of the cluster. A single server needs none \
        of this."
)]
pub struct Args {
    /// The store's database
    #[arg(long, value_name = "NAME", default_value = DEFAULT_DATABASE)]
    database: String,
    /// Shard over this cluster, as the servers' remote_servers names it
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Replicate through Keeper; each server needs the macros {shard} and {replica}
    #[arg(long, requires = "cluster")]
    replicated: bool,
    /// For servers before 20.10, which cannot make an insert wait for the disk
    #[arg(long)]
    no_fsync: bool,
    /// Print only what a store that an earlier release made lacks
    #[arg(long)]
    upgrade: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let layout =
        Layout { cluster: args.cluster, is_replicated: args.replicated, has_fsync: !args.no_fsync };
    let statements = match args.upgrade {
        true => layout.upgrade_statements(&args.database)?,
        false => layout.statements(&args.database)?,
    };
    super::io::emit(&(statements.join(";\n\n") + ";\n"), None)?;
    Ok(ExitCode::SUCCESS)
}
