//! Counts what became of the input, and tells the user on standard error.

use crate::model::text::{count, printable};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use serde::Serialize;
use std::fmt::Display;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// For each file. One that is wrong throughout must not bury the messages about the others.
const MOST_MESSAGES: u32 = 20;
const PLAIN_LINE_EVERY: Duration = Duration::from_secs(5);

/// What became of the summaries and raw samples of one run.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    /// The version of this shape.
    pub v: u32,
    /// New to the store.
    pub stored: u64,
    /// Already there, or twice in the input.
    pub repeats: u64,
    /// Not stored, for a reason that was shown. A file that cannot be read counts as one.
    pub refused: u64,
    /// Events that are not ours, and rows that hold no sample.
    pub skipped: u64,
}

impl Display for Counts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [stored, repeats, refused, skipped] =
            [self.stored, self.repeats, self.refused, self.skipped].map(count);
        let plural = if self.repeats == 1 { "" } else { "s" };
        write!(
            formatter,
            "{stored} stored, {repeats} repeat{plural}, {refused} refused, {skipped} skipped"
        )
    }
}

/// A line, from 1, of one of the run's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: usize,
    pub line: u64,
}

struct State {
    counts: Counts,
    messages: Vec<u32>,
    last_plain_line: Instant,
}

pub struct Progress {
    names: Vec<String>,
    bar: ProgressBar,
    state: Mutex<State>,
}

impl Progress {
    pub fn new(files: &[PathBuf]) -> Self {
        let name = |path: &PathBuf| match path.to_string_lossy() {
            name if name == "-" => "standard input".into(),
            name => name.into_owned(),
        };
        let size = |path: &PathBuf| {
            path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
        };
        let (bar, template) = match files.iter().map(size).sum() {
            Some(bytes) => (ProgressBar::new(bytes), "{bar:24} {percent}%, {eta} left: {msg}"),
            None => (ProgressBar::no_length(), "{spinner} {bytes}: {msg}"),
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
        let counts = Counts { v: 1, ..Counts::default() };
        let state =
            State { counts, messages: vec![0; files.len()], last_plain_line: Instant::now() };
        Self { names: files.iter().map(name).collect(), bar, state: Mutex::new(state) }
    }

    /// Moves the bar as `input` is read.
    pub fn watch<R: Read>(&self, input: R) -> impl Read + use<R> {
        self.bar.wrap_read(input)
    }

    pub fn count(&self, change: impl FnOnce(&mut Counts)) {
        change(&mut self.state().counts);
    }

    pub fn counts(&self) -> Counts {
        self.state().counts
    }

    /// Shows the counts so far. A log gets a line now and then in place of the bar.
    pub fn show(&self) {
        let mut state = self.state();
        if !self.bar.is_hidden() {
            self.bar.set_message(state.counts.to_string());
        } else if state.last_plain_line.elapsed() >= PLAIN_LINE_EVERY {
            state.last_plain_line = Instant::now();
            self.say(format_args!("read {}: {}", HumanBytes(self.bar.position()), state.counts));
        }
    }

    pub fn refuse(&self, place: Place, how_many: u64, cause: impl Display) {
        let mut state = self.state();
        state.counts.refused += how_many;
        let messages = &mut state.messages[place.file];
        *messages = messages.saturating_add(1);
        if *messages <= MOST_MESSAGES {
            self.note(place.file, format_args!("line {}: {cause:#}", place.line));
        } else if *messages == MOST_MESSAGES + 1 {
            self.note(place.file, "further refusals are only counted");
        }
    }

    pub fn refuse_file(&self, file: usize, cause: &anyhow::Error) {
        self.count(|counts| counts.refused += 1);
        self.note(file, format_args!("{cause:#}"));
    }

    pub fn note(&self, file: usize, message: impl Display) {
        self.say(format_args!("{}: {message}", self.names[file]));
    }

    pub fn finish(&self) -> Counts {
        self.bar.finish_and_clear();
        self.state().counts
    }

    fn say(&self, message: impl Display) {
        // Nobody reading the messages is no reason to stop importing.
        let _ = self.bar.suspend(|| {
            writeln!(std::io::stderr(), "loopscope: {}", printable(&message.to_string()))
        });
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
