//! `loopscope import`.

use super::io::{EXIT_ERROR, emit, to_json};
use super::store_arg::StoreArg;
use crate::ingest::import::{self, Mark, Options, Order, Role, SampleOptions, Unit};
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
    /// JSON, JSON Lines, CSV or an HdrHistogram log, plain or packed with gzip or zstd; - is
    /// standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How to write the closing counts
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    store: StoreArg,
    /// Store summaries of which an export lacks some slices. The missing ones can then never be
    /// added
    #[arg(long)]
    keep_incomplete: bool,
    #[command(flatten)]
    samples: SampleArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Raw samples")]
struct SampleArgs {
    /// The column of latencies. Default: the one whose name says so
    #[arg(long, value_name = "NAME")]
    latency_column: Option<String>,
    /// Their unit, where a cell has none. Default: the one in the column's name, or ms; for an
    /// HdrHistogram log, the one that the log shows
    #[arg(long, ignore_case = true)]
    unit: Option<UnitArg>,
    /// What a column is: a dimension (model, context.row, tags.partner), session, time, count or
    /// ignore
    #[arg(long = "column", value_name = "NAME=ROLE", value_parser = import::parse_column)]
    columns: Vec<(String, Role)>,
    /// A label for the rows that lack it, such as app=tv-app
    #[arg(long = "label", value_name = "DIM=VALUE", value_parser = import::parse_label)]
    labels: Vec<(String, String)>,
    /// The decimal mark, where the file does not show it
    #[arg(long, value_name = "MARK", ignore_case = true)]
    decimal: Option<MarkArg>,
    /// How to read 03/04/2026 or 26-03-14, where the file does not show it
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    date_order: Option<OrderArg>,
    /// The offset of times that have none, such as +02:00. Default: UTC
    #[arg(long, value_name = "OFFSET", allow_hyphen_values = true)]
    #[arg(value_parser = import::parse_offset)]
    utc_offset: Option<i64>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum UnitArg {
    Ns,
    Us,
    Ms,
    S,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MarkArg {
    Point,
    Comma,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OrderArg {
    /// Day first
    Dmy,
    /// Month first
    Mdy,
    /// Year first
    Ymd,
}

impl From<SampleArgs> for SampleOptions {
    fn from(args: SampleArgs) -> Self {
        Self {
            latency_column: args.latency_column,
            unit: args.unit.map(|unit| match unit {
                UnitArg::Ns => Unit::Ns,
                UnitArg::Us => Unit::Us,
                UnitArg::Ms => Unit::Ms,
                UnitArg::S => Unit::S,
            }),
            columns: args.columns,
            labels: args.labels,
            decimal: args.decimal.map(|mark| match mark {
                MarkArg::Point => Mark::Point,
                MarkArg::Comma => Mark::Comma,
            }),
            date_order: args.date_order.map(|order| match order {
                OrderArg::Dmy => Order::Dmy,
                OrderArg::Mdy => Order::Mdy,
                OrderArg::Ymd => Order::Ymd,
            }),
            utc_offset: args.utc_offset,
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = args.store.open(IfMissing::Create)?;
    let options = Options { keep_incomplete: args.keep_incomplete, samples: args.samples.into() };
    let counts = import::import(&args.files, &options, &*store, crate::model::time::now_ms())?;
    let text = match args.format {
        Format::Text => format!("{counts}\n"),
        Format::Json => to_json(&counts)?,
    };
    emit(&text, None)?;
    Ok(if counts.refused > 0 { ExitCode::from(EXIT_ERROR) } else { ExitCode::SUCCESS })
}
