//! SQLite's blocks are a cache: whatever happens to them or to the rows, answers follow the rows.

use super::{assert_answers_as_the_model, model, query, random};
use crate::support::Folder;
use loopscope::model::query::{Condition, Detail, Dimension, Filter, Query};
use loopscope::model::time::HOUR_MS;

#[test]
fn answers_follow_the_rows_as_blocks_are_made_dropped_and_made_again() {
    let (folder, mut rng) = (Folder::with_sqlite(), fastrand::Rng::with_seed(9));
    let store = folder.store();
    let mut records = random::records(&mut rng, 9000);
    records.chunks(1500).for_each(|batch| _ = store.insert(batch).unwrap());
    let db = rusqlite::Connection::open(folder.path("loopscope.db")).unwrap();
    let count = |sql: &str| db.query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap();
    let blocks = || count("SELECT count(*) FROM blocks");
    assert_eq!(blocks(), 2);
    assert_answers_as_the_model(&*store, &records, &mut rng, 12);

    // An operator edits a row of the first block.
    db.execute("UPDATE summaries SET errors = 77 WHERE rowid = 2", []).unwrap();
    records[1].errors = Some(77);
    assert_eq!((blocks(), count("SELECT count(DISTINCT block) FROM block_columns")), (1, 1));
    assert_answers_as_the_model(&*store, &records, &mut rng, 6);

    // The newest rows are deleted, so that their rowids are used again.
    db.execute("DELETE FROM summaries WHERE rowid > 8000", []).unwrap();
    records.truncate(8000);
    let again = records[..700]
        .iter()
        .map(|old| loopscope::model::record::Record { seq: old.seq ^ (1 << 40), ..old.clone() });
    records.extend(again.collect::<Vec<_>>());
    store.insert(&records[8000..]).unwrap();
    assert_eq!(blocks(), 2);

    let oldest_ms = random::MIDNIGHT_MS - 30 * HOUR_MS;
    store.delete_before(oldest_ms).unwrap();
    records.retain(|record| record.time_ms >= oldest_ms);
    let store = folder.store();
    assert!(blocks() > 0);
    assert_answers_as_the_model(&*store, &records, &mut rng, 12);
}

#[test]
fn the_totals_of_days_stand_in_for_their_slices_only_where_all_are_taken() {
    let (folder, mut rng) = (Folder::with_sqlite(), fastrand::Rng::with_seed(11));
    let mut records = random::records(&mut rng, 5000);
    for record in &mut records {
        record.labels.insert("app".into(), ["a", "a", "b"][rng.usize(..3)].into());
    }
    let store = folder.store();
    store.insert(&records).unwrap();
    let having = |name, value| Condition::equals(Dimension::named(name), value);
    let filters = [
        Filter::default(),
        Filter::default().and(having("app", "a")),
        Filter::default().and(having("session", "s7").negated()),
        Filter { since_ms: Some(random::MIDNIGHT_MS - 5 * HOUR_MS), ..Filter::default() },
    ];
    let divisions = [(&[][..], Detail::Contexts), (&["day"], Detail::Cohorts)];
    let mut queries =
        vec![Query { detail: Detail::Histogram, ..query(&["app"], Filter::default()) }];
    for filter in filters {
        queries.extend(divisions.map(|(by, detail)| Query { detail, ..query(by, filter.clone()) }));
    }
    let expected: Vec<_> = queries.iter().map(|query| model::groups(&records, query)).collect();
    assert!(store.groups_of_each(&queries).unwrap() == expected);

    // They were used: without the slices' own counts, most of the weight is still there.
    let db = rusqlite::Connection::open(folder.path("loopscope.db")).unwrap();
    assert_eq!(db.execute("DELETE FROM block_columns WHERE name = 'signal:lag'", []).unwrap(), 1);
    let weight = store.groups(&queries[1]).unwrap()[0].histogram().total();
    assert!(2 * weight > expected[1][0].histogram().total());
}
