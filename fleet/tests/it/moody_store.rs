//! A real store that a test can make fail or hang.

use crate::support::Folder;
use anyhow::{Result, bail};
use loopscope::model::attachment::Attachments;
use loopscope::model::cancel::Cancel;
use loopscope::model::group::TooManyGroups;
use loopscope::model::label_use::LabelUse;
use loopscope::model::query::{Dimension, Filter, Query};
use loopscope::model::record::Record;
use loopscope::model::source_map::StoredMap;
use loopscope::model::window::{Window, WindowQuery};
use loopscope::store::{GroupVisitor, Outcome, Store};
use std::collections::BTreeSet;
use std::sync::{Arc, Condvar, Mutex};

#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    Well,
    Down,
    Hanging,
    /// It stores, but a scan goes on until it is cancelled.
    Slow,
    /// Any query by model has too many groups.
    Swamped,
    Panicking,
}

#[derive(Clone)]
pub struct MoodyStore {
    real: Arc<dyn Store>,
    mood: Arc<Mutex<Mood>>,
    changed: Arc<Condvar>,
    cancel: Cancel,
}

impl MoodyStore {
    pub fn of(folder: &Folder) -> Arc<Self> {
        Arc::new(Self {
            real: folder.store(),
            mood: Arc::new(Mutex::new(Mood::Well)),
            changed: Arc::default(),
            cancel: Cancel::default(),
        })
    }

    pub fn set(&self, mood: Mood) {
        *self.mood.lock().unwrap() = mood;
        self.changed.notify_all();
    }

    fn scan(&self) -> Result<Mood> {
        while self.reach()? == Mood::Slow {
            self.cancel.check()?;
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        self.reach()
    }

    fn reach(&self) -> Result<Mood> {
        match *self
            .changed
            .wait_while(self.mood.lock().unwrap(), |mood| *mood == Mood::Hanging)
            .unwrap()
        {
            Mood::Down => bail!("the store is down"),
            mood => Ok(mood),
        }
    }
}

impl Store for MoodyStore {
    fn insert(&self, records: &[Record]) -> Result<Vec<Outcome>> {
        assert!(self.reach()? != Mood::Panicking, "a planted bug");
        self.real.insert(records)
    }

    /// A hanging store is deaf to it.
    fn with_cancel(&self, cancel: Cancel) -> Arc<dyn Store> {
        Arc::new(Self { real: self.real.with_cancel(cancel.clone()), cancel, ..self.clone() })
    }

    fn names(&self) -> Result<BTreeSet<String>> {
        self.reach().and_then(|_| self.real.names())
    }

    fn label_use(&self) -> Result<Vec<LabelUse>> {
        self.real.label_use()
    }

    fn clear_labels(&self, app: &str, names: &[String]) -> Result<()> {
        self.real.clear_labels(app, names)
    }

    fn for_each_group(&self, query: &Query, visit: &GroupVisitor) -> Result<()> {
        if self.scan()? == Mood::Swamped && query.by.iter().any(|dimension| dimension.0 == "model")
        {
            bail!(TooManyGroups);
        }
        self.real.for_each_group(query, visit)
    }

    fn windows(&self, query: &WindowQuery, visit: &mut dyn FnMut(&Window)) -> Result<()> {
        self.scan().and_then(|_| self.real.windows(query, visit))
    }

    fn newest_sessions(&self, filter: &Filter, most: usize) -> Result<Vec<String>> {
        self.real.newest_sessions(filter, most)
    }

    fn records_of(&self, sessions: &[String]) -> Result<Vec<Record>> {
        self.real.records_of(sessions)
    }

    fn attachments_by(
        &self,
        filter: &Filter,
        plugin: &str,
        by: &[Dimension],
    ) -> Result<Attachments> {
        self.real.attachments_by(filter, plugin, by)
    }

    fn put_source_map(&self, map: &StoredMap, body: &[u8]) -> Result<()> {
        self.real.put_source_map(map, body)
    }

    fn source_maps(&self) -> Result<Vec<StoredMap>> {
        self.real.source_maps()
    }

    fn source_map_body(&self, map: &StoredMap) -> Result<Option<Vec<u8>>> {
        self.real.source_map_body(map)
    }

    fn posted(&self, webhook: &str) -> Result<BTreeSet<String>> {
        self.real.posted(webhook)
    }

    fn mark_posted(&self, webhook: &str, insight: &str) -> Result<()> {
        self.real.mark_posted(webhook, insight)
    }

    fn delete_before(&self, time_ms: i64) -> Result<u64> {
        self.real.delete_before(time_ms)
    }
}
