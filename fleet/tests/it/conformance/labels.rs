//! The limits on each app's labels.

use super::{query, record};
use crate::support::{Folder, eventually};
use loopscope::model::histogram::Histogram;
use loopscope::model::label_use::{MAX_DIMENSION_VALUES, MAX_DIMENSIONS, MAX_TIMINGS};
use loopscope::model::query::{Condition, Dimension, Filter, Query};
use loopscope::model::record::Record;
use loopscope::model::signal::Signal;
use loopscope::store::{Outcome, Store};

fn on_screen(app: &str, screen: &str) -> Record {
    let mut record = record(&format!("{app} {screen}"), 0, &[("app", app)]);
    record.slices[0].context.insert("context.screen".into(), screen.into());
    record
}

/// Returns the positions of those that overflowed.
fn store_all(store: &dyn Store, records: impl IntoIterator<Item = Record>) -> Vec<usize> {
    let outcomes = store.insert(&Vec::from_iter(records)).unwrap();
    assert!(!outcomes.contains(&Outcome::Repeat));
    (0..outcomes.len()).filter(|at| outcomes[*at] == Outcome::Overflowed).collect()
}

/// The samples of each app that has this value.
fn samples_with(store: &dyn Store, dimension: &str, value: &str) -> Vec<(String, u64)> {
    let filter = Filter::default().and(Condition::equals(Dimension::named(dimension), value));
    let groups = store.groups(&query(&["app"], filter)).unwrap();
    groups.into_iter().map(|group| (group.key[0].clone(), group.samples)).collect()
}

#[test]
fn an_app_with_ids_in_a_label_overflows_alone_until_it_is_cleared() {
    let folder = Folder::new();
    let ids = (0..MAX_DIMENSION_VALUES).map(|id| on_screen("ids", &id.to_string()));
    store_all(&*folder.store(), ids);
    // Another collector.
    let store = &*folder.store();
    let known = Record { seq: 1, ..on_screen("ids", "7") };
    store_all(store, [on_screen("ids", "a"), on_screen("ids", "b"), on_screen("tidy", "a"), known]);
    assert_eq!(samples_with(store, "context.screen", "(overflow)"), [("ids".into(), 2)]);
    assert_eq!(samples_with(store, "context.screen", "a"), [("tidy".into(), 1)]);
    assert_eq!(samples_with(store, "context.screen", "7"), [("ids".into(), 2)]);

    let screens = |app: &str| {
        let mut all = store.label_use().unwrap().into_iter();
        all.find(|each| each.app == app && each.name == "context.screen").map(|each| each.values)
    };
    assert_eq!(["ids", "tidy"].map(screens), [Some(MAX_DIMENSION_VALUES + 1), Some(1)]);
    for app in ["ids", "tidy"] {
        store.clear_labels(app, &["context.screen".into()]).unwrap();
        eventually(|| screens(app).is_none());
    }
    assert!(store.label_names().unwrap().contains("context.screen"));
    store_all(store, [on_screen("ids", "home")]);
    assert_eq!(samples_with(store, "context.screen", "home"), [("ids".into(), 1)]);
    assert_eq!(samples_with(store, "context.screen", "7"), [("ids".into(), 2)]);
}

#[test]
fn a_label_name_past_the_limit_is_dropped_and_its_summary_is_marked() {
    let folder = Folder::new();
    let tagged = |app: &str, number: u64| {
        let labels = [("app", app), (&format!("tags.{number}"), "x"), ("model", "A")];
        record(&format!("{app} {number}"), 0, &labels)
    };
    store_all(&*folder.store(), (0..MAX_DIMENSIONS).map(|number| tagged("ids", number)));
    let store = &*folder.store();
    assert_eq!(store_all(store, [tagged("tidy", 900), tagged("ids", 900)]), [1]);
    assert_eq!(samples_with(store, "tags.900", "x"), [("tidy".into(), 1)]);
    assert_eq!(samples_with(store, "tags.overflow", "true"), [("ids".into(), 1)]);
    assert_eq!(samples_with(store, "model", "A")[0], ("ids".into(), MAX_DIMENSIONS + 1));
}

#[test]
fn timings_past_the_limit_are_kept_together() {
    let folder = Folder::new();
    let store = &*folder.store();
    let timing = |name: &str| Signal::from_name(&format!("timing.{name}")).unwrap();
    let mut timed = record("s", 0, &[("app", "ids")]);
    let names = (0..MAX_TIMINGS + 3).map(|number| timing(&number.to_string()));
    timed.slices[0].signals = names.map(|signal| (signal, Histogram::of_ms([5.0]))).collect();
    assert_eq!(store_all(store, [timed]), [0]);
    let samples = |name| {
        let query = Query { signal: timing(name), ..query(&[], Filter::default()) };
        store.groups(&query).unwrap().first().map(|group| group.samples)
    };
    assert_eq!(["199", "200", "overflow"].map(samples), [Some(1), None, Some(3)]);
    assert_eq!(store.signal_names().unwrap().len(), Signal::ALL.len() + MAX_TIMINGS as usize + 1);
}
