//! What every store does.

use crate::model::attachment::Attachments;
use crate::model::cancel::Cancel;
use crate::model::group::{Group, MAX_GROUPS, TooManyGroups};
use crate::model::label_use::LabelUse;
use crate::model::query::{Dimension, Filter, Query};
use crate::model::record::Record;
use crate::model::signal::Signal;
use crate::model::source_map::StoredMap;
use crate::model::window::{Window, WindowQuery};
use anyhow::{Result, ensure};
use loopscope_summary::TIMING_PREFIX;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Receives groups, from any number of threads at once. An error ends the scan.
pub type GroupVisitor<'a> = dyn Fn(Group) -> Result<()> + Sync + 'a;
/// The same for several queries: each group comes with the position of its query.
pub type SharedVisitor<'a> = dyn Fn(usize, Group) -> Result<()> + Sync + 'a;

/// A fleet's data. Any number of threads and processes can use one at the same time.
pub trait Store: Send + Sync {
    /// Stores `records` durably, and says what became of each. After an error, any of them may
    /// need to be sent again. Labels past a limit are replaced: see [`crate::model::label_use`].
    fn insert(&self, records: &[Record]) -> Result<Vec<Outcome>>;

    /// How long a collector should gather summaries between the starts of two small inserts.
    fn insert_spacing(&self) -> Duration {
        Duration::ZERO
    }

    /// The same store, whose scans soon fail with [`crate::model::cancel::Cancelled`] once
    /// `cancel` is set.
    fn with_cancel(&self, cancel: Cancel) -> Arc<dyn Store>;

    /// The names of the labels and the timings that occur.
    fn names(&self) -> Result<BTreeSet<String>>;

    /// The names of the labels that occur. Empty only if the store is.
    fn label_names(&self) -> Result<BTreeSet<String>> {
        Ok(self.names()?.into_iter().filter(|name| !name.starts_with(TIMING_PREFIX)).collect())
    }

    /// The built-in signals, and then the timings that occur.
    fn signal_names(&self) -> Result<Vec<Signal>> {
        let names = self.names()?;
        let timings = names.iter().filter_map(|name| Signal::from_name(name));
        Ok(Signal::ALL.into_iter().chain(timings.filter(Signal::is_timing)).collect())
    }

    /// How much of its limits each app has used, in order.
    fn label_use(&self) -> Result<Vec<LabelUse>>;

    /// Frees the places of an app's labels and timings with these names. No summary changes, and
    /// the names can still be asked for.
    fn clear_labels(&self, app: &str, names: &[String]) -> Result<()>;

    /// Visits the groups that have samples or an unclean exit, in no order. There is no limit to
    /// their number, since only a few are in their full size at a time.
    fn for_each_group(&self, query: &Query, visit: &GroupVisitor) -> Result<()>;

    /// The same for several queries, which a store may answer from one pass over its data.
    fn for_each_group_of_all(&self, queries: &[Query], visit: &SharedVisitor) -> Result<()> {
        let mut queries = queries.iter().enumerate();
        queries.try_for_each(|(at, query)| self.for_each_group(query, &|group| visit(at, group)))
    }

    /// A query's groups at once, in the order of their keys, if there are at most [`MAX_GROUPS`].
    fn groups(&self, query: &Query) -> Result<Vec<Group>> {
        Ok(self.groups_of_each(std::slice::from_ref(query))?.pop().unwrap_or_default())
    }

    /// The same for each of several queries.
    fn groups_of_each(&self, queries: &[Query]) -> Result<Vec<Vec<Group>>> {
        let answers = Mutex::new(vec![Vec::new(); queries.len()]);
        self.for_each_group_of_all(queries, &|at, group| {
            let groups = &mut lock(&answers)[at];
            ensure!(groups.len() < MAX_GROUPS, TooManyGroups);
            groups.push(group);
            Ok(())
        })?;
        let mut answers = std::mem::take(&mut *lock(&answers));
        answers.iter_mut().for_each(|groups| groups.sort_by(|a, b| a.key.cmp(&b.key)));
        Ok(answers)
    }

    /// Visits each window that the query takes, in no order.
    fn windows(&self, query: &WindowQuery, visit: &mut dyn FnMut(&Window)) -> Result<()>;

    /// The ids of at `most` so many sessions that `filter` accepts: those with the latest windows,
    /// latest first.
    fn newest_sessions(&self, filter: &Filter, most: usize) -> Result<Vec<String>>;

    /// All summaries of these sessions, in the order of session and `seq`. They have `family` among
    /// their labels, and their signals and plugins are in order.
    fn records_of(&self, sessions: &[String]) -> Result<Vec<Record>>;

    /// The evidence of `plugin`, up to [`crate::model::attachment::MAX_ATTACHMENT_BYTES`] of it.
    /// If there is more, the largest of the groups `by` these dimensions are sampled by session.
    /// Evidence belongs to a whole summary, so conditions and dimensions of contexts are ignored.
    fn attachments_by(
        &self,
        filter: &Filter,
        plugin: &str,
        by: &[Dimension],
    ) -> Result<Attachments>;

    /// The same, with each release sampled apart, so that a canary keeps all its evidence.
    fn attachments(&self, filter: &Filter, plugin: &str) -> Result<Attachments> {
        self.attachments_by(filter, plugin, &["app", "env", "version"].map(Dimension::named))
    }

    /// The ids of the insights that were posted to `webhook`, which is a hash and never the URL.
    fn posted(&self, webhook: &str) -> Result<BTreeSet<String>>;

    /// Durably adds `insight` to [`Store::posted`]. Retention leaves it, or a lasting insight would
    /// be posted again.
    fn mark_posted(&self, webhook: &str, insight: &str) -> Result<()>;

    /// Durably stores a source map, in place of any that differs from `map` only in its time.
    fn put_source_map(&self, map: &StoredMap, body: &[u8]) -> Result<()>;

    /// Every source map, in order.
    fn source_maps(&self) -> Result<Vec<StoredMap>>;

    /// The bytes that were last stored for `map`.
    fn source_map_body(&self, map: &StoredMap) -> Result<Option<Vec<u8>>>;

    /// Deletes the windows that opened before `time_ms`, and returns how many. Source maps that are
    /// as old go too, unless their version is still in use. A server may finish a moment later.
    fn delete_before(&self, time_ms: i64) -> Result<u64>;
}

/// Whether a store that does not exist is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfMissing {
    /// For commands that write.
    Create,
    /// For commands that read: a mistyped path must not look like an empty fleet.
    Refuse,
}

/// What became of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It is durably stored.
    Stored,
    /// Its `session` and `seq` already were, and the earlier copy stands.
    Repeat,
    /// It is durably stored, with an overflow value in place of a label that was past a limit.
    Overflowed,
}

/// The error of a store that is down or failing, and may be back later.
#[derive(Debug)]
pub struct Unavailable(pub(super) String);

impl std::fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// A session ends after its windows open, so older exits need not be searched. The spare day is
/// for corrected clocks.
pub fn first_day_of_exits(filter: &Filter) -> i32 {
    crate::model::time::day_number(filter.since_ms.unwrap_or(i64::MIN)).saturating_sub(1)
}

/// A panic elsewhere must not close the store for good.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
