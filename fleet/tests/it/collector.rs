//! What TVs and operators see of `serve`.

use crate::support::{BINARY, Folder, Reply, Server, eventually, summary};
use loopscope::model::time::{DAY_MS, day, now_ms};
use loopscope::serve::{self, Access, Settings};
use serde_json::{Value, json};

#[test]
fn a_body_is_one_summary_an_array_or_one_a_line_and_a_repeat_counts_once() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let [a, b, c, d] = [0, 1, 2, 3].map(|seq| summary("s", seq, "A", &[1000]));
    let bodies = [
        format!("{a:#}"),
        json!([b, a, b]).to_string(),
        format!("\u{feff}{c}\r\n\r\n{d}\r\n{a}\r\n"),
    ];
    let replies = bodies.map(|body| server.post(&body).json());
    let counts = |stored: u32, repeats: u32| json!({"stored": stored, "repeats": repeats});
    assert_eq!(replies, [counts(1, 0), counts(1, 2), counts(2, 1)]);
    assert_eq!(folder.report(&[])[0]["count"], 4);
}

#[test]
fn a_page_can_read_every_reply() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    for (body, status) in
        [(summary("s", 0, "A", &[1]).to_string(), 200), ("{".into(), 400), (String::new(), 400)]
    {
        let reply = server.post(&body);
        assert_eq!(
            (reply.status, reply.headers["access-control-allow-origin"].to_str().unwrap()),
            (status, "*")
        );
        assert!(
            reply.headers["access-control-expose-headers"]
                .to_str()
                .unwrap()
                .contains("Retry-After")
        );
    }
    let preflight =
        Reply::of(server.agent.options(format!("{}/v1/summaries", server.url)).call().unwrap());
    assert_eq!(
        (preflight.status, preflight.headers["access-control-allow-methods"].to_str().unwrap()),
        (204, "POST")
    );
}

#[test]
fn wrong_clocks_are_corrected_and_the_first_receipt_fixes_the_time() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let now = now_ms();
    let far = now + 4000 * DAY_MS;
    // The device's `start` and `sent`, and how many days ago the window really opened.
    let cases = [
        (1000, Some(6000), 0),
        (far, Some(far + 3 * DAY_MS), 3),
        (1000, Some(now), 0),
        (now, Some(1000), 0),
        (now - 200 * DAY_MS, None, 200),
        (1000, None, 0),
        (far, None, 0),
    ];
    for (index, (start, sent, days_ago)) in cases.into_iter().enumerate() {
        let mut summary = summary(&index.to_string(), 0, "A", &[1]);
        (summary["start"], summary["sent"]) = (json!(start), json!(sent));
        server.post(&summary.to_string());
        summary["sent"] = json!(start + 50 * DAY_MS);
        server.post(&summary.to_string());
        let [since, until] = [24 * days_ago + 1, 24 * days_ago - 1].map(|hours| {
            jiff::Timestamp::from_millisecond(now - hours * 3_600_000).unwrap().to_string()
        });
        let found = folder.report(&[
            "--where",
            &format!("session={index}"),
            "--since",
            &since,
            "--until",
            &until,
        ]);
        assert_eq!(found.len(), 1, "case {index}");
    }
}

#[test]
fn control_rules_reach_their_population_and_can_change_while_serving() {
    let folder = Folder::new();
    let write =
        |rules: Value| std::fs::write(folder.path("rules.json"), rules.to_string()).unwrap();
    write(json!([{"where": ["model=A*", "version=2.4.0"], "enabled": false, "forMs": 60000}]));
    let server = folder.serve(&["--control", "rules.json"]);
    let order_for =
        |model| server.post(&summary("s", 0, model, &[1]).to_string()).json()["control"].clone();
    assert_eq!(
        [order_for("A1"), order_for("B")],
        [json!({"enabled": false, "forMs": 60000}), Value::Null]
    );
    write(json!([{"sampleIntervalMs": 5000, "forMs": 1000}]));
    eventually(|| order_for("B") == json!({"sampleIntervalMs": 5000, "forMs": 1000}));

    write(json!([{"where": ["context.screen=home"], "enabled": false, "forMs": 1}]));
    let message = folder.fail(&["serve", "--listen", "127.0.0.1:0", "--control", "rules.json"]);
    assert!(message.contains("rule 1: context.screen does not describe a device"), "{message}");
}

