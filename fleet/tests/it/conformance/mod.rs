//! What every store must do. `cargo test` runs it on SQLite, and `npm test -- clickhouse` on each
//! ClickHouse.

mod cache;
mod labels;
mod model;
mod random;
mod source_maps;

use crate::support::{Folder, eventually};
use loopscope::model::attachment::MAX_ATTACHMENT_BYTES;
use loopscope::model::cancel::{Cancel, Cancelled};
use loopscope::model::group::{MAX_GROUPS, TooManyGroups};
use loopscope::model::histogram::Histogram;
use loopscope::model::query::{Condition, Detail, Dimension, Filter, Query};
use loopscope::model::record::{Record, RecordSlice, is_sampled, session_hash};
use loopscope::model::signal::Signal;
use loopscope::model::source_map::StoredMap;
use loopscope::model::time::{DAY_MS, HOUR_MS};
use loopscope::model::window::{Sampling, Window, WindowQuery, WindowSlice};
use loopscope::store::{Outcome, Source, Store};
use loopscope_summary::Labels;
use random::MIDNIGHT_MS;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

fn record(session: &str, time_ms: i64, labels: &[(&str, &str)]) -> Record {
    Record {
        session: session.into(),
        time_ms,
        labels: labels.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect(),
        sample_interval_ms: 1000,
        sample_rate: 1.0,
        slices: vec![RecordSlice {
            signals: vec![(Signal::Lag, Histogram::of_ms([1.0]))],
            ..RecordSlice::default()
        }],
        ..Record::default()
    }
}

fn query(by: &[&str], filter: Filter) -> Query {
    let by = by.iter().map(|name| Dimension::named(name)).collect();
    Query::new(filter, by, Signal::Lag, Detail::Cohorts)
}

fn samples(store: &dyn Store, filter: Filter) -> u64 {
    store.groups(&query(&[], filter)).unwrap().iter().map(|group| group.samples).sum()
}

/// In the form of `model::windows`. It also checks that ids and contexts go together.
fn windows(store: &dyn Store, query: &WindowQuery) -> Vec<(Record, u64)> {
    let (mut found, mut contexts) = (Vec::new(), Vec::new());
    let mut visit = |window: &Window| {
        assert_eq!(window.labels.len(), query.labels.len());
        let values = window.labels.iter().map(|value| value.to_string());
        let mut labels: Labels = query.labels.iter().cloned().zip(values).collect();
        labels.retain(|_, value| !value.is_empty());
        let slice = |slice: WindowSlice| {
            let signals = query.signals.iter().enumerate().map(|(position, signal)| {
                (*signal, Histogram::from_ascending(slice.buckets(position).into()))
            });
            contexts.push((slice.context_id, slice.context.clone()));
            RecordSlice {
                context: slice.context.clone(),
                active_ms: slice.active_ms,
                signals: signals.filter(|(_, histogram)| !histogram.is_empty()).collect(),
            }
        };
        let record = Record {
            session: window.session.to_string(),
            seq: window.seq,
            is_sessionless: window.is_sessionless,
            cohort: window.cohort,
            time_ms: window.time_ms,
            duration_ms: window.duration_ms,
            age_ms: window.age_ms,
            labels,
            sample_interval_ms: window.sample_interval_ms,
            sample_rate: window.sample_rate,
            clock_step_micros: window.clock_step_micros,
            is_unclean: window.is_unclean,
            errors: window.errors,
            dropped: window.dropped,
            evidence: None,
            slices: window.slices.iter().map(slice).collect(),
        };
        found.push((record, window.one_in));
    };
    store.windows(query, &mut visit).unwrap();
    let pairs: BTreeSet<_> = contexts.into_iter().collect();
    let (ids, contexts): (BTreeSet<_>, BTreeSet<_>) = pairs.iter().cloned().unzip();
    assert_eq!((ids.len(), contexts.len()), (pairs.len(), pairs.len()));
    found.sort_by_key(|(record, _)| (record.session.clone(), record.seq));
    found
}

