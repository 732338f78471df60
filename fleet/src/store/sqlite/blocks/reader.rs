//! Hands the blocks of one snapshot to any number of threads.

use super::build::build;
use super::cache::{Part, parts};
use super::columns::{self, Block, Columns};
use crate::model::cancel::Cancel;
use crate::model::query::{Dimension, Filter};
use crate::model::signal::Signal;
use crate::store::interface::lock;
use crate::store::sqlite::label_sets::label_set;
use crate::store::threads::read_ahead;
use anyhow::Result;
use loopscope_summary::Labels;
use rusqlite::{Connection, OptionalExtension};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

/// The store at one moment.
pub struct Snapshot {
    db: Mutex<Connection>,
    contexts: Mutex<FxHashMap<i64, Labels>>,
    pub cancel: Cancel,
}

impl Snapshot {
    /// `db` must be in a transaction.
    pub fn new(db: Connection, cancel: Cancel) -> Self {
        Self { db: Mutex::new(db), contexts: Mutex::default(), cancel }
    }

    pub fn db(&self) -> MutexGuard<'_, Connection> {
        lock(&self.db)
    }

    /// The context of a slice.
    pub fn context(&self, id: i64) -> Result<Labels> {
        if id == columns::NO_SLICES {
            return Ok(Labels::new());
        } else if let Some(known) = lock(&self.contexts).get(&id) {
            return Ok(known.clone());
        }
        let context = label_set(&self.db(), id)?;
        lock(&self.contexts).insert(id, context.clone());
        Ok(context)
    }

    /// Adds a signal to [`Block::samples`], unless it is there. The block must have its slices.
    pub fn load_samples(&self, block: &mut Block, signal: Signal) -> Result<()> {
        if block.samples.contains_key(&signal) {
            return Ok(());
        }
        if let Some(id) = block.stored_as {
            read_column(&self.db(), id, &columns::signal_column(&signal), &mut block.columns)?;
        }
        block.decode_samples(signal)
    }

    /// The blocks that can have windows for any of these filters, each of which comes with the
    /// dimensions that divide it. They have their windows, and the columns of those dimensions.
    pub fn blocks<'q>(
        &self,
        selections: impl IntoIterator<Item = (&'q Filter, &'q [Dimension])>,
    ) -> Result<Blocks<'_>> {
        let db = self.db();
        let parts = parts(&db)?;
        let mut is_needed = vec![false; parts.len()];
        let mut names = BTreeSet::from([columns::WINDOWS.to_owned()]);
        for (filter, by) in selections {
            let rows = filter.only_session().map(|id| rows_of_session(&db, id)).transpose()?;
            for (is_needed, part) in is_needed.iter_mut().zip(&parts) {
                *is_needed |= can_have(part, filter, rows.as_deref());
            }
            let tested = filter.conditions.iter().map(|condition| &condition.dimension);
            names.extend(tested.chain(by).map(|each| columns::dimension_column(&each.0)));
        }
        let needed = parts.into_iter().zip(is_needed).filter(|(_, is_needed)| *is_needed);
        let unread = Mutex::new(needed.map(|(part, _)| part).rev().collect());
        Ok(Blocks { snapshot: self, names, signals: Vec::new(), unread })
    }
}

/// Adds it to `found`, if the block has it.
fn read_column(db: &Connection, block: i64, name: &str, found: &mut Columns) -> Result<()> {
    let mut select =
        db.prepare_cached("SELECT name, bytes FROM block_columns WHERE block = ? AND name = ?")?;
    found.extend(select.query_row((block, name), |row| <(_, _)>::try_from(row)).optional()?);
    Ok(())
}

