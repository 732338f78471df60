//! What a supervisor sees of `serve`: probes, metrics, logs, back-pressure and the end.

use crate::moody_store::{Mood, MoodyStore};
use crate::support::{BINARY, Folder, Server, eventually, sample, summary, terminate};
use loopscope::serve::{self, Access, Capacity, Settings};
use serde_json::{Value, json};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

fn body(session: &str) -> String {
    summary(session, 0, "A", &[1000]).to_string()
}

fn metric(server: &Server, series: &str) -> f64 {
    sample(&server.get("/metrics", &[]).body, &format!("loopscope_collector_{series}"))
}

fn refusals(server: &Server, reason: &str) -> f64 {
    metric(server, &format!("refused_requests_total{{reason=\"{reason}\"}}"))
}

/// A collector in this process, so that it can be given a store and a capacity.
fn moody(folder: &Folder, capacity: Capacity) -> (Server, Arc<MoodyStore>) {
    let (mut server, store) = (folder.serve(&[]), MoodyStore::of(folder));
    let (listener, served) = (TcpListener::bind("127.0.0.1:0").unwrap(), store.clone());
    server.url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        serve::run(listener, served, Settings { capacity, ..Settings::new(Access::Loopback) })
    });
    (server, store)
}

/// Sends all of a post but its last byte. The function sends that, and gives the reply.
fn begin_post(server: &Server, body: &str) -> impl FnOnce() -> String + use<> {
    let mut stream = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    let length = body.len() + 1;
    write!(
        stream,
        "POST /v1/summaries HTTP/1.1\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    )
    .unwrap();
    move || {
        stream.write_all(b" ").unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        reply
    }
}

#[test]
fn metrics_count_each_outcome_and_no_device_can_add_a_series() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let series = || server.get("/metrics", &[]).body.lines().count();
    let before = series();
    server.post(&format!("{0}\n{0}\n{1}\n{{}}\n[]\n1", body("a"), body("b")));
    server.post("[");
    let mut stream = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    write!(stream, "POST /v1/summaries HTTP/1.1\r\nContent-Length: 2000000\r\n\r\n").unwrap();
    drop(begin_post(&server, "{"));
    eventually(|| {
        ["malformed", "too_large", "incomplete"].map(|reason| refusals(&server, reason)) == [1.0; 3]
    });
    let counts = [
        r#"summaries_total{outcome="stored"}"#,
        r#"summaries_total{outcome="repeat"}"#,
        r#"refused_summaries_total{reason="invalid"}"#,
        "requests_total",
        "queued_bytes",
        "ready",
    ];
    assert_eq!(counts.map(|series| metric(&server, series)), [2.0, 1.0, 3.0, 4.0, 0.0, 1.0]);
    assert_eq!(series(), before);
    let proxied = ["/metrics", "/healthz", "/readyz"]
        .map(|path| server.get(path, &[("X-Real-IP", "192.0.2.1")]).status);
    assert_eq!(proxied, [403, 200, 200]);
}

#[test]
fn a_store_that_is_down_ends_readiness_but_not_health_and_only_a_dead_writer_ends_that() {
    let folder = Folder::new();
    let (server, store) = moody(&folder, Capacity::default());
    let probes = || ["/healthz", "/readyz"].map(|path| server.get(path, &[]).status);
    store.set(Mood::Down);
    eventually(|| probes() == [200, 503]);
    assert_eq!([server.post(&body("a")).status, server.get("/v1/report", &[]).status], [503, 500]);
    assert_eq!([refusals(&server, "store_error"), metric(&server, "ready")], [1.0, 0.0]);
    store.set(Mood::Well);
    assert_eq!(server.post(&body("a")).status, 200);
    eventually(|| probes() == [200, 200]);
    store.set(Mood::Panicking);
    assert_eq!(server.post(&body("b")).status, 503);
    eventually(|| probes() == [503, 503]);
}

