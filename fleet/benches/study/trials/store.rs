//! A store that scans a fleet's windows where they lie, since writing them to SQLite would take
//! most of the study's time. Any other question goes to SQLite, which is then filled.

use anyhow::Result;
use loopscope::model::attachment::Attachments;
use loopscope::model::cancel::Cancel;
use loopscope::model::dimensions::family;
use loopscope::model::label_use::LabelUse;
use loopscope::model::query::{Dimension, Filter, Query};
use loopscope::model::record::{Record, is_sampled, session_hash};
use loopscope::model::source_map::StoredMap;
use loopscope::model::window::{Sampling, Slices, Window, WindowQuery};
use loopscope::store::{self, GroupVisitor, IfMissing, Outcome, Store};
use loopscope_summary::Labels;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use tempfile::TempDir;

pub struct Records {
    pub records: Vec<Record>,
    /// The distinct sets of labels, each with its `family`.
    label_sets: Vec<Labels>,
    /// For each record, the position of its own.
    label_set_of: Vec<usize>,
    names: BTreeSet<String>,
    sqlite: OnceLock<(Arc<dyn Store>, TempDir)>,
}

fn value<'a>(labels: &'a Labels, dimension: &Dimension) -> &'a str {
    labels.get(&dimension.0).map_or("", String::as_str)
}

/// Whether `labels`, which are a context or else a window's, meet the conditions on their kind.
fn accepts(filter: &Filter, labels: &Labels, is_context: bool) -> bool {
    let mut own = filter.conditions.iter().filter(|each| each.dimension.is_context() == is_context);
    own.all(|condition| condition.accepts(value(labels, &condition.dimension)))
}

impl Records {
    pub fn new(records: Vec<Record>) -> Self {
        let (mut label_sets, mut positions) = (Vec::new(), FxHashMap::default());
        let (mut label_set_of, mut names) = (Vec::new(), FxHashSet::default());
        for Record { labels, slices, .. } in &records {
            label_set_of.push(*positions.entry(labels).or_insert_with(|| {
                names.extend(labels.keys());
                let mut with_family = labels.clone();
                with_family.insert("family".into(), family(labels));
                label_sets.push(with_family);
                label_sets.len() - 1
            }));
            names.extend(slices.iter().flat_map(|slice| slice.context.keys()));
        }
        let names = names.into_iter().cloned().chain(["family".into()]).collect();
        Self { records, label_sets, label_set_of, names, sqlite: OnceLock::new() }
    }

    /// The same records in SQLite.
    pub fn sqlite(&self) -> &dyn Store {
        let fill = || {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("study.db");
            let store = store::open(path.to_str().unwrap(), IfMissing::Create).unwrap();
            store.insert(&self.records).unwrap();
            (store, folder)
        };
        &*self.sqlite.get_or_init(fill).0
    }

    /// The records that `filter` takes, each with the position of its labels.
    fn chosen(&self, filter: &Filter) -> Vec<(&Record, usize)> {
        let is_accepted: Vec<_> =
            self.label_sets.iter().map(|labels| accepts(filter, labels, false)).collect();
        let times = filter.since_ms.unwrap_or(i64::MIN)..filter.until_ms.unwrap_or(i64::MAX);
        let all = self.records.iter().zip(self.label_set_of.iter().copied());
        all.filter(|(record, set)| is_accepted[*set] && times.contains(&record.time_ms)).collect()
    }

    /// The rate at which the sessions of each set of labels are sampled.
    fn rates(&self, chosen: &[(&Record, usize)], sampling: &Sampling) -> Vec<u64> {
        let key = |labels| sampling.by.iter().map(|by| value(labels, by)).collect::<Vec<_>>();
        let keys: Vec<_> = self.label_sets.iter().map(key).collect();
        let mut sessions = FxHashMap::<_, FxHashSet<_>>::default();
        for (record, set) in chosen {
            sessions.entry(&keys[*set]).or_default().insert(&record.session);
        }
        let count = |key| sessions.get(key).map_or(1, |sessions| sessions.len() as u64);
        keys.iter().map(|key| sampling.one_in(count(key))).collect()
    }
}

