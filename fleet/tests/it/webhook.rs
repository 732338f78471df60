//! `insights --webhook`, against a stand-in for Slack on loopback.

use crate::hangs::{block, is_new};
use crate::scenario::fleet;
use crate::support::{BINARY, Folder, summary};
use serde_json::Value;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

const SECRET: &str = "s3cretpath";

/// Answers with each of `heads` in turn, then with 200. Gives its URL and the `text` of each post.
fn slack(heads: &'static [&str]) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/services/{SECRET}", listener.local_addr().unwrap());
    let (sender, texts) = channel();
    std::thread::spawn(move || {
        for (stream, head) in
            listener.incoming().zip(heads.iter().chain(std::iter::repeat(&"200 OK")))
        {
            let mut stream = BufReader::new(stream.unwrap());
            let lines = stream.by_ref().lines().map(|line| line.unwrap().to_lowercase());
            let headers: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            assert!(headers.contains(&"content-type: application/json".into()));
            let length =
                headers.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let body: Value =
                serde_json::from_reader(stream.by_ref().take(length.parse().unwrap())).unwrap();
            sender.send(body["text"].as_str().unwrap().to_owned()).unwrap();
            // Some servers quote the path in their errors.
            let _ = write!(
                stream.get_mut(),
                "HTTP/1.1 {head}\r\nConnection: close\r\n\r\nno /services/{SECRET}"
            );
        }
    });
    (url, texts)
}

/// A fleet of one model that breaks both budgets of [`args`].
fn slow_fleet(model: &str) -> Folder {
    let lag = |session: u64| {
        (0..50).map(|sample| 100_000 + sample * 1000 + session * 100).collect::<Vec<_>>()
    };
    Folder::with(
        &(0..100)
            .map(|session| summary(&format!("s{session}"), 0, model, &lag(session)))
            .collect::<Vec<_>>(),
    )
}

fn args(url: &str) -> [&str; 7] {
    ["insights", "--budget", "p90 under 20 ms", "--budget", "p50 under 20 ms", "--webhook", url]
}

#[test]
fn each_webhook_gets_each_insight_once_and_the_store_never_has_its_url() {
    let (folder, (url, texts)) = (slow_fleet("A"), slack(&[]));
    folder.run(&args(&url));
    let posts: Vec<_> = texts.try_iter().collect();
    assert_eq!(posts.len(), 2);
    assert!(
        posts[0].contains("over its budget")
            && posts[0].contains("<http://127.0.0.1:8787/problem?id=")
    );
    folder.run(&args(&url));
    assert_eq!(texts.try_iter().count(), 0);

    let other = format!("{url}2");
    let with_variable = |args: &[&str]| {
        folder.command(BINARY).args(args).env("LOOPSCOPE_WEBHOOK", &other).output().unwrap()
    };
    assert!(with_variable(&args("")[..5]).status.success());
    assert_eq!(texts.try_iter().count(), 2);
    assert!(
        !String::from_utf8_lossy(&with_variable(&["insights", "--help"]).stdout).contains(SECRET)
    );
    for file in std::fs::read_dir(folder.path("")).unwrap() {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap())
                .contains(SECRET)
        );
    }
}

#[test]
fn a_failed_post_is_an_error_and_only_it_is_tried_again() {
    let (folder, (url, texts)) =
        (slow_fleet("A"), slack(&["200 OK", "500 Oops", "302 Found\r\nLocation: /"]));
    for expected in ["took 1 of 2", "302 Found"] {
        let message = folder.fail(&args(&url));
        assert!(message.contains(expected) && !message.contains(SECRET), "{message}");
    }
    folder.run(&args(&url));
    let posts: Vec<_> = texts.try_iter().collect();
    assert!(posts.len() == 4 && posts[0] != posts[1] && posts[1] == posts[3]);
    assert!(!folder.fail(&args(&format!("ftp://127.0.0.1/{SECRET}"))).contains(SECRET));
}

#[test]
fn it_waits_as_long_as_it_is_asked_to_within_reason() {
    let (url, texts) = slack(&["429 Slow\r\nRetry-After: 3600", "429 Slow\r\nRetry-After: 2"]);
    let folder = slow_fleet("A");
    assert!(folder.fail(&args(&url)).contains("3600 s"));
    let start = Instant::now();
    folder.run(&args(&url));
    assert!(start.elapsed() >= Duration::from_secs(3));
    assert_eq!(texts.try_iter().count(), 4);
}

#[test]
fn a_regression_links_to_its_signatures_whose_names_are_inert() {
    let (url, texts) = slack(&[]);
    let folder = fleet(400, |s| {
        let factor = if is_new(s) { 2.0 } else { 1.0 };
        s.median_ms *= factor;
        block(s, &[("<!channel> sort", 300.0 * factor)]);
    });
    folder.run(&["insights", "--signal", "lag", "--webhook", &url]);
    let text = texts.try_recv().unwrap();
    let lead = text.lines().last().unwrap();
    assert!(lead.starts_with("• &lt;!channel&gt; sort") && lead.contains("#function-"), "{text}");
    assert!(!text.contains("<!"), "{text}");
}

#[test]
fn a_label_can_neither_mention_nor_link() {
    let (url, texts) = slack(&[]);
    slow_fleet("<!channel> @here <https://a.example|x> & b.example").run(&args(&url));
    let text = texts.try_recv().unwrap();
    let sentence = text.lines().nth(1).unwrap();
    assert!(sentence.contains("&lt;!channel&gt;") && sentence.contains(" &amp; "), "{text}");
    assert!(!["@here", "://", ".example"].iter().any(|active| sentence.contains(active)), "{text}");
    assert_eq!([text.matches('<').count(), text.matches('>').count()], [1, 1]);
}
