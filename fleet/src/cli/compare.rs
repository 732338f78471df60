//! `loopscope compare`.

use super::{StoreArg, emit, to_json};
use crate::answers::compare::{Comparison, Request, Verdict};
use crate::answers::report::table::plain_table;
use crate::model::text::{count, figure, markdown, printable};
use crate::store::IfMissing;
use anyhow::Result;
use std::process::ExitCode;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    /// For a pull request
    #[value(alias = "md")]
    Markdown,
}

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 for no regression, 1 for one, 2 for an error and 3 for too little data."
)]
pub struct Args {
    #[command(flatten)]
    request: Request,
    /// How to write it
    #[arg(long, default_value = "table", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    store: StoreArg,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let comparison =
        args.request.run(&*args.store.open(IfMissing::Refuse)?, crate::model::time::now_ms())?;
    let text = match args.format {
        Format::Table => {
            let [header, rows @ ..] = rows(&comparison, printable);
            format!(
                "{}\n\n{}\n\n{}\n",
                comparison.summary,
                plain_table(header, rows, 2..6),
                printable(&footnote(&comparison))
            )
        }
        Format::Json => to_json(&comparison)?,
        Format::Markdown => {
            let [header, base, candidate] =
                rows(&comparison, markdown).map(|cells| format!("| {} |", cells.join(" | ")));
            let (summary, footnote) =
                (markdown(&comparison.summary), markdown(&footnote(&comparison)));
            format!(
                "### Loopscope\n\n**{summary}**\n\n{header}\n|---|---|--:|--:|--:|--:|\n{base}\n{candidate}\n\n{footnote}\n"
            )
        }
    };
    // The verdict stands even if nobody reads the text.
    let _ = emit(&text, None).inspect_err(|error| eprintln!("loopscope: {error}"));
    Ok(ExitCode::from(match comparison.verdict {
        Verdict::NoRegression => 0,
        Verdict::Regression => 1,
        Verdict::TooLittleData => 3,
    }))
}

fn rows(comparison: &Comparison, escape: fn(&str) -> String) -> [Vec<String>; 3] {
    let value = format!("{} {} (ms)", comparison.stat, comparison.signal);
    let interval =
        comparison.interval.map(|[low, high]| format!("{} to {}", figure(low), figure(high)));
    let row = |name: &str, side: &crate::answers::compare::Side, interval: Option<String>| {
        let value = side.value.map_or("-".into(), figure);
        vec![
            name.into(),
            escape(&side.selector),
            count(side.sessions),
            count(side.count),
            value,
            interval.unwrap_or_default(),
        ]
    };
    [
        ["side", "selector", "runs", "samples", &value, "95% interval"].map(String::from).into(),
        row("base", &comparison.base, None),
        row("candidate", &comparison.candidate, interval),
    ]
}

fn footnote(comparison: &Comparison) -> String {
    let alike = if comparison.alike.is_empty() {
        String::new()
    } else {
        format!("Compared within the same {}.", comparison.alike.join(", "))
    };
    alike + if comparison.synthetic { " This includes synthetic data." } else { "" }
}
