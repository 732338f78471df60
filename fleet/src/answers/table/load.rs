//! Turns a scan of windows into rows.

use crate::model::dimensions::age_band_index;
use crate::model::histogram::top_ms;
use crate::model::query::{CONTEXT, Dimension, Filter, parse_signal};
use crate::model::record::SYNTHETIC_LABEL;
use crate::model::signal::Signal;
use crate::model::time::HOUR_MS;
use crate::model::window::{Sampling, Window, WindowQuery, WindowSlice};
use crate::stats::table::{Catalog, Device, Measure, NO_CONTEXT, Reading, Row, Series};
use crate::store::Store;
use anyhow::{Result, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A comparison gains little from more sessions than this of one version on one family.
const MOST_SESSIONS: u64 = 2000;
const SAMPLED_BY: [&str; 4] = ["app", "env", "version", "family"];

/// The dimensions that must be alike in a comparison, beside the device: those `given`, or else
/// every context label.
pub fn alike_dimensions(given: &[String], known: &BTreeSet<String>) -> Result<Vec<Dimension>> {
    if given.is_empty() {
        let contexts = known.iter().filter(|name| name.starts_with(CONTEXT));
        return Ok(contexts.map(|name| Dimension::named(name)).collect());
    }
    let resolve = |name: &String| {
        let dimension = Dimension::resolve(name, known)?;
        ensure!(
            dimension.0 != "tier",
            "tier cannot be held alike: latency itself decides it, so that would hide a change"
        );
        Ok(dimension)
    };
    given.iter().map(resolve).collect()
}

/// What a user means by `name`: a signal, `unclean`, `gaps` or `errors`.
pub fn parse_measure(name: &str) -> Result<Measure> {
    let counted = [Measure::Unclean, Measure::Gaps, Measure::Errors];
    match counted.into_iter().find(|each| each.name().eq_ignore_ascii_case(name.trim())) {
        Some(measure) => Ok(measure),
        None => parse_signal(name)
            .map(Measure::Latency)
            .map_err(|error| anyhow::anyhow!("{error}, unclean, gaps, errors")),
    }
}

fn sampling(dimensions: &[&str], most_sessions: u64) -> Sampling {
    Sampling { by: dimensions.iter().map(|name| Dimension::named(name)).collect(), most_sessions }
}

/// Some of a store's data.
pub struct Table {
    /// Its labels.
    pub catalog: Catalog,
    /// One for each measure that was asked for, in that order.
    pub series: Vec<Series>,
    /// Whether some of it is made up.
    pub is_synthetic: bool,
    /// Whether raw samples of unknown sessions were passed over.
    pub has_sessionless: bool,
    /// The greatest number of sessions that one stands for.
    pub one_in: u64,
}

/// What is known of a session from the windows that were seen so far.
struct Session {
    /// Of its earliest window, which has the labels of `row`.
    seq: i64,
    row: Row,
    is_unclean: bool,
    has_gap: bool,
}

/// Builds a [`Table`] from one scan, or from one for each side of a gate.
pub struct Loader {
    table: Table,
    measures: Vec<Measure>,
    signals: Vec<Signal>,
    /// For each of `signals`.
    latencies: Vec<Vec<Row>>,
    errors: Vec<Row>,
    /// By hash and side.
    sessions: FxHashMap<(u64, bool), Session>,
    scratch: Vec<u8>,
    sampling: Sampling,
    /// Whether no other table's rows refer to the catalog's devices.
    owns_devices: bool,
}

/// What holds for one scan.
#[derive(Default)]
struct Scan {
    is_candidate: bool,
    is_about_contexts: bool,
    /// The catalog's number for each of its ids.
    contexts: FxHashMap<u32, u32>,
}

impl Loader {
    /// For these `measures`, keeping the `further` dimensions beside those that every table has.
    pub fn new(measures: &[Measure], further: &[Dimension]) -> Self {
        Self::with_catalog(measures, Catalog::new(further))
    }

    /// Likewise, with the numbers that another table gave its labels.
    pub fn with_catalog(measures: &[Measure], catalog: Catalog) -> Self {
        let signal = |measure: &Measure| match measure {
            Measure::Latency(signal) => Some(*signal),
            _ => None,
        };
        let signals: Vec<_> = measures.iter().filter_map(signal).collect();
        let owns_devices = catalog.is_empty();
        let table = Table {
            catalog,
            series: Vec::new(),
            is_synthetic: false,
            has_sessionless: false,
            one_in: 1,
        };
        let (errors, sessions, scratch) = Default::default();
        let latencies = vec![Vec::new(); signals.len()];
        let sampling = sampling(&SAMPLED_BY, MOST_SESSIONS);
        Self {
            sampling,
            owns_devices,
            table,
            measures: measures.into(),
            signals,
            latencies,
            errors,
            sessions,
            scratch,
        }
    }

    /// Reads at most about so many sessions of each group, for an answer that compares no versions.
    pub fn sampled_by(self, dimensions: &[&str], most_sessions: u64) -> Self {
        Self { sampling: sampling(dimensions, most_sessions), ..self }
    }

    /// Adds what `filter` accepts.
    pub fn read(self, store: &dyn Store, filter: &Filter) -> Result<Self> {
        self.read_side(store, filter, false)
    }

    /// Likewise, as a gate's base or candidate.
    pub fn read_side(
        mut self,
        store: &dyn Store,
        filter: &Filter,
        is_candidate: bool,
    ) -> Result<Self> {
        let labels = self.table.catalog.device_labels().chain([SYNTHETIC_LABEL]);
        let query = WindowQuery {
            filter: filter.clone(),
            labels: labels.map(String::from).collect(),
            signals: self.signals.clone(),
            sampling: Some(self.sampling.clone()),
        };
        let is_about_contexts = filter.conditions.iter().any(|each| each.dimension.is_context());
        let mut scan = Scan { is_candidate, is_about_contexts, ..Scan::default() };
        store.windows(&query, &mut |window| self.add(window, &mut scan))?;
        Ok(self)
    }

    fn add(&mut self, window: &Window, scan: &mut Scan) {
        if scan.is_about_contexts && window.slices.iter().len() == 0 {
            return;
        } else if window.is_sessionless {
            self.table.has_sessionless = true;
            return;
        }
        let stands_for = window.one_in as f64 / window.sample_rate;
        let whole_window = Row {
            session: window.session,
            device: self.device(window, scan),
            context: NO_CONTEXT,
            hour: (window.time_ms / HOUR_MS) as u32,
            age: window.age_ms.map(|age_ms| age_band_index(age_ms) as u8),
            group: window.jackknife_group(),
            whole: 1.0,
            weight: window.one_in as f32,
            test_weight: 1.0,
            represented_ms: (window.duration_ms as f64 * stands_for) as f32,
            reading: Reading::Part(0.0),
        };
        for slice in window.slices.iter() {
            let catalog = &mut self.table.catalog;
            let context = *scan.contexts.entry(slice.context_id).or_insert_with(|| {
                catalog.add_context(|name| slice.context.get(name).map_or("", String::as_str))
            });
            self.add_slice(window, slice, &Row { context, ..whole_window.clone() });
        }
        // Nobody knows in which context an error was thrown. A crash's report has no time in it.
        let counts_errors = self.measures.contains(&Measure::Errors) && !scan.is_about_contexts;
        if let Some(errors) = window.errors.filter(|_| counts_errors && !window.is_unclean) {
            let reading = Reading::Part((errors > 0).into());
            self.errors.push(Row { reading, ..whole_window.clone() });
        }
        if self.measures.iter().any(|each| matches!(each, Measure::Unclean | Measure::Gaps)) {
            self.add_to_session(window, scan, whole_window);
        }
    }

    fn device(&mut self, window: &Window, scan: &Scan) -> u32 {
        let (synthetic, values) = window.labels.split_last().unwrap_or((&"", &[]));
        self.table.is_synthetic |= *synthetic == "true";
        self.table.one_in = self.table.one_in.max(window.one_in);
        let device = Device {
            one_in: window.one_in as u32,
            clock_step_micros: window.clock_step_micros,
            has_cohort: window.cohort.is_some(),
            is_candidate: scan.is_candidate,
        };
        self.table.catalog.add_device(device, values)
    }

    fn add_slice(&mut self, window: &Window, slice: WindowSlice, place: &Row) {
        for (index, (signal, rows)) in self.signals.iter().zip(&mut self.latencies).enumerate() {
            let buckets = slice.buckets(index);
            if buckets.is_empty() {
                continue;
            }
            let samples: u64 = buckets.iter().map(|(_, count)| count).sum();
            let weight = signal.sample_weight(window.sample_interval_ms);
            let viewing_ms = match signal {
                Signal::Lag => (samples * weight) as f64,
                // A launch has no viewing time, so what counts is the time spent waiting.
                Signal::Launch => top_ms(buckets[0].0),
                _ => slice.active_ms as f64,
            };
            rows.push(Row {
                whole: samples as f32,
                weight: (weight * window.one_in) as f32,
                represented_ms: (viewing_ms * window.one_in as f64 / window.sample_rate) as f32,
                reading: Reading::pack(buckets, &mut self.scratch),
                ..place.clone()
            });
        }
    }

    fn add_to_session(&mut self, window: &Window, scan: &Scan, row: Row) {
        // How old a session gets depends on whether it crashes, so its age must not be held alike.
        let row = Row { age: None, ..row };
        let session = self.sessions.entry((window.session, scan.is_candidate)).or_insert(Session {
            seq: window.seq,
            row: Row { represented_ms: 0.0, ..row.clone() },
            is_unclean: false,
            has_gap: false,
        });
        let represented_ms = session.row.represented_ms + row.represented_ms.round();
        if window.seq < session.seq {
            (session.seq, session.row) = (window.seq, row);
        }
        session.row.represented_ms = represented_ms;
        session.is_unclean |= window.is_unclean;
        session.has_gap |= window.dropped.gap > 0;
    }

    /// All that was read.
    pub fn finish(mut self) -> Table {
        let mut latencies = self.latencies.into_iter();
        let of_sessions = |has: fn(&Session) -> bool| {
            let row = |each: &Session| Row {
                reading: Reading::Part(has(each).into()),
                ..each.row.clone()
            };
            self.sessions.values().map(row).collect()
        };
        let rows = |measure: &Measure| match measure {
            Measure::Latency(_) => latencies.next().unwrap_or_default(),
            Measure::Unclean => of_sessions(|session| session.is_unclean),
            Measure::Gaps => of_sessions(|session| session.has_gap),
            Measure::Errors => std::mem::take(&mut self.errors),
            Measure::Blocked | Measure::Memory => Vec::new(),
        };
        let mut all: Vec<Vec<Row>> = self.measures.iter().map(rows).collect();
        drop(self.sessions);
        if self.owns_devices {
            let numbers = self.table.catalog.sort_devices();
            all.iter_mut().flatten().for_each(|row| row.device = numbers[row.device as usize]);
        }
        let sorted =
            |(measure, rows): (&Measure, _)| Series::grouped(*measure, rows, &self.table.catalog);
        Table { series: self.measures.par_iter().zip(all).map(sorted).collect(), ..self.table }
    }
}
