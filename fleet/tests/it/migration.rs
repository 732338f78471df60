//! Opening a SQLite store that the first release made.

use crate::support::{BINARY, Folder};
use rusqlite::Connection;
use serde_json::json;
use std::process::Stdio;
use std::time::Duration;

const RELEASED: &[u8] = include_bytes!("../../../tests/release/fixtures/store.sqlite.gz");

fn released_store() -> Folder {
    let folder = Folder::with_sqlite();
    let mut file = std::fs::File::create(folder.path("loopscope.db")).unwrap();
    std::io::copy(&mut flate2::read::GzDecoder::new(RELEASED), &mut file).unwrap();
    folder
}

fn number(folder: &Folder, sql: &str) -> u32 {
    let db = Connection::open(folder.path("loopscope.db")).unwrap();
    db.query_row(sql, [], |row| row.get(0)).unwrap()
}

fn samples(folder: &Folder) -> u64 {
    folder.report(&[])[0]["count"].as_u64().unwrap()
}

#[test]
fn a_migration_that_is_killed_again_and_again_loses_nothing() {
    let (folder, rows) = (released_store(), "SELECT count(*) FROM summaries");
    let copies = 20_000 / number(&folder, rows);
    let db = Connection::open(folder.path("loopscope.db")).unwrap();
    db.execute_batch("CREATE TEMP TABLE originals AS SELECT * FROM summaries").unwrap();
    for _ in 1..copies {
        let copy = "UPDATE originals SET session = session || '+';
                    INSERT INTO summaries SELECT * FROM originals";
        db.execute_batch(copy).unwrap();
    }
    drop(db);
    let (before, mut kills) = (number(&folder, rows), 0);
    // Each run gets a little longer, until one ends by itself.
    loop {
        let mut run = folder.command(BINARY).arg("report").stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(kills * kills));
        run.kill().unwrap();
        if run.wait().unwrap().success() {
            break;
        }
        kills += 1;
        assert_eq!(number(&folder, rows), before);
    }
    assert!(kills > 0);
    assert_eq!(number(&folder, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
    assert_eq!(number(&folder, "SELECT count(*) FROM blocks"), before / 4096);
    assert_eq!(samples(&folder), u64::from(copies) * samples(&released_store()));
}

#[test]
fn earlier_rows_gain_a_family() {
    let folder = released_store();
    let rename = "UPDATE label_sets SET json = replace(json, 'Model A', 'UN43TU8000FXZA')";
    Connection::open(folder.path("loopscope.db")).unwrap().execute(rename, []).unwrap();
    let count = |condition| folder.report(&["--where", condition])[0]["count"].as_u64().unwrap();
    assert_eq!(count("family=Samsung TU8000"), count("model=UN43TU8000FXZA"));
}

#[test]
fn copying_an_earlier_store_leaves_it_as_it_is() {
    let (from, to) = (released_store(), Folder::new());
    to.run(&["copy", &from.location()]);
    assert_eq!(number(&from, "PRAGMA user_version"), 1);
    assert_eq!(samples(&to), samples(&from));
}

#[test]
fn earlier_rows_gain_the_better_reading_of_their_user_agents() {
    let (folder, copy) = (released_store(), Folder::new());
    let db = Connection::open(folder.path("loopscope.db")).unwrap();
    // As the release stored one set: with its model if the app gave that, and else without.
    let mut labels = json!({
        "app": "old",
        "device.userAgent": "(Linux; Android 11; 55U900Z) Chrome/99 Mobile",
        "platform": "mobile",
    });
    let insert = "INSERT INTO label_sets VALUES (?, ?, 99999)";
    db.execute(insert, (900_000, labels.to_string())).unwrap();
    labels["model"] = json!("55U900Z");
    db.execute(insert, (900_001, labels.to_string())).unwrap();
    db.execute("UPDATE summaries SET label_set = 900000 + rowid % 2", []).unwrap();
    drop(db);
    copy.run(&["copy", &folder.location()]);
    for store in [&folder, &copy] {
        let groups = store.report(&["--by", "platform,model,family"]);
        let key = json!({"platform": "androidtv", "model": "55U900Z", "family": "55U900Z"});
        assert_eq!((groups.len(), &groups[0]["key"]), (1, &key));
        assert_eq!(samples(store), samples(&released_store()));
    }
}
