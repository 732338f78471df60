//! Hands the blocks of one snapshot to any number of threads.

use super::build::build;
use super::cache::{Part, parts};
use super::columns::{self, Block, Columns};
use crate::model::cancel::Cancel;
use crate::model::query::{Dimension, Filter};
use crate::store::interface::lock;
use crate::store::sqlite::label_sets::label_set;
use anyhow::Result;
use loopscope_summary::Labels;
use rusqlite::Connection;
use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

/// The store at one moment.
pub struct Snapshot {
    db: Mutex<Connection>,
    pub cancel: Cancel,
}

impl Snapshot {
    /// `db` must be in a transaction.
    pub fn new(db: Connection, cancel: Cancel) -> Self {
        Self { db: Mutex::new(db), cancel }
    }

    pub fn db(&self) -> MutexGuard<'_, Connection> {
        lock(&self.db)
    }

    /// The context of a slice.
    pub fn context(&self, id: i64) -> Result<Labels> {
        if id == columns::NO_SLICES { Ok(Labels::new()) } else { label_set(&self.db(), id) }
    }

    /// The blocks that can have windows for `filter`, with the columns that it and `by` need.
    pub fn blocks(&self, filter: &Filter, by: &[Dimension]) -> Result<Blocks<'_>> {
        let (since_ms, until_ms) = (filter.since_ms, filter.until_ms);
        let mut unread = parts(&self.db())?;
        unread.retain(|part| match part {
            Part::Cached { times_ms, .. } => {
                since_ms.is_none_or(|since| since <= *times_ms.end())
                    && until_ms.is_none_or(|until| *times_ms.start() < until)
            }
            Part::Rows(_) => true,
        });
        unread.reverse();
        let tested = filter.conditions.iter().map(|condition| &condition.dimension);
        let dimensions = tested.chain(by).map(|dimension| columns::dimension_column(&dimension.0));
        let names = dimensions.chain([columns::WINDOWS, columns::SLICES].map(String::from));
        let (names, unread) = (names.collect(), Mutex::new(unread));
        Ok(Blocks { snapshot: self, names, with_all_labels: false, unread })
    }
}

/// One pass over a snapshot.
pub struct Blocks<'a> {
    snapshot: &'a Snapshot,
    names: BTreeSet<String>,
    with_all_labels: bool,
    /// The next is last.
    unread: Mutex<Vec<Part>>,
}

impl Blocks<'_> {
    pub fn with_columns(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.names.extend(names);
        self
    }

    pub fn with_all_labels(self) -> Self {
        Self { with_all_labels: true, ..self }
    }

    /// About how many are left.
    pub fn count(&self) -> usize {
        lock(&self.unread).len()
    }

    pub fn next(&self) -> Result<Option<Block>> {
        self.snapshot.cancel.check()?;
        self.next_columns()?.map(Block::decode).transpose()
    }

    fn next_columns(&self) -> Result<Option<Columns>> {
        let (mut unread, db) = (lock(&self.unread), self.snapshot.db());
        while let Some(part) = unread.pop() {
            match part {
                Part::Cached { last_row, .. } => return self.read(&db, last_row).map(Some),
                Part::Rows(rowids) => {
                    if let Some(built) = build(&db, &rowids)? {
                        unread.push(Part::Rows(built.last_row + 1..=*rowids.end()));
                        return Ok(Some(built.columns));
                    }
                }
            }
        }
        Ok(None)
    }

    fn read(&self, db: &Connection, block: i64) -> Result<Columns> {
        let mut select = db.prepare_cached(
            "SELECT name, bytes FROM block_columns WHERE block = ? AND name BETWEEN ? AND ?",
        )?;
        let last_label = format!("{}{}", columns::LABEL_PREFIX, char::MAX);
        let labels = self.with_all_labels.then_some((columns::LABEL_PREFIX, last_label.as_str()));
        let mut found = Columns::new();
        for (first, last) in self.names.iter().map(|name| (&**name, &**name)).chain(labels) {
            for column in select.query_map((block, first, last), |row| row.try_into())? {
                let (name, bytes) = column?;
                found.insert(name, bytes);
            }
        }
        Ok(found)
    }
}
