//! What every store must do. `cargo test` runs it on SQLite, and `npm test -- clickhouse` on each ClickHouse.

mod model;
mod random;

use crate::support::Folder;
use loopscope::model::histogram::Histogram;
use loopscope::model::query::{Condition, Dimension, Filter, Query};
use loopscope::model::record::{Record, RecordSlice, is_sampled, session_hash};
use loopscope::model::signal::Signal;
use loopscope::model::time::{DAY_MS, HOUR_MS};
use loopscope::store::{MAX_ATTACHMENT_BYTES, MAX_GROUPS, Outcome, Source, Store, TooManyGroups};
use random::MIDNIGHT_MS;
use std::collections::BTreeSet;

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
    Query { filter, by, signal: Signal::Lag, with_contexts: false }
}

fn samples(store: &dyn Store, filter: Filter) -> u64 {
    store.groups(&query(&[], filter)).unwrap().iter().map(|group| group.samples).sum()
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
    let mut answered = 0;
    for _ in 0..queries {
        let query = random::query(rng);
        let expected = model::groups(records, &query);
        answered += usize::from(!expected.is_empty());
        assert_eq!(store.groups(&query).unwrap(), expected, "{query:?}");
        let one_in = rng.u64(1..4);
        assert_eq!(
            store.sessions(&query, one_in).unwrap(),
            model::sessions(records, &query, one_in),
            "{query:?}"
        );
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
fn a_summary_past_a_limit_uses_up_no_place_in_any_collector() {
    let folder = Folder::new();
    let tagged = |number: u32| record(&number.to_string(), 0, &[(&format!("tags.{number}"), "x")]);
    folder.store().insert(&(0..499).map(tagged).collect::<Vec<_>>()).unwrap();
    let two_more = record("both", 0, &[("tags.a", "x"), ("tags.b", "x")]);
    let outcomes = folder.store().insert(&[
        two_more,
        tagged(499),
        tagged(500),
        record("old", 0, &[("tags.7", "y")]),
    ]);
    let refused =
        |name| Outcome::Refused(format!("tags.{name} would pass the limit of 500 dimensions"));
    assert_eq!(outcomes.unwrap(), [refused("b"), Outcome::Stored, refused("500"), Outcome::Stored]);
    assert_eq!(
        (folder.store().label_names().unwrap().len(), samples(&*folder.store(), Filter::default())),
        (500, 501)
    );
}

#[test]
fn an_answer_has_at_most_the_limit_of_groups() {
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
}

#[test]
fn evidence_past_the_limit_is_that_of_a_sample_of_sessions() {
    let folder = Folder::new();
    let store = folder.store();
    let evidence =
        Some(format!(r#"{{"hangs":"{}","memory":1}}"#, "x".repeat(MAX_ATTACHMENT_BYTES / 500)));
    let sessions: Vec<_> = (100..650).map(|number| number.to_string()).collect();
    let records = sessions
        .iter()
        .map(|session| Record { evidence: evidence.clone(), ..record(session, 0, &[]) });
    store.insert(&records.collect::<Vec<_>>()).unwrap();
    let found = store.attachments(&Filter::default(), "hangs").unwrap();
    assert_eq!(found.one_in, 2);
    let sampled = sessions.iter().filter(|session| is_sampled(session_hash(session), 2));
    assert!(found.items.iter().map(|item| &item.session).eq(sampled));
    assert_eq!(
        store.attachments(&Filter::default(), "memory").unwrap().items.len(),
        sessions.len()
    );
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
    let eventually = |what: &str, holds: &dyn Fn() -> bool| {
        let pause = || std::thread::sleep(std::time::Duration::from_millis(100));
        assert!(
            (0..1200).any(|_| holds() || {
                pause();
                false
            }),
            "{what}"
        );
    };
    let query = query(&["session"], Filter::default());
    eventually("slices", &|| {
        store.groups(&query).unwrap() == model::groups(std::slice::from_ref(&kept), &query)
    });
    eventually("labels", &|| store.label_names().unwrap() == BTreeSet::from(["model".into()]));
    eventually("identity", &|| {
        store.insert(std::slice::from_ref(&old)).unwrap() == [Outcome::Stored]
    });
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
    assert_eq!(to.run(&["copy", &from.location()]), "Copied 300 summaries; 0 were there already\n");
    let store = to.store();
    let again = Source::open(from.location().as_ref()).unwrap().copy_to(&*store, |_| {}).unwrap();
    assert_eq!((again.stored, again.repeats), (0, 300));
    assert_answers_as_the_model(&*store, &records, &mut rng, 15);
    assert_eq!(store.posted("a").unwrap(), BTreeSet::from(["1".into(), "it's".into()]));
    assert!(from.fail(&["copy", "loopscope.db"]).contains("the source is the store itself"));
    assert!(to.fail(&["copy", "typo.db"]).contains("there is no store at typo.db"));
}
