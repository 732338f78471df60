//! Reads files into a store: summaries, vendors' exports of our events, raw samples and
//! HdrHistogram's interval logs.
//!
//! One thread reads and validates while another inserts. What a file holds is told from its
//! content, not its name.

mod assemble;
mod json;
mod lines;
mod objects;
mod output;
mod progress;
mod rows;
mod samples;
mod source;
mod vendor;

pub use progress::Counts;
pub use samples::{
    Mark, Options as SampleOptions, Order, Role, Unit, parse_column, parse_label, parse_offset,
};

use crate::store::Store;
use anyhow::{Result, anyhow};
use assemble::Assembler;
use output::Output;
use progress::{Place, Progress};
use source::Kind;
use std::path::{Path, PathBuf};

/// How to read the files.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Store summaries of which an export lacks some slices. The missing ones can then never be
    /// added
    pub keep_incomplete: bool,
    /// How to read raw samples.
    pub samples: samples::Options,
}

/// Imports `files`, and writes progress and refusals to standard error. Only a failure of the store
/// is an error.
pub fn import(
    files: &[PathBuf],
    options: &Options,
    store: &dyn Store,
    now_ms: i64,
) -> Result<Counts> {
    let progress = Progress::new(files);
    std::thread::scope(|scope| {
        let (mut output, inserter) = Output::new(&progress);
        let writer = scope.spawn(|| inserter.insert_all(store));
        let mut assembler = Assembler::default();
        let mut foreign_files = 0;
        for (file, path) in files.iter().enumerate() {
            let (before, taken_before) = (progress.counts(), output.taken);
            let result = read_file(path, file, options, now_ms, &mut assembler, &mut output);
            if output.is_closed {
                break;
            }
            if let Err(error) = result {
                progress.refuse_file(file, &error);
            }
            let after = progress.counts();
            if output.taken == taken_before && after.refused == before.refused {
                progress.note(file, why_unused(after.skipped - before.skipped));
                foreign_files += u64::from(after.skipped > before.skipped);
            }
        }
        // One hour of an archive may lack our events, but a whole run that does has gone wrong.
        if output.taken == 0 {
            progress.count(|counts| counts.refused += foreign_files);
        }
        // Sending fails only when the writer has, and its error is the one to show.
        let _ =
            assembler.finish(options.keep_incomplete, &mut output).and_then(|()| output.flush());
        drop(output);
        writer.join().map_err(|_| anyhow!("the store's thread failed"))?
    })?;
    Ok(progress.finish())
}

/// For a file of which nothing was stored, and nothing refused.
fn why_unused(skipped: u64) -> String {
    if skipped == 0 {
        return "nothing was used: it holds no summary or event".into();
    }
    format!(
        "nothing was used: none of its events ({}) has a record from a Loopscope sink. Search for \
         @loopscope.format:1 in Datadog's logs, @context.loopscope.format:1 in its RUM, or the \
         event loopscope in Mixpanel, and export all attributes",
        crate::model::text::count(skipped)
    )
}

fn read_file(
    path: &Path,
    file: usize,
    options: &Options,
    now_ms: i64,
    assembler: &mut Assembler,
    output: &mut Output,
) -> Result<()> {
    let (kind, text) = source::open(path, output.progress)?;
    match kind {
        Kind::Json => json::read(text, file, assembler, output),
        Kind::IntervalLog => {
            samples::read_log(lines::Lines::new(text), file, &options.samples, now_ms, output)
        }
        Kind::Table => read_table(rows::Rows::new(text), file, options, now_ms, assembler, output),
    }
}

/// A table holds Datadog's events or raw samples.
fn read_table(
    mut rows: rows::Rows,
    file: usize,
    options: &Options,
    now_ms: i64,
    assembler: &mut Assembler,
    output: &mut Output,
) -> Result<()> {
    let is_key_column = |name: &str| {
        vendor::is_record_column(name) || samples::could_be_latency(name, &options.samples)
    };
    let header = rows.find_header(is_key_column, samples::is_number)?;
    if header.cells.iter().any(|name| vendor::is_record_column(name)) {
        while let Some((line, row)) = rows.next()? {
            let part =
                row.and_then(|cells| vendor::from_csv(&header.cells, &cells, &options.samples));
            assembler.take(part, Place { file, line }, output)?;
        }
        return Ok(());
    }
    samples::read(rows, &header, file, &options.samples, now_ms, output)
}
