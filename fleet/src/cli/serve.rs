//! `loopscope serve`.

use super::store_arg::StoreArg;
use crate::answers::insights::Budget;
use crate::serve::{self, Access, Settings, control::Control};
use crate::store::{IfMissing, Unavailable};
use anyhow::Result;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

#[derive(clap::Args)]
#[command(
    after_help = "With LOOPSCOPE_TOKEN set, reading needs that token. Off loopback, there is no \
        reading without one."
)]
pub struct Args {
    /// The address and port to listen on; port 0 takes any that is free
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8787")]
    listen: String,
    /// Delete summaries older than this, such as 90d. Default: keep them all
    #[arg(long, value_name = "AGE", value_parser = crate::model::time::parse_age)]
    retention: Option<i64>,
    /// A JSON file of rules that switch devices off or slow them down; read again when it changes
    #[arg(long, value_name = "FILE")]
    control: Option<PathBuf>,
    /// A budget that the dashboard and the read API always check, such as "p90 on home under 100
    /// ms"
    #[arg(long = "budget", value_name = "BUDGET")]
    budgets: Vec<String>,
    /// After SIGTERM, how long to go on serving while /readyz fails, so that a load balancer can
    /// notice
    #[arg(long, value_name = "AGE", default_value = "2s")]
    #[arg(value_parser = crate::model::time::parse_delay)]
    drain: Duration,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let listener = super::io::listen(&args.listen)?;
    let address = listener.local_addr()?;
    let store = args.store.open(IfMissing::Create)?;
    let (known, is_store_up) = match store.label_names() {
        Err(error) if error.is::<Unavailable>() => {
            tracing::error!(
                error = crate::system::log::causes(&error),
                "the store is down, so devices are told to retry"
            );
            (Default::default(), false)
        }
        known => (known?, true),
    };
    for budget in &args.budgets {
        Budget::parse(budget, &known)?;
    }
    let control = match args.control {
        Some(path) => Control::watch(path, store.clone(), known)?,
        None => Control::default(),
    };
    let access = super::io::access(address);
    let dashboard = match access {
        Access::Closed => "off; set LOOPSCOPE_TOKEN to read over the network".into(),
        Access::Token(_) => format!("http://{address}/ (the token is the password)"),
        Access::Loopback => format!("http://{address}/"),
    };
    super::io::emit(
        &format!("Dashboard: {dashboard}\nCollector: http://{address}/v1/summaries\n"),
        None,
    )?;
    serve::run(
        listener,
        store,
        Settings {
            control,
            retention_ms: args.retention,
            budgets: args.budgets,
            drain: args.drain,
            is_store_up,
            ..Settings::new(access)
        },
    )?;
    Ok(ExitCode::SUCCESS)
}