#[test]
fn control_rules_may_be_written_as_people_type_them() {
    let folder = Folder::new();
    let typed = r#"// Until the fix is out.
        [{"where": ["model=A//1"], /* slower */ "sampleIntervalMs": 2000.0, "forMs": 3.6e6,},]"#;
    std::fs::write(folder.path("rules.json"), typed).unwrap();
    let server = folder.serve(&["--control", "rules.json"]);
    let reply = server.post(&summary("s", 0, "A//1", &[1]).to_string()).json();
    assert_eq!(reply["control"], json!({"sampleIntervalMs": 2000, "forMs": 3_600_000}));

    std::fs::write(folder.path("empty.json"), "\n").unwrap();
    let message = folder.fail(&["serve", "--listen", "127.0.0.1:0", "--control", "empty.json"]);
    assert!(message.contains("it is empty; write []"), "{message}");
}

#[test]
fn on_loopback_only_this_machine_reads() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let statuses = [
        &[][..],
        &[("Host", "localhost:1")],
        &[("Host", "rebound.example")],
        &[("X-Forwarded-For", "192.0.2.1")],
    ]
    .map(|headers| server.get("/v1/report", headers).status);
    assert_eq!(statuses, [200, 200, 403, 403]);
    assert!(!server.get("/v1/report", &[]).headers.contains_key("access-control-allow-origin"));
}

#[test]
fn on_another_address_reading_needs_the_token_and_posting_does_not() {
    let folder = Folder::new();
    let guarded = Server::start(
        folder
            .command(BINARY)
            .args(["serve", "--listen", "127.0.0.1:0"])
            .env("LOOPSCOPE_TOKEN", "secret"),
    );
    // The test itself stays on loopback, with the access that a server on every address would have.
    let access = Access::new(None, [0, 0, 0, 0].into());
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut closed = folder.serve(&[]);
    closed.url = format!("http://{}", listener.local_addr().unwrap());
    let store = folder.store();
    std::thread::spawn(|| serve::run(listener, store, Settings::new(access)));
    for path in ["/v1/report", "/"] {
        let status = |server: &Server, credentials| {
            server.get(path, &[("Authorization", credentials)]).status
        };
        assert_eq!([closed.get(path, &[]).status, status(&closed, "Bearer ")], [403, 403]);
        assert_eq!([guarded.get(path, &[]).status, status(&guarded, "Bearer secre")], [401, 401]);
        assert_eq!(
            [status(&guarded, "Bearer secret"), status(&guarded, "Basic bWU6c2VjcmV0")],
            [200, 200]
        );
    }
    assert_eq!(
        [&closed, &guarded]
            .map(|server| server.post(&summary("s", 0, "A", &[1]).to_string()).status),
        [200, 200]
    );
}

#[test]
fn the_read_route_gives_the_commands_report() {
    let folder = Folder::with(&[summary("a", 0, "A", &[1000]), summary("b", 0, "B&C", &[9000])]);
    let server = folder.serve(&[]);
    let expected = folder.json(&["report", "--by", "model,screen", "--where", "model=B&*"]);
    assert_eq!(server.get("/v1/report?by=model,screen&where=model%3DB%26*", &[]).json(), expected);
    assert_eq!(server.get("/v1/report?by=nothing", &[]).status, 400);
}

#[test]
fn retention_deletes_old_summaries_and_their_labels() {
    let at = |session, days_ago: i64| {
        let mut summary = summary(session, 0, session, &[1]);
        summary["start"] = json!(now_ms() - days_ago * DAY_MS);
        summary["tags"] = json!({session: "yes"});
        summary
    };
    let (old, recent) = (at("old", 40), at("recent", 20));
    let folder = Folder::with(&[old, recent.clone()]);
    let _server = folder.serve(&["--retention", "30d"]);
    eventually(|| !folder.output(&["report", "--by", "old"]).status.success());
    let groups = folder.report(&["--by", "model,day,screen"]);
    assert_eq!(groups.len(), 1);
    assert_eq!(
        groups[0]["key"],
        json!({"model": "recent", "day": day(recent["start"].as_i64().unwrap()), "screen": "home"})
    );
}

#[test]
fn a_gzip_body_has_the_same_limit_after_inflating() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let gzip = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut encoder, text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let post = |body: &[u8]| {
        let request = server.agent.post(format!("{}/v1/summaries", server.url));
        Reply::of(request.header("Content-Encoding", "GZIP").send(body).unwrap()).status
    };
    let padded = |session, length: usize| {
        let text = summary(session, 0, "A", &[1000]).to_string();
        gzip(&(" ".repeat(length - text.len()) + &text))
    };
    let whole = padded("cut", 2000);
    assert_eq!(
        [
            post(&padded("fits", 1 << 20)),
            post(&padded("over", (1 << 20) + 1)),
            post(&whole[..whole.len() - 4]),
            post(b"{}")
        ],
        [200, 413, 400, 400]
    );
    assert_eq!(folder.report(&[])[0]["sessions"], 1);
}
