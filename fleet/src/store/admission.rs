//! Holds each app's labels to the limits, without ever refusing a summary.
//!
//! A store keeps a register of the distinct labels of each app. A value past a limit is replaced
//! by [`OVERFLOW`], and the samples stay. So an app that puts ids into a label costs itself that
//! label's detail, and costs other apps nothing.

use crate::model::histogram::Histogram;
use crate::model::label_use::{Limit, OVERFLOW, OVERFLOW_TIMING, limit_on_name, limit_on_values};
use crate::model::record::Record;
use crate::model::signal::Signal;
use crate::model::text::excerpt;
use crate::store::interface::Outcome;
use anyhow::Result;
use loopscope_summary::Labels;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const MAX_CACHED: usize = 500_000;

/// A row of the register: one value of one label of one app, or one of its timings.
pub struct Entry {
    pub id: u64,
    pub app: String,
    pub name: String,
    /// The last day that uses it, so that retention can drop it.
    pub day: i32,
}

/// A store's register.
pub trait Register {
    /// The last day of each of these that it has.
    fn last_days(&self, ids: Vec<u64>) -> Result<Vec<(u64, i32)>>;
    /// How many values each of an app's names has.
    fn counts(&self, app: &str) -> Result<Vec<(String, u64)>>;
    /// Adds these, or gives them their later day.
    fn save(&self, entries: &[Entry]) -> Result<()>;
}

/// What a writer remembers of the register. It must be replaced after any failed write.
#[derive(Default)]
pub struct Admission {
    last_days: FxHashMap<u64, i32>,
    /// By app and name. An app's are read when it first has a new label.
    counts: HashMap<String, HashMap<String, u64>>,
    /// The apps and limits that the log has mentioned.
    reported: HashSet<(String, String)>,
    unsaved: Vec<Entry>,
}

/// Stores keep these ids, so they never change. The list of apps belongs to no app.
fn id_of(app: &str, name: &str, value: &str) -> u64 {
    let of_name = xxh3_64_with_seed(name.as_bytes(), xxh3_64(owner(app, name).as_bytes()));
    xxh3_64_with_seed(value.as_bytes(), of_name)
}

fn owner<'a>(app: &'a str, name: &str) -> &'a str {
    if name == "app" { "" } else { app }
}

fn app_of(record: &Record) -> &str {
    record.labels.get("app").map_or("", String::as_str)
}

/// The ids of a record's labels and timings. A timing is a name with no value.
fn ids_of(record: &Record) -> impl Iterator<Item = u64> {
    let app = app_of(record);
    let labels = record.slices.iter().flat_map(|slice| &slice.context).chain(&record.labels);
    let signals = record.slices.iter().flat_map(|slice| &slice.signals).map(|(signal, _)| signal);
    let timings = signals.filter(|signal| signal.is_timing()).map(|signal| (signal.name(), ""));
    let labels = labels.map(|(name, value)| (name.as_str(), value.as_str()));
    labels.chain(timings).map(move |(name, value)| id_of(app, name, value))
}

/// Marks the outcomes of the records that [`Admission::admit`] changed. `admitted` has one record
/// for each outcome that is no repeat.
pub fn mark_overflows(outcomes: &mut [Outcome], admitted: &[Cow<Record>]) {
    let stored = outcomes.iter_mut().filter(|outcome| **outcome != Outcome::Repeat);
    for (outcome, _) in stored.zip(admitted).filter(|(_, record)| matches!(record, Cow::Owned(_))) {
        *outcome = Outcome::Overflowed;
    }
}

impl Admission {
    /// Call when another writer may have changed the register.
    pub fn forget_counts(&mut self) {
        self.counts.clear();
    }

    /// Registers the labels of `records`, and returns them with those past a limit replaced.
    pub fn admit<'r>(
        &mut self,
        register: &dyn Register,
        records: &[&'r Record],
    ) -> Result<Vec<Cow<'r, Record>>> {
        if self.last_days.len() > MAX_CACHED {
            self.last_days.clear();
        }
        let mut unknown = FxHashSet::default();
        let mut needs_a_write = |record: &Record| {
            let day = record.day();
            ids_of(record).fold(false, |is_needed, id| match self.last_days.get(&id) {
                Some(last_day) => is_needed || *last_day < day,
                None => {
                    unknown.insert(id);
                    true
                }
            })
        };
        let needs: Vec<bool> = records.iter().map(|record| needs_a_write(record)).collect();
        self.last_days.extend(register.last_days(unknown.into_iter().collect())?);

