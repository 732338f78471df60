//! `loopscope insights`.

use super::io::{emit, to_json};
use super::selection::SelectionArgs;
use super::store_arg::StoreArg;
use crate::answers::insights::{BudgetStatus, Request};
use crate::outputs::webhook::Webhook;
use crate::render::insights;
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
    /// The one signal to analyse. Default: lag, input, cpu, launch, every timing, unclean, gaps,
    /// errors, memory and hangs
    #[arg(long, value_name = "NAME")]
    signal: Option<String>,
    /// A budget to check, such as "p90 on home under 100 ms" or "hang rate under 10 s/h"
    #[arg(long = "budget", value_name = "BUDGET")]
    budgets: Vec<String>,
    /// Exit with 1 if a budget is broken, and with 3 if that cannot be told
    #[arg(long, requires = "budgets")]
    check: bool,
    /// The version to judge. Default: the newest that has enough sessions and was not rolled back
    #[arg(long, value_name = "VERSION")]
    latest: Option<String>,
    /// What must be alike in a comparison, beside the device. Default: every context label
    #[arg(long, value_name = "DIM[,DIM]", value_delimiter = ',')]
    alike: Vec<String>,
    #[command(flatten)]
    selection: SelectionArgs,
    /// How to write them
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// Show only the first N problems as text
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Where `serve` is reached, for the links
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8787")]
    dashboard: String,
    /// Post each problem that it has not yet had to this Slack incoming webhook
    #[arg(long, value_name = "URL", env = "LOOPSCOPE_WEBHOOK", hide_env_values = true)]
    webhook: Option<String>,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // CI sets a secret that it lacks to nothing.
    let webhook = args
        .webhook
        .as_deref()
        .map(str::trim)
        .filter(|url| !url.is_empty())
        .map(Webhook::new)
        .transpose()?;
    let store = args.store.open(IfMissing::Refuse)?;
    let request = Request {
        signal: args.signal,
        budgets: args.budgets,
        latest: args.latest,
        alike: args.alike,
        selection: args.selection.into(),
    };
    let answer = request.plan(&store.label_names()?, crate::model::time::now_ms())?.run(&*store)?;
    let text = match args.format {
        Format::Text => insights::text(&answer, &args.dashboard, args.limit),
        Format::Json => to_json(&insights::json(&answer))?,
    };
    // The posts are due even if nobody reads the text.
    let emitted = emit(&text, None);
    if let Some(webhook) = webhook {
        let posted = webhook.post_new(&answer, &args.dashboard, &*store)?;
        tracing::info!(posted, "New problems posted to the webhook: {posted}.");
    }
    emitted?;
    let worst = answer.budgets.iter().map(|budget| budget.status).max();
    Ok(ExitCode::from(match worst {
        _ if !args.check => 0,
        Some(BudgetStatus::Met) => 0,
        Some(BudgetStatus::Broken) => 1,
        Some(BudgetStatus::Unsure | BudgetStatus::TooLittleData) | None => 3,
    }))
}
