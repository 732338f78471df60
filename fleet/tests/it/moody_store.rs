//! A real store that a test can make fail or hang.

use crate::support::Folder;
use anyhow::{Result, bail};
use loopscope::model::query::{Filter, Query};
use loopscope::model::record::Record;
use loopscope::store::{Attachments, Group, Outcome, SessionGroup, Store, TooManyGroups};
use std::collections::BTreeSet;
use std::sync::{Arc, Condvar, Mutex};

#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    Well,
    Down,
    Hanging,
    /// Any query by model has too many groups.
    Swamped,
    Panicking,
}

pub struct MoodyStore {
    real: Arc<dyn Store>,
    mood: Mutex<Mood>,
    changed: Condvar,
}

impl MoodyStore {
    pub fn of(folder: &Folder) -> Arc<Self> {
        Arc::new(Self {
            real: folder.store(),
            mood: Mutex::new(Mood::Well),
            changed: Condvar::new(),
        })
    }

    pub fn set(&self, mood: Mood) {
        *self.mood.lock().unwrap() = mood;
        self.changed.notify_all();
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

    fn label_names(&self) -> Result<BTreeSet<String>> {
        self.reach().and_then(|_| self.real.label_names())
    }

    fn groups(&self, query: &Query) -> Result<Vec<Group>> {
        if self.reach()? == Mood::Swamped && query.by.iter().any(|dimension| dimension.0 == "model")
        {
            bail!(TooManyGroups);
        }
        self.real.groups(query)
    }

    fn sessions(&self, query: &Query, one_in: u64) -> Result<Vec<SessionGroup>> {
        self.real.sessions(query, one_in)
    }

    fn attachments(&self, filter: &Filter, plugin: &str) -> Result<Attachments> {
        self.real.attachments(filter, plugin)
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