fn assert_answers_as_the_model(
    store: &dyn Store,
    records: &[Record],
    rng: &mut fastrand::Rng,
    queries: usize,
) {
    let names = records
        .iter()
        .flat_map(|record| record.slices.iter().flat_map(|s| &s.context).chain(&record.labels));
    assert_eq!(store.label_names().unwrap(), names.map(|(name, _)| name.clone()).collect());
    assert_eq!(
        store.signal_names().unwrap()[Signal::ALL.len()..],
        [4, 3].map(|at| random::signals()[at])
    );
    let mut answered = 0;
    for _ in 0..queries {
        let query = random::query(rng);
        let expected = model::groups(records, &query);
        answered += usize::from(!expected.is_empty());
        // A second query shares the pass: with some of the same groups, or with any others.
        let other = match rng.bool() {
            true => {
                let keys = expected.iter().map(|group| group.key.clone());
                let only = Some(keys.filter(|_| rng.bool()).collect());
                Query { only, detail: random::query(rng).detail, ..query.clone() }
            }
            false => random::query(rng),
        };
        let (both, queries) = ([expected, model::groups(records, &other)], [query.clone(), other]);
        assert_eq!(store.groups_of_each(&queries).unwrap(), both, "{queries:?}");
        let scan = WindowQuery {
            filter: query.filter.clone(),
            labels: random::label_names(rng),
            signals: vec![random::signals()[3], query.signal],
            sampling: rng.bool().then(|| Sampling { by: query.by.clone(), most_sessions: 20 }),
        };
        assert_eq!(windows(store, &scan), model::windows(records, &scan), "{scan:?}");
        let most = rng.usize(..12);
        let newest = store.newest_sessions(&query.filter, most).unwrap();
        assert_eq!(newest, model::newest_sessions(records, &query.filter, most), "{query:?}");
        assert_eq!(store.records_of(&newest).unwrap(), model::records_of(records, &newest));
        let plugin = ["hangs", "memory"][rng.usize(..2)];
        let found = store.attachments(&query.filter, plugin).unwrap();
        assert_eq!(
            (found.items, found.one_in),
            (model::attachments(records, &query.filter, plugin), 1),
            "{query:?}"
        );
    }
    assert!(answered > queries / 2, "only {answered} queries matched anything");
}

#[test]
fn random_queries_are_answered_as_a_plain_model_answers_them() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(7));
    let store = folder.store();
    assert!(store.label_names().unwrap().is_empty());
    assert_eq!(store.groups(&query(&[], Filter::default())).unwrap(), []);
    let records = random::records(&mut rng, 600);
    for batch in records.chunks(250) {
        assert!(store.insert(batch).unwrap().iter().all(|outcome| *outcome == Outcome::Stored));
    }
    assert_answers_as_the_model(&*store, &records, &mut rng, 100);
}

#[test]
fn large_groups_add_up_exactly_past_32_bits_and_in_thousands_of_contexts() {
    let (folder, mut rng) = (Folder::new(), fastrand::Rng::with_seed(10));
    let store = folder.store();
    let heavy = |number: u32| {
        let record = record(&number.to_string(), 0, &[("model", ["A", "B"][rng.usize(..2)])]);
        let slice = |_| RecordSlice {
            context: [("context.id".into(), rng.u32(..9000).to_string())].into(),
            active_ms: 0,
            signals: vec![(Signal::Lag, Histogram::of_ms([1.0, 1.0, rng.f64() * 900.0]))],
        };
        Record { slices: (0..60).map(slice).collect(), sample_interval_ms: 1_000_000_000, ..record }
    };
    let records: Vec<_> = (0..400).map(heavy).collect();
    store.insert(&records).unwrap();
    let whole = |detail| Query { detail, ..query(&[], Filter::default()) };
    let by_model = Query { detail: Detail::Contexts, ..query(&["model"], Filter::default()) };
    let queries = [whole(Detail::Histogram), whole(Detail::Contexts), by_model];
    let expected = queries.each_ref().map(|query| model::groups(&records, query));
    assert!(store.groups_of_each(&queries).unwrap() == expected);
}

#[test]
fn any_text_is_found_exactly_and_by_wildcards() {
    let folder = Folder::new();
    let store = folder.store();
    let records = random::TEXTS
        .map(|text| record(text, 0, &[("model", text), (&format!("tags.{text}"), "x")]));
    store.insert(&records).unwrap();
    for text in random::TEXTS {
        let (text, tag) = (text.replace('*', "\\*"), Dimension::named(&format!("tags.{text}")));
        let patterns = [
            text.clone(),
            format!("{text}*"),
            format!("*{text}"),
            format!("*{text}*"),
            format!("a*{text}*b"),
        ];
        let conditions = patterns.map(|pattern| {
            Condition::parse(&format!("model={pattern}"), &BTreeSet::new()).unwrap()
        });
        for condition in conditions.into_iter().chain([Condition::equals(tag, "x")]) {
            let query = query(&["session"], Filter::default().and(condition));
            assert_eq!(store.groups(&query).unwrap(), model::groups(&records, &query), "{query:?}");
        }
    }
}