fn rows_of_session(db: &Connection, session: &str) -> Result<Vec<i64>> {
    let mut select = db.prepare_cached("SELECT rowid FROM summaries WHERE session = ?")?;
    Ok(select.query_map([session], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// Whether `part` can have windows in the filter's span of time, and among `rows` if they are known.
fn can_have(part: &Part, filter: &Filter, rows: Option<&[i64]>) -> bool {
    let (Part::Cached { rowids, .. } | Part::Rows(rowids)) = part;
    let is_in_span = match part {
        Part::Cached { times_ms, .. } => {
            filter.since_ms.is_none_or(|since| since <= *times_ms.end())
                && filter.until_ms.is_none_or(|until| *times_ms.start() < until)
        }
        Part::Rows(_) => true,
    };
    is_in_span && rows.is_none_or(|rows| rows.iter().any(|row| rowids.contains(row)))
}

/// One pass over a snapshot.
pub struct Blocks<'a> {
    snapshot: &'a Snapshot,
    names: BTreeSet<String>,
    signals: Vec<Signal>,
    /// The next is last.
    unread: Mutex<Vec<Part>>,
}

impl Blocks<'_> {
    /// With the slices, and their samples of these signals.
    pub fn with_slices(mut self, signals: &[Signal]) -> Self {
        self.names.insert(columns::SLICES.into());
        self.signals = signals.into();
        self
    }

    pub fn with_totals(mut self) -> Self {
        self.names.insert(columns::TOTALS.into());
        self
    }

    /// Only those that can have this plugin's evidence, with its lengths.
    pub fn with_evidence(mut self, plugin: &str) -> Result<Self> {
        let (db, name) = (self.snapshot.db(), columns::evidence_column(plugin));
        let mut select = db.prepare("SELECT block FROM block_columns WHERE name = ?")?;
        let blocks: BTreeSet<i64> =
            select.query_map([&name], |row| row.get(0))?.collect::<Result<_, _>>()?;
        lock(&self.unread).retain(|part| match part {
            Part::Cached { rowids, .. } => blocks.contains(rowids.end()),
            Part::Rows(_) => true,
        });
        self.names.insert(name);
        Ok(self)
    }

    pub fn with_labels(mut self, names: &[String]) -> Self {
        self.names.extend(names.iter().map(|name| columns::label_column(name)));
        self
    }

    pub fn last_stored_first(self) -> Self {
        lock(&self.unread).reverse();
        self
    }

    /// Leaves out those that are known to have only earlier windows.
    pub fn skip_before(&self, time_ms: i64) {
        let later = Filter { since_ms: Some(time_ms), ..Filter::default() };
        lock(&self.unread).retain(|part| can_have(part, &later, None));
    }

    /// About how many are left.
    pub fn count(&self) -> usize {
        lock(&self.unread).len()
    }

    pub fn next(&self) -> Result<Option<Block>> {
        self.snapshot.cancel.check()?;
        let Some((columns, stored_as)) = self.next_columns()? else { return Ok(None) };
        let mut block = Block::decode(columns, stored_as)?;
        for signal in &self.signals {
            self.snapshot.load_samples(&mut block, *signal)?;
        }
        Ok(Some(block))
    }

    /// Visits them in order, while another thread reads the next.
    pub fn for_each(&self, visit: impl FnMut(Block) -> Result<()>) -> Result<()> {
        read_ahead(std::iter::from_fn(|| self.next().transpose()), visit)
    }

    fn next_columns(&self) -> Result<Option<(Columns, Option<i64>)>> {
        let (mut unread, db) = (lock(&self.unread), self.snapshot.db());
        while let Some(part) = unread.pop() {
            match part {
                Part::Cached { rowids, .. } => {
                    return Ok(Some((self.read(&db, *rowids.end())?, Some(*rowids.end()))));
                }
                Part::Rows(rowids) => {
                    if let Some(built) = build(&db, &rowids)? {
                        unread.push(Part::Rows(built.last_row + 1..=*rowids.end()));
                        return Ok(Some((built.columns, None)));
                    }
                }
            }
        }
        Ok(None)
    }

    fn read(&self, db: &Connection, block: i64) -> Result<Columns> {
        let mut found = Columns::new();
        for name in &self.names {
            read_column(db, block, name, &mut found)?;
        }
        Ok(found)
    }
}