impl Store for Records {
    fn windows(&self, query: &WindowQuery, visit: &mut dyn FnMut(&Window)) -> Result<()> {
        let chosen = self.chosen(&query.filter);
        let rates = query.sampling.as_ref().map(|sampling| self.rates(&chosen, sampling));
        let (mut slices, mut context_ids) =
            (Slices::new(query.signals.len()), FxHashMap::default());
        let mut wanted_labels = FxHashMap::<_, Vec<_>>::default();
        for (record, set) in chosen {
            let session = session_hash(&record.session);
            let one_in = rates.as_ref().map_or(1, |rates| rates[set]);
            if !is_sampled(session, one_in) {
                continue;
            }
            slices.clear();
            let is_taken = |context| accepts(&query.filter, context, true);
            for slice in record.slices.iter().filter(|slice| is_taken(&slice.context)) {
                let known = context_ids.entry(&slice.context);
                let id = *known.or_insert_with(|| slices.add_context(slice.context.clone()));
                slices.push_slice(id, slice.active_ms);
                for wanted in &query.signals {
                    let own = slice.signals.iter().find(|(signal, _)| signal == wanted);
                    let own = own.map_or(&[][..], |(_, histogram)| histogram.as_slice());
                    slices.push_signal(|buckets| buckets.extend_from_slice(own));
                }
            }
            let value = |name| self.label_sets[set].get(name).map_or("", String::as_str);
            let labels = wanted_labels
                .entry(set)
                .or_insert_with(|| query.labels.iter().map(value).collect());
            visit(&Window {
                session,
                seq: record.seq,
                cohort: record.cohort,
                time_ms: record.time_ms,
                duration_ms: record.duration_ms,
                age_ms: record.age_ms,
                labels,
                sample_interval_ms: record.sample_interval_ms,
                sample_rate: record.sample_rate,
                clock_step_micros: record.clock_step_micros,
                is_sessionless: record.is_sessionless,
                is_unclean: record.is_unclean,
                errors: record.errors,
                dropped: record.dropped,
                one_in,
                slices: &slices,
            });
        }
        Ok(())
    }

    fn names(&self) -> Result<BTreeSet<String>> {
        Ok(self.names.clone())
    }

    /// The study's fleets run no plugins.
    fn attachments_by(&self, _: &Filter, _: &str, _: &[Dimension]) -> Result<Attachments> {
        Ok(Attachments { items: Vec::new(), one_in: 1 })
    }

    fn source_maps(&self) -> Result<Vec<StoredMap>> {
        Ok(Vec::new())
    }

    fn for_each_group(&self, query: &Query, visit: &GroupVisitor) -> Result<()> {
        self.sqlite().for_each_group(query, visit)
    }

    fn newest_sessions(&self, filter: &Filter, most: usize) -> Result<Vec<String>> {
        self.sqlite().newest_sessions(filter, most)
    }

    fn records_of(&self, sessions: &[String]) -> Result<Vec<Record>> {
        self.sqlite().records_of(sessions)
    }

    fn label_use(&self) -> Result<Vec<LabelUse>> {
        self.sqlite().label_use()
    }

    fn with_cancel(&self, cancel: Cancel) -> Arc<dyn Store> {
        self.sqlite().with_cancel(cancel)
    }

    fn source_map_body(&self, _: &StoredMap) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn posted(&self, _: &str) -> Result<BTreeSet<String>> {
        Ok(BTreeSet::new())
    }

    fn insert(&self, _: &[Record]) -> Result<Vec<Outcome>> {
        read_only()
    }

    fn clear_labels(&self, _: &str, _: &[String]) -> Result<()> {
        read_only()
    }

    fn mark_posted(&self, _: &str, _: &str) -> Result<()> {
        read_only()
    }

    fn put_source_map(&self, _: &StoredMap, _: &[u8]) -> Result<()> {
        read_only()
    }

    fn delete_before(&self, _: i64) -> Result<u64> {
        read_only()
    }
}

fn read_only<T>() -> Result<T> {
    anyhow::bail!("the study's store cannot be written to")
}