#[test]
fn a_repeat_counts_once_and_the_first_receipt_fixes_its_time() {
    let folder = Folder::new();
    let first = record("s", MIDNIGHT_MS, &[("model", "A")]);
    let copies = [-400 * DAY_MS, 400 * DAY_MS]
        .map(|shift| record("s", MIDNIGHT_MS + shift, &[("model", "B")]));
    let next = Record { seq: 1, ..first.clone() };
    assert_eq!(
        folder.store().insert(&[first.clone(), copies[0].clone()]).unwrap(),
        [Outcome::Stored, Outcome::Repeat]
    );
    // Another collector.
    let store = folder.store();
    let outcomes = store.insert(&[&copies[..], std::slice::from_ref(&next)].concat()).unwrap();
    assert_eq!(outcomes, [Outcome::Repeat, Outcome::Repeat, Outcome::Stored]);
    let query = query(&["day", "model"], Filter::default());
    assert_eq!(store.groups(&query).unwrap(), model::groups(&[first, next], &query));
}

#[test]
fn copies_that_reach_collectors_at_once_count_once_even_across_midnight() {
    let folder = Folder::new();
    let stores = [-2, -1, 1, 2].map(|shift| (folder.store(), MIDNIGHT_MS + shift));
    let together = std::sync::Barrier::new(stores.len());
    std::thread::scope(|scope| {
        for (store, time_ms) in &stores {
            scope.spawn(|| {
                for round in 0..5 {
                    let batch = (0..100).map(|number| {
                        record(&format!("{round}-{number}"), *time_ms, &[("app", "a")])
                    });
                    let batch: Vec<_> = batch.collect();
                    together.wait();
                    store.insert(&batch).unwrap();
                }
            });
        }
    });
    let store = &*stores[0].0;
    let before = samples(store, Filter { until_ms: Some(MIDNIGHT_MS), ..Filter::default() });
    let after = samples(store, Filter { since_ms: Some(MIDNIGHT_MS), ..Filter::default() });
    assert_eq!((samples(store, Filter::default()), before + after), (500, 500));
}

#[test]
fn any_number_of_groups_can_be_visited_but_not_returned_at_once() {
    let folder = Folder::new();
    let store = folder.store();
    // 100 contexts in each of 2,000 sessions, and one more.
    let mut template = record("", 0, &[]);
    let slice = template.slices.pop().unwrap();
    let in_context = |number: u32| RecordSlice {
        context: [("context.n".into(), number.to_string())].into(),
        ..slice.clone()
    };
    template.slices = (0..100).map(in_context).collect();
    let sessions = (0..MAX_GROUPS / 100)
        .map(|number| Record { session: number.to_string(), ..template.clone() });
    store.insert(&sessions.chain([record("last", 1, &[])]).collect::<Vec<_>>()).unwrap();
    let groups = |until_ms| {
        store.groups(&query(&["session", "context.n"], Filter { until_ms, ..Filter::default() }))
    };
    assert_eq!(groups(Some(1)).unwrap().len(), MAX_GROUPS);
    assert!(groups(None).unwrap_err().is::<TooManyGroups>());
    let visited = AtomicUsize::new(0);
    let visit = |_| {
        visited.fetch_add(1, Relaxed);
        Ok(())
    };
    store.for_each_group(&query(&["session", "context.n"], Filter::default()), &visit).unwrap();
    assert_eq!(visited.into_inner(), MAX_GROUPS + 1);
}

