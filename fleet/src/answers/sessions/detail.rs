//! All that one session sent.

use super::outline::{Outline, weighted};
use crate::answers::hangs::stalls::{self, Stalls};
use crate::answers::memory::course::{self, Course};
use crate::model::histogram::Histogram;
use crate::model::query::{Condition, Dimension, Filter};
use crate::model::record::Record;
use crate::model::signal::Signal;
use crate::store::Store;
use anyhow::Result;
use loopscope_summary::Labels;
use std::collections::{BTreeMap, BTreeSet};

/// One summary.
pub struct SessionWindow {
    /// Its figures.
    pub outline: Outline,
    /// The contexts that it has time in, or that it crashed in.
    pub contexts: BTreeSet<Labels>,
}

/// The time that a session spent in one context.
#[derive(Default)]
pub struct InContext {
    /// How long that was.
    pub active_ms: u64,
    /// Its weighted `lag` samples.
    pub lag: Histogram,
}

/// The samples of one signal.
#[derive(Default)]
pub struct Samples {
    /// How many there are.
    pub count: u64,
    /// Weighted.
    pub histogram: Histogram,
}

/// The answer.
pub struct Session {
    /// All of its windows together.
    pub outline: Outline,
    /// In order.
    pub windows: Vec<SessionWindow>,
    /// By the labels of the context.
    pub contexts: BTreeMap<Labels, InContext>,
    /// Those that it has.
    pub signals: BTreeMap<Signal, Samples>,
    /// `None` without the hangs plugin.
    pub stalls: Option<Vec<Stalls>>,
    /// Empty without the memory plugin.
    pub memory: Vec<Course>,
}

/// `None` if the store has nothing from the session with this `id`.
pub fn load(store: &dyn Store, id: &str) -> Result<Option<Session>> {
    let records = store.records_of(&[id.into()])?;
    let Some(outline) = Outline::of(&records) else { return Ok(None) };
    let mut contexts = BTreeMap::<_, InContext>::new();
    let mut signals = BTreeMap::<_, Samples>::new();
    for (record, slice) in
        records.iter().flat_map(|record| std::iter::repeat(record).zip(&record.slices))
    {
        let add = |sum: &mut Histogram, signal| {
            *sum = sum.buckets().chain(weighted(record, slice, signal)).collect();
        };
        for (signal, counts) in &slice.signals {
            let sum = signals.entry(*signal).or_default();
            sum.count += counts.total();
            add(&mut sum.histogram, *signal);
        }
        if slice.active_ms > 0 {
            let sum = contexts.entry(slice.context.clone()).or_default();
            sum.active_ms += slice.active_ms;
            add(&mut sum.lag, Signal::Lag);
        }
    }
    let filter = Filter::default().and(Condition::equals(Dimension::named("session"), id));
    Ok(Some(Session {
        outline,
        windows: records.iter().filter_map(window).collect(),
        contexts,
        signals,
        stalls: stalls::load(store, &filter)?,
        memory: course::of_session(store, &filter)?,
    }))
}

fn window(record: &Record) -> Option<SessionWindow> {
    let contexts = record.slices.iter().map(|slice| slice.context.clone());
    let contexts = contexts.filter(|context| !context.is_empty()).collect();
    Some(SessionWindow { outline: Outline::of([record])?, contexts })
}
