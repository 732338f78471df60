//! The operator's orders to populations of devices, from a file that can change while the
//! collector runs.

use super::rules::{self, Order, Rule};
use crate::model::record::Record;
use crate::store::Store;
use anyhow::{Context, Result};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::Duration;

const RELOAD_PERIOD: Duration = Duration::from_secs(1);

/// The rules in force. By default there are none.
#[derive(Clone, Default)]
pub struct Control(Arc<RwLock<Vec<Rule>>>);

impl Control {
    /// Reads the rules in `path`, and again whenever it changes. A later mistake leaves the earlier
    /// rules in force. `known` are the labels that `store` has now.
    pub fn watch(path: PathBuf, store: Arc<dyn Store>, known: BTreeSet<String>) -> Result<Self> {
        let text = read(&path).with_context(|| cannot_use(&path))?;
        let rules = rules::parse(&text, &known).with_context(|| cannot_use(&path))?;
        let (control, known) = (Self(Arc::new(RwLock::new(rules))), Arc::new(RwLock::new(known)));
        // Two threads, since the file must still switch devices off while the store hangs.
        let (rules, labels) = (control.clone(), known.clone());
        std::thread::spawn(move || rules.follow_file(&path, text, &labels));
        let rules = control.clone();
        std::thread::spawn(move || rules.follow_labels(&*store, &known));
        Ok(control)
    }

    fn follow_file(&self, path: &Path, mut text: String, known: &RwLock<BTreeSet<String>>) {
        loop {
            std::thread::sleep(RELOAD_PERIOD);
            let Some(newer) = read(path).ok().filter(|newer| *newer != text) else { continue };
            text = newer;
            let parsed = rules::parse(&text, &shared(known));
            match parsed.with_context(|| cannot_use(path)) {
                Ok(parsed) => {
                    tracing::info!(rules = parsed.len(), "new control rules are in force");
                    *exclusive(&self.0) = parsed;
                }
                Err(error) => {
                    let error = crate::system::log::causes(&error);
                    tracing::error!(error, "the earlier control rules stay in force");
                }
            }
        }
    }

    fn follow_labels(&self, store: &dyn Store, known: &RwLock<BTreeSet<String>>) {
        loop {
            std::thread::sleep(RELOAD_PERIOD);
            let Ok(labels) = store.label_names() else { continue };
            for rule in exclusive(&self.0).iter_mut() {
                rule.unseen.retain(|name| !labels.contains(name));
            }
            *exclusive(known) = labels;
        }
    }

    /// The order of the first rule whose conditions all hold.
    pub(super) fn order_for(&self, record: &Record) -> Option<Order> {
        shared(&self.0).iter().find(|rule| rule.applies_to(record)).map(|rule| rule.order.clone())
    }
}

fn shared<T>(lock: &RwLock<T>) -> RwLockReadGuard<'_, T> {
    lock.read().unwrap_or_else(PoisonError::into_inner)
}

fn exclusive<T>(lock: &RwLock<T>) -> RwLockWriteGuard<'_, T> {
    lock.write().unwrap_or_else(PoisonError::into_inner)
}

fn cannot_use(path: &Path) -> String {
    format!("cannot use the control rules in {}", path.display())
}

fn read(path: &Path) -> std::io::Result<String> {
    let file = std::fs::File::open(path)?;
    std::io::read_to_string(
        encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(file),
    )
}