#[test]
fn a_cancelled_view_stops_reading_and_the_store_goes_on() {
    let (folder, cancel) = (Folder::new(), Cancel::default());
    let store = folder.store();
    store.insert(&[record("s", 0, &[])]).unwrap();
    let view = store.with_cancel(cancel.clone());
    assert_eq!(samples(&*view, Filter::default()), 1);
    cancel.cancel();
    let errors = [
        view.groups(&query(&[], Filter::default())).unwrap_err(),
        view.windows(&WindowQuery::default(), &mut |_| {}).unwrap_err(),
        view.attachments(&Filter::default(), "hangs").unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.is::<Cancelled>()), "{errors:?}");
    assert_eq!(samples(&*store, Filter::default()), 1);
}

#[test]
fn evidence_past_the_limit_is_sampled_in_the_large_release_and_not_in_the_canary() {
    let folder = Folder::new();
    let store = folder.store();
    let evidence =
        Some(format!(r#"{{"hangs":"{}","memory":1}}"#, "x".repeat(MAX_ATTACHMENT_BYTES / 500)));
    let session = |number: u32| {
        let version = if number < 110 { "canary" } else { "stable" };
        let labels = [("version", version)];
        Record { evidence: evidence.clone(), ..record(&number.to_string(), 0, &labels) }
    };
    let records: Vec<_> = (100..650).map(session).collect();
    store.insert(&records).unwrap();
    let found = store.attachments(&Filter::default(), "hangs").unwrap();
    assert_eq!(found.one_in, 2);
    let rate = |record: &Record| if record.labels["version"] == "canary" { 1 } else { 2 };
    let rates = records.iter().map(|record| (&record.session, rate(record)));
    let sampled = rates.filter(|(session, one_in)| is_sampled(session_hash(session), *one_in));
    assert!(found.items.iter().map(|item| (&item.session, item.one_in)).eq(sampled));
    assert_eq!(store.attachments(&Filter::default(), "memory").unwrap().items.len(), records.len());
}

#[test]
fn retention_deletes_what_is_older_and_frees_its_labels_and_identity() {
    let folder = Folder::new();
    let store = folder.store();
    let old = record("old", MIDNIGHT_MS - 1, &[("tags.old", "x"), ("model", "A")]);
    let [early, kept] = [("early", -1), ("kept", 0)]
        .map(|(id, ms)| record(id, MIDNIGHT_MS + HOUR_MS + ms, &[("model", "A")]));
    store.insert(&[old.clone(), early, kept.clone()]).unwrap();
    store.mark_posted("hook", "insight").unwrap();
    assert_eq!(store.delete_before(kept.time_ms).unwrap(), 2);
    // A server deletes in the background.
    let query = query(&["session"], Filter::default());
    eventually(|| {
        store.groups(&query).unwrap() == model::groups(std::slice::from_ref(&kept), &query)
    });
    eventually(|| store.label_names().unwrap() == BTreeSet::from(["model".into()]));
    eventually(|| store.insert(std::slice::from_ref(&old)).unwrap() == [Outcome::Stored]);
    assert_eq!((store.label_names().unwrap().len(), samples(&*store, Filter::default())), (2, 2));
    assert_eq!(store.posted("hook").unwrap().len(), 1);
}

#[test]
fn a_sqlite_store_is_copied_whole_and_copying_again_adds_nothing() {
    let (from, to, mut rng) = (Folder::with_sqlite(), Folder::new(), fastrand::Rng::with_seed(8));
    let records = random::records(&mut rng, 300);
    from.store().insert(&records).unwrap();
    for (webhook, insight) in [("a", "1"), ("a", "it's"), ("a", "1"), ("b", "2")] {
        from.store().mark_posted(webhook, insight).unwrap();
    }
    let map = StoredMap { script: "app.js".into(), ..StoredMap::default() };
    from.store().put_source_map(&map, b"{}").unwrap();
    assert_eq!(to.run(&["copy", &from.location()]), "Copied 300 summaries; 0 were there already\n");
    let store = to.store();
    let again = Source::open(from.location().as_ref()).unwrap().copy_to(&*store, |_| {}).unwrap();
    assert_eq!((again.stored, again.repeats), (0, 300));
    assert_answers_as_the_model(&*store, &records, &mut rng, 15);
    assert_eq!(store.posted("a").unwrap(), BTreeSet::from(["1".into(), "it's".into()]));
    assert_eq!(store.source_map_body(&map).unwrap().unwrap(), b"{}");
    assert!(from.fail(&["copy", "loopscope.db"]).contains("the source is the store itself"));
    assert!(to.fail(&["copy", "typo.db"]).contains("there is no store at typo.db"));
}
