//! What was acknowledged is never lost.

use crate::support::{BINARY, Folder, Server, summary};
use std::collections::BTreeSet;
use std::sync::Mutex;

fn stored_sessions(folder: &Folder) -> BTreeSet<String> {
    let groups = folder.report(&["--by", "session"]);
    assert!(groups.iter().all(|group| group["count"] == 1));
    groups.iter().map(|group| group["key"]["session"].as_str().unwrap().into()).collect()
}

#[test]
fn kill_9_under_load_loses_nothing_that_was_acknowledged() {
    let folder = Folder::new();
    let acknowledged = Mutex::new(BTreeSet::new());
    for round in 1..=3 {
        let mut server = folder.serve(&[]);
        std::thread::scope(|scope| {
            for client in 0..16 {
                let (agent, url, acknowledged) =
                    (server.agent.clone(), format!("{}/v1/summaries", server.url), &acknowledged);
                scope.spawn(move || {
                    for session in (0..100_000).map(|number| format!("{round}-{client}-{number}")) {
                        let Ok(reply) =
                            agent.post(&url).send(summary(&session, 0, "A", &[1]).to_string())
                        else {
                            return;
                        };
                        assert_eq!(reply.status(), 200);
                        acknowledged.lock().unwrap().insert(session);
                    }
                });
            }
            while acknowledged.lock().unwrap().len() < round * 300 {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            server.process.kill().unwrap();
        });
    }
    assert!(acknowledged.into_inner().unwrap().is_subset(&stored_sessions(&folder)));
}

#[test]
fn a_full_disk_gives_a_retryable_error_and_the_retry_is_stored() {
    let folder = Folder::with_sqlite();
    // A limit on the size of files fails writes as a full disk does, and needs no privilege.
    let script = format!("ulimit -f 1000 && exec '{BINARY}' serve --listen 127.0.0.1:0");
    let server = Server::start(folder.command("sh").args(["-c", &script]));
    let body = |number: usize| {
        summary(&number.to_string(), 0, &format!("model {number}"), &[1]).to_string()
    };
    let (stored, refusal) = (0..5000)
        .map(|number| (number, server.post(&body(number))))
        .find(|(_, reply)| reply.status != 200)
        .unwrap();
    assert_eq!((refusal.status, refusal.headers["retry-after"].to_str().unwrap()), (503, "30"));
    assert_eq!(refusal.headers["access-control-allow-origin"], "*");
    assert_eq!(server.post(&body(stored)).status, 503);
    drop(server);
    assert_eq!(folder.serve(&[]).post(&body(stored)).status, 200);
    assert_eq!(stored_sessions(&folder), (0..=stored).map(|number| number.to_string()).collect());
}

#[test]
fn a_file_that_is_not_a_store_of_this_version_is_refused_and_left_alone() {
    let folder = Folder::with_sqlite();
    folder.run(&["simulate", "--sessions", "1"]);
    let execute = |name, sql| {
        rusqlite::Connection::open(folder.path(name)).unwrap().execute_batch(sql).unwrap()
    };
    execute("loopscope.db", "PRAGMA user_version = 99");
    execute("other.db", "CREATE TABLE mine (x)");
    std::fs::write(folder.path("notes.txt"), "not a database, but long enough to have a header")
        .unwrap();
    for (name, message) in [
        ("loopscope.db", "schema version 99"),
        ("other.db", "another program's"),
        ("notes.txt", "not a database"),
    ] {
        let before = std::fs::read(folder.path(name)).unwrap();
        assert!(folder.fail(&["simulate", "--sessions", "1", "--store", name]).contains(message));
        assert_eq!(std::fs::read(folder.path(name)).unwrap(), before);
    }
    assert!(
        folder.fail(&["report", "--store", "typo.db"]).contains("there is no store at typo.db")
    );
    assert!(!folder.path("typo.db").exists());
}
