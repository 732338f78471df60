//! `loopscope tiers`.

use super::{StoreArg, emit, to_json};
use crate::answers::report::table::plain_table;
use crate::answers::tiers::{self, Evidence, Table, Tier};
use crate::model::query::Selection;
use crate::model::text::{count, figure, label};
use crate::stats::significance::LEAST_SESSIONS;
use crate::store::IfMissing;
use anyhow::Result;
use std::process::ExitCode;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    /// What the probe's `tiers` option takes
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// How to write it
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    /// Leave the evidence out of the JSON, to ship it in an app
    #[arg(long)]
    no_evidence: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = args.store.open(IfMissing::Refuse)?;
    let table = tiers::build(
        &*store,
        &args.selection.resolve(&store.label_names()?, crate::model::time::now_ms())?,
    )?;
    let text = match args.format {
        Format::Table => render(&table),
        Format::Json if args.no_evidence => to_json(&Table { evidence: Vec::new(), ..table })?,
        Format::Json => to_json(&table)?,
    };
    emit(&text, None)?;
    Ok(ExitCode::SUCCESS)
}

fn render(table: &Table) -> String {
    if table.evidence.is_empty() {
        return "There is too little data: no lag samples with a model or a chipset match.\n"
            .into();
    }
    let name = |tier: Option<Tier>, or: &str| {
        tier.map_or(or.into(), |tier| format!("{tier:?}").to_lowercase())
    };
    let cells = |row: &Evidence| {
        let interval = row
            .interval
            .map(|[low, high]| format!("{}–{}", figure(low), figure(high)))
            .unwrap_or_default();
        let note = if row.impostors_left_out { "impostors left out" } else { "" };
        let [tier, reported] = [name(row.tier, "too little data"), name(row.reported, "-")];
        vec![
            row.dimension.into(),
            label(&row.name),
            tier,
            count(row.sessions),
            figure(row.p90),
            interval,
            reported,
            note.into(),
        ]
    };
    let header =
        ["", "name", "tier", "sessions", "p90 lag (ms)", "95% interval", "devices say", ""]
            .map(String::from);
    let synthetic = if table.synthetic { "This includes synthetic data.\n" } else { "" };
    let rows = plain_table(header.into(), table.evidence.iter().map(cells), 3..6);
    format!(
        "{rows}\n\nA tier needs {LEAST_SESSIONS} sessions, and is never better than what most devices say.\n{synthetic}"
    )
}