        let mut admitted = Vec::with_capacity(records.len());
        for (&record, is_needed) in records.iter().zip(needs) {
            let mut record = Cow::Borrowed(record);
            if is_needed {
                self.admit_record(register, &mut record)?;
            }
            admitted.push(record);
        }
        register.save(&std::mem::take(&mut self.unsaved))?;
        Ok(admitted)
    }

    fn admit_record(&mut self, register: &dyn Register, record: &mut Cow<Record>) -> Result<()> {
        let (mut app, day) = (app_of(record).to_owned(), record.day());
        if !app.is_empty() && self.place(register, "", "app", &app, day)?.is_some() {
            app = OVERFLOW.into();
            record.to_mut().labels.insert("app".into(), app.clone());
        }
        let mut place = |name: &str, value: &str| self.place(register, &app, name, value, day);
        if let Some(labels) = within_limits(&record.labels, "tags.overflow", &mut place)? {
            record.to_mut().labels = labels;
        }
        for index in 0..record.slices.len() {
            let slice = &record.slices[index];
            let context = within_limits(&slice.context, "context.overflow", &mut place)?;
            let signals = timings_within_limit(&slice.signals, &mut place)?;
            if let Some(context) = context {
                record.to_mut().slices[index].context = context;
            }
            if let Some(signals) = signals {
                record.to_mut().slices[index].signals = signals;
            }
        }
        Ok(())
    }

    /// Gives a label its place in the register, or returns the limit that leaves it none.
    fn place(
        &mut self,
        register: &dyn Register,
        app: &str,
        name: &str,
        value: &str,
        day: i32,
    ) -> Result<Option<Limit>> {
        let (id, app) = (id_of(app, name, value), owner(app, name));
        match self.last_days.get(&id) {
            Some(last_day) if *last_day >= day => return Ok(None),
            Some(_) => {}
            None => {
                // A label that is full has one more place, for the value that stands for the rest.
                let applies =
                    |limit: &Limit| value != OVERFLOW || !matches!(limit, Limit::Values(_));
                if let Some(limit) = self.limit_reached(register, app, name)?.filter(applies) {
                    self.report(app, name, limit);
                    return Ok(Some(limit));
                }
                *self.counts_of(register, app)?.entry(name.into()).or_default() += 1;
            }
        }
        self.last_days.insert(id, day);
        self.unsaved.push(Entry { id, app: app.into(), name: name.into(), day });
        Ok(None)
    }

    fn counts_of(
        &mut self,
        register: &dyn Register,
        app: &str,
    ) -> Result<&mut HashMap<String, u64>> {
        if !self.counts.contains_key(app) {
            self.counts.insert(app.into(), register.counts(app)?.into_iter().collect());
        }
        Ok(self.counts.get_mut(app).expect("it was just added"))
    }

    /// The limit that one more value of `name` would pass.
    fn limit_reached(
        &mut self,
        register: &dyn Register,
        app: &str,
        name: &str,
    ) -> Result<Option<Limit>> {
        let counts = self.counts_of(register, app)?;
        let (limit, used) = match (counts.get(name), limit_on_name(name)) {
            (Some(values), _) => (limit_on_values(name), *values),
            (None, Some(limit)) => {
                let alike = counts.keys().filter(|other| limit_on_name(other) == Some(limit));
                (limit, alike.count() as u64)
            }
            (None, None) => return Ok(None),
        };
        Ok((used >= limit.most()).then_some(limit))
    }

    fn report(&mut self, app: &str, name: &str, limit: Limit) {
        let subject =
            if matches!(limit, Limit::Values(_)) { name.into() } else { limit.to_string() };
        if self.reported.insert((app.into(), subject)) {
            tracing::warn!(
                app = excerpt(app),
                label = excerpt(name),
                "a label is past the limit of {limit}, so its samples are kept under an overflow \
                 value; `loopscope labels` shows how to clear it"
            );
        }
    }
}

type Place<'a> = dyn FnMut(&str, &str) -> Result<Option<Limit>> + 'a;

/// `None` if `labels` can stay as they are. A name past the limit gives way to `marker`.
fn within_limits(labels: &Labels, marker: &str, place: &mut Place) -> Result<Option<Labels>> {
    let mut changed: Option<Labels> = None;
    for (name, value) in labels {
        let Some(limit) = place(name, value)? else { continue };
        let changed = changed.get_or_insert_with(|| labels.clone());
        if let Limit::Values(_) = limit {
            changed.insert(name.clone(), OVERFLOW.into());
            place(name, OVERFLOW)?;
        } else {
            changed.remove(name);
            changed.insert(marker.into(), "true".into());
            place(marker, "true")?;
        }
    }
    Ok(changed)
}

type Signals = Vec<(Signal, Histogram)>;

/// `None` if `signals` can stay as they are.
fn timings_within_limit(signals: &Signals, place: &mut Place) -> Result<Option<Signals>> {
    let mut past = Vec::new();
    for (signal, _) in signals.iter().filter(|(signal, _)| signal.is_timing()) {
        past.extend(place(signal.name(), "")?.map(|_| *signal));
    }
    if past.is_empty() {
        return Ok(None);
    }
    place(OVERFLOW_TIMING, "")?;
    let overflow = Signal::from_name(OVERFLOW_TIMING).expect("it is a valid name");
    past.push(overflow);
    let (folded, mut kept): (Signals, Signals) =
        signals.iter().cloned().partition(|(signal, _)| past.contains(signal));
    kept.push((overflow, Histogram::merged(folded.iter().map(|(_, histogram)| histogram))));
    Ok(Some(kept))
}
