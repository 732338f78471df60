//! The command line: one file for each subcommand.

mod compare;
mod copy;
mod export;
mod format;
mod hangs;
mod import;
mod insights;
mod io;
mod labels;
mod log;
mod memory;
mod report;
mod schema;
mod selection;
mod serve;
mod simulate;
mod store_arg;
mod tail;
mod tiers;
mod upload_maps;

pub use export::SeriesArgs;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// Merges event-loop latency from a fleet of TVs, and says which got slower.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    log: log::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Collect summaries over HTTP, and show the dashboard
    Serve(serve::Args),
    /// Show summaries as they reach a collector, and why any is refused
    Tail(tail::Args),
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
    /// Put a build's source maps in the store, so that call stacks show the source
    UploadMaps(upload_maps::Args),
    /// Send fleet distributions to Datadog, Prometheus or any OTLP receiver
    Export(export::Args),
    /// Write a synthetic fleet
    Simulate(simulate::Args),
    /// Show how near each app is to the limits on labels, or clear a label that is full
    Labels(labels::Args),
    /// Copy a SQLite store, whole, into ClickHouse or another file
    Copy(copy::Args),
    /// Print the SQL that makes a store on a ClickHouse cluster
    Schema(schema::Args),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let Cli { command, log } = Cli::parse();
    log.install();
    let result = match command {
        Command::Serve(args) => serve::run(args),
        Command::Tail(args) => tail::run(args),
        Command::Import(args) => import::run(args),
        Command::Report(args) => report::run(args),
        Command::Insights(args) => insights::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Tiers(args) => tiers::run(args),
        Command::Memory(args) => memory::run(args),
        Command::Hangs(args) => hangs::run(args),
        Command::UploadMaps(args) => upload_maps::run(args),
        Command::Export(args) => export::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Labels(args) => labels::run(args),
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
            log::Format::Text => {
                eprintln!("loopscope: {}", crate::model::text::printable(&error))
            }
            log::Format::Json => tracing::error!(error, "the command failed"),
        }
        ExitCode::from(io::EXIT_ERROR)
    })
}
