//! Reads files into a store: summaries, vendors' exports of our events, and raw samples.
//!
//! One thread reads and validates while another inserts. What a file holds is told from its
//! content, not its name.

mod assemble;
mod json;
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
    let (sender, batches) = std::sync::mpsc::sync_channel(1);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| output::insert_all(batches, store, &progress));
        let mut output = Output::new(sender, &progress);
        let mut assembler = Assembler::default();
        for (file, path) in files.iter().enumerate() {
            let result = read_file(path, file, options, now_ms, &mut assembler, &mut output);
            if output.is_closed {
                break;
            }
            if let Err(error) = result {
                progress.refuse_file(file, &error);
            }
        }
        // Sending fails only when the writer has, and its error is the one to show.
        let _ =
            assembler.finish(options.keep_incomplete, &mut output).and_then(|()| output.flush());
        drop(output);
        writer.join().map_err(|_| anyhow!("the store's thread failed"))?
    })?;
    Ok(progress.finish())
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
    if kind == Kind::Json {
        return json::read(text, file, assembler, output);
    }
    let mut rows = rows::Rows::new(text);
    let is_key_column = |name: &str| {
        vendor::is_record_column(name) || samples::could_be_latency(name, &options.samples)
    };
    let header = rows.find_header(is_key_column, samples::is_number)?;
    if header.cells.iter().any(|name| vendor::is_record_column(name)) {
        while let Some((line, row)) = rows.next()? {
            let part = row.and_then(|cells| vendor::from_csv(&header.cells, &cells));
            assembler.take(part, Place { file, line }, output)?;
        }
        return Ok(());
    }
    samples::read(rows, &header, file, &options.samples, now_ms, output)
}
