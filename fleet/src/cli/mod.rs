//! The command line: one file for each subcommand.

mod compare;
mod copy;
mod export;
mod hangs;
mod import;
mod insights;
mod memory;
mod report;
mod schema;
mod selection;
mod serve;
mod simulate;
mod tiers;

pub use export::SeriesArgs;

use crate::store::{self, IfMissing, Store};
use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

/// As for a wrong command line.
const EXIT_ERROR: u8 = 2;

/// Merges event-loop latency from a fleet of TVs, and says which got slower.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    log: crate::system::log::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Collect summaries over HTTP, and show the dashboard
    Serve(serve::Args),
    /// Read summaries, Datadog and Mixpanel exports, or raw samples as CSV
    Import(import::Args),
    /// Show distributions, percentiles and modes
    Report(report::Args),
    /// Say what changed, where, and the likely cause
    Insights(insights::Args),
    /// Gate a release: is the candidate slower than the base?
    Compare(compare::Args),
    /// Make the table of UI tiers by model and chipset
    Tiers(tiers::Args),
    /// Show the memory in use, and how fast it grows
    Memory(memory::Args),
    /// List what blocks the main thread, with call stacks
    Hangs(hangs::Args),
    /// Send fleet distributions to Datadog, Prometheus or any OTLP receiver
    Export(export::Args),
    /// Write a synthetic fleet
    Simulate(simulate::Args),
    /// Copy a SQLite store, whole, into ClickHouse or another file
    Copy(copy::Args),
    /// Print the SQL that makes a store on a ClickHouse cluster
    Schema(schema::Args),
}

#[derive(clap::Args)]
struct StoreArg {
    /// A file, or a ClickHouse URL such as http://HOST:8123/DATABASE. Default: LOOPSCOPE_STORE, or else loopscope.db
    #[arg(long, value_name = "PATH")]
    store: Option<String>,
}

impl StoreArg {
    /// The variable is not left to clap, for which it would conflict with options as the flag does.
    fn location(&self) -> String {
        let variable =
            || std::env::var("LOOPSCOPE_STORE").ok().filter(|location| !location.is_empty());
        self.store.clone().or_else(variable).unwrap_or("loopscope.db".into())
    }

    fn open(&self, if_missing: IfMissing) -> Result<Arc<dyn Store>> {
        store::open(&self.location(), if_missing)
    }
}

/// Writes a result to `path`, or to standard output.
fn emit(text: &str, path: Option<&Path>) -> Result<()> {
    match path.filter(|path| path.as_os_str() != "-") {
        Some(path) => {
            std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
        }
        None => Ok(std::io::stdout().write_all(text.as_bytes())?),
    }
}

fn listen(address: &str) -> Result<std::net::TcpListener> {
    std::net::TcpListener::bind(address).with_context(|| {
        format!("cannot listen on {address} (choose another HOST:PORT with --listen)")
    })
}

/// Who may read from a server on `address`. The token is not a flag, which every user of the machine could see.
fn access(address: std::net::SocketAddr) -> crate::serve::Access {
    crate::serve::Access::new(variable("LOOPSCOPE_TOKEN"), address.ip())
}

/// A variable of the environment. One that is empty is not set.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let Cli { command, log } = Cli::parse();
    log.install();
    let result = match command {
        Command::Serve(args) => serve::run(args),
        Command::Import(args) => import::run(args),
        Command::Report(args) => report::run(args),
        Command::Insights(args) => insights::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Tiers(args) => tiers::run(args),
        Command::Memory(args) => memory::run(args),
        Command::Hangs(args) => hangs::run(args),
        Command::Export(args) => export::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Copy(args) => copy::run(args),
        Command::Schema(args) => schema::run(args),
    };
    result.unwrap_or_else(|error| {
        // A reader such as `head` has had enough.
        if error
            .downcast_ref::<std::io::Error>()
            .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        let error = crate::system::log::causes(&error);
        match log.log_format {
            crate::system::log::Format::Text => {
                eprintln!("loopscope: {}", crate::model::text::printable(&error))
            }
            crate::system::log::Format::Json => tracing::error!(error, "the command failed"),
        }
        ExitCode::from(EXIT_ERROR)
    })
}