#[test]
fn a_collector_that_starts_while_its_server_is_down_is_not_ready() {
    let (folder, silent) = (Folder::with_sqlite(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("http://{}/fleet", silent.local_addr().unwrap());
    std::thread::spawn(move || silent.incoming().for_each(drop));
    let server = folder.serve(&["--store", &url]);
    assert_eq!(["/healthz", "/readyz"].map(|path| server.get(path, &[]).status), [200, 503]);
}

#[test]
fn a_hanging_store_gets_a_bounded_queue_and_every_post_an_answer() {
    let folder = Folder::new();
    let commit_wait = Duration::from_millis(1);
    let (server, store) =
        moody(&folder, Capacity { queued_bytes: 50_000, commit_wait, ..Capacity::default() });
    store.set(Mood::Hanging);
    // Small on the wire, and 2,000 buckets in memory.
    let every_bucket: Vec<_> =
        (1..2000).map(|bucket| loopscope::model::histogram::bottom_micros(bucket).into()).collect();
    let wide = |session| summary(session, 0, "A", &every_bucket).to_string();
    assert!(wide("a").len() < 1000);
    for session in ["a", "b", "c"] {
        let reply = server.post(&wide(session));
        assert_eq!((reply.status, reply.headers.contains_key("retry-after")), (503, true));
    }
    assert_eq!([refusals(&server, "store_timeout"), refusals(&server, "queue_full")], [1.0, 2.0]);
    store.set(Mood::Well);
    eventually(|| metric(&server, "queued_bytes") == 0.0);
    // One that is larger than the whole queue still passes when that is empty.
    server.post(&[wide("a"), wide("b"), wide("c")].join("\n"));
    eventually(|| metric(&server, "queued_bytes") == 0.0);
    assert_eq!(folder.report(&[])[0]["count"], 3 * every_bucket.len());
}

#[test]
fn large_bodies_share_bounded_room_and_cannot_keep_small_ones_out() {
    let folder = Folder::new();
    let (server, _) = moody(&folder, Capacity { body_bytes: 16_384, ..Capacity::default() });
    let padded = |session| format!("{:16385}", body(session));
    let finish = begin_post(&server, &padded("slow"));
    eventually(|| metric(&server, "body_bytes") == 16_384.0);
    assert_eq!(
        [server.post(&padded("large")).status, server.post(&body("small")).status],
        [503, 200]
    );
    assert!(finish().starts_with("HTTP/1.1 200"));
    assert_eq!(
        (server.post(&padded("large")).status, refusals(&server, "bodies_full")),
        (200, 1.0)
    );
}

#[test]
fn queries_on_a_hanging_store_time_out_and_then_are_turned_away() {
    let folder = Folder::new();
    let capacity =
        Capacity { queries: 2, query_wait: Duration::from_millis(1), ..Capacity::default() };
    let (server, store) = moody(&folder, capacity);
    store.set(Mood::Hanging);
    assert_eq!([0; 3].map(|_| server.get("/v1/report", &[]).status), [503; 3]);
    let refused =
        |reason| metric(&server, &format!("refused_queries_total{{reason=\"{reason}\"}}"));
    assert_eq!([refused("store_timeout"), refused("busy")], [2.0, 1.0]);
    store.set(Mood::Well);
    eventually(|| metric(&server, "queries") == 0.0);
}

/// Asks for `path` without waiting for the reply. The client goes when it is dropped.
fn begin_get(server: &Server, path: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&server.url["http://".len()..]).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    stream
}

#[test]
fn a_read_is_cancelled_in_the_store_when_its_last_client_has_gone() {
    let folder = Folder::new();
    let (server, store) = moody(&folder, Capacity::default());
    store.set(Mood::Slow);
    // Requests for insights share one run.
    for (path, runs) in [("/v1/report", 3.0), ("/v1/insights", 1.0)] {
        let clients = [0; 3].map(|_| begin_get(&server, path));
        eventually(|| metric(&server, "queries") == runs);
        drop(clients);
        eventually(|| metric(&server, "queries") == 0.0);
    }
    assert_eq!(metric(&server, r#"refused_queries_total{reason="store_error"}"#), 0.0);
}

#[test]
fn a_summary_is_acknowledged_while_every_turn_at_reading_is_taken() {
    let folder = Folder::new();
    let (server, store) = moody(&folder, Capacity::default());
    store.set(Mood::Slow);
    let _clients = [0; 4].map(|_| begin_get(&server, "/v1/report"));
    eventually(|| metric(&server, "queries") == 4.0);
    assert_eq!(server.post(&body("a")).json()["stored"], 1);
}

#[test]
fn a_slow_answer_is_served_from_its_last_result_while_a_new_one_is_worked_out() {
    let folder = Folder::with(&[summary("a", 0, "First", &[1000])]);
    let (server, store) =
        moody(&folder, Capacity { quick_answer: Duration::ZERO, ..Capacity::default() });
    let page = |headers| server.get("/distributions?by=model", headers).body;
    let insights = || server.get("/v1/insights?since=2020-01-01", &[]);
    let (first_page, first_insights) = (page(&[]), insights());
    assert!(first_page.contains("First") && first_page.contains("As of <time"));

    store.set(Mood::Slow);
    assert_eq!(insights().headers["last-modified"], first_insights.headers["last-modified"]);
    server.post(&summary("b", 0, "Second", &[1000]).to_string());
    assert_eq!(page(&[]), first_page);
    store.set(Mood::Well);
    eventually(|| page(&[]).contains("Second"));

    server.post(&summary("c", 0, "Third", &[1000]).to_string());
    assert!(page(&[("Cache-Control", "no-cache")]).contains("Third"));
}

#[test]
fn the_first_page_of_a_large_store_does_not_wait_for_its_problems() {
    let folder = Folder::with(&[summary("a", 0, "First", &[1000])]);
    let capacity =
        Capacity { quick_answer: Duration::ZERO, small_store_sessions: 0, ..Capacity::default() };
    let (server, store) = moody(&folder, capacity);
    assert!(server.get("/?wait=true", &[]).body.contains("No problems found"));

    // The figures are kept by now, but this search has never been made.
    store.set(Mood::Slow);
    let page = server.get("/?signal=input", &[]).body;
    assert!(page.contains("Responsiveness") && page.contains("Problems are being worked out"));
    assert!(server.get("/problem?signal=input&id=1", &[]).body.contains("is being worked out"));
    store.set(Mood::Well);
    assert!(server.get("/?signal=input&wait=true", &[]).body.contains("No problems found"));
}

#[test]
fn a_quick_answer_is_always_new() {
    let folder = Folder::new();
    let (server, _) =
        moody(&folder, Capacity { quick_answer: Duration::MAX, ..Capacity::default() });
    for model in ["First", "Second"] {
        server.post(&summary(model, 0, model, &[1000]).to_string());
        assert!(server.get("/distributions", &[]).body.contains(model));
    }
}

#[test]
fn on_sigterm_readiness_fails_first_and_a_request_under_way_is_acknowledged() {
    let folder = Folder::new();
    let mut command = folder.command(BINARY);
    command.args([
        "serve",
        "--listen",
        "127.0.0.1:0",
        "--drain",
        "1h",
        "--log-format",
        "json",
        "--log-level",
        "debug",
    ]);
    let mut server = Server::start(command.env("LOOPSCOPE_TOKEN", "s3cret").stderr(Stdio::piped()));
    let finish = begin_post(&server, &body("under way"));
    let scrape =
        |server: &Server| server.get("/metrics", &[("Authorization", "Bearer s3cret")]).body;
    eventually(|| sample(&scrape(&server), "loopscope_collector_requests_total") == 1.0);
    terminate(&server.process);
    eventually(|| server.get("/readyz", &[]).body == "shutting down\n");
    assert_eq!([server.post(&body("draining")).status, server.post("[s3cret").status], [200, 400]);
    // A second signal ends the drain.
    terminate(&server.process);
    eventually(|| server.agent.get(format!("{}/healthz", server.url)).call().is_err());
    assert!(finish().contains(r#"{"stored":1,"#));
    let log = std::io::read_to_string(server.process.stderr.take().unwrap()).unwrap();
    assert_eq!(
        (server.process.wait().unwrap().code(), &folder.report(&[])[0]["sessions"]),
        (Some(0), &json!(2))
    );
    let message = |line| serde_json::from_str::<Value>(line).unwrap()["message"].clone();
    assert_eq!(
        Vec::from_iter(log.lines().map(message)),
        ["listening", "shutting down", "refused a request", "stopped"]
    );
    assert!(!log.contains("s3cret"));
}

#[test]
#[cfg(target_os = "linux")]
fn low_priority_reaches_the_threads_of_its_work_and_no_other() {
    let niceness = || rustix::process::nice(0).unwrap();
    let before = niceness();
    let of_helper = || std::thread::spawn(niceness).join().unwrap();
    let inside = loopscope::system::priority::at_low_priority(of_helper).unwrap();
    assert_eq!((inside, niceness()), ((before + 8).min(19), before));
}
