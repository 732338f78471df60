//! Bad input gets a refusal that names its cause, and costs nothing else.

use crate::support::{Folder, hdr, reference, summary};
use base64::prelude::*;
use hdrhistogram::Histogram;
use loopscope::ingest::read_summary;
use loopscope::model::histogram::wire;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};

const LAG: &str = "/slices/0/signals/lag/hdr";

fn compressed(plain: &[u8]) -> String {
    let stream = miniz_oxide::deflate::compress_to_vec_zlib(plain, 6);
    BASE64_STANDARD.encode(
        [&[0x1c, 0x84, 0x93, 0x14][..], &(stream.len() as u32).to_be_bytes(), &stream].concat(),
    )
}

fn with_count(count: u64) -> String {
    let mut histogram = reference(&[]);
    histogram.record_n(1000, count).unwrap();
    hdr(&histogram)
}

#[test]
fn each_limit_is_named_and_the_good_summaries_beside_the_bad_are_kept() {
    let many_labels: Value = (0..41).map(|key| (key.to_string(), "x")).collect();
    let cases = [
        ("/v", json!(2), "version 2"),
        ("/session", json!("s".repeat(65)), "session is past the limit of 64"),
        ("/session", json!(""), "session is empty"),
        ("/seq", json!(-1), "not a summary: seq: invalid value"),
        ("/device/model", json!(7), "device.model: invalid type"),
        (LAG, json!(null), "slices[0].signals.lag.hdr: invalid type"),
        ("/app", json!({"name": "tv"}), "app.version"),
        ("/durationMs", json!(1e300), "durationMs"),
        ("/probe/sampleIntervalMs", json!(0), "sampleIntervalMs"),
        ("/device/model", json!("m".repeat(257)), "model is past the limit of 256"),
        ("/slices/0/context", many_labels, "limit of 40"),
        (
            "/slices",
            json!(vec![json!({"context": {}, "activeMs": 0, "signals": {}}); 129]),
            "limit of 128",
        ),
        (LAG, json!("not base64!"), "lag.hdr is not base64"),
        (LAG, json!(hdr(&reference(&[1]))[..40]), "damaged"),
        (LAG, json!(compressed(&vec![0; 50_000_000])), "inflates past the limit of 32768"),
        (
            LAG,
            json!(hdr(&Histogram::new_with_bounds(1, 1 << 40, 3).unwrap())),
            "the limit is 1 to 60000000 at 2",
        ),
        (LAG, json!(hdr(&reference(&[66_000_000]))), "past the limit of 60000000"),
        (LAG, json!(with_count(1 << 62)), "limit of 10000000 samples"),
        (LAG, json!(with_count(9_000_000)), "lag stands for"),
    ];
    let folder = Folder::new();
    let server = folder.serve(&[]);
    for (seq, (pointer, value, message)) in (0..).zip(&cases) {
        let mut bad = summary("bad", seq, "A", &[1]);
        *bad.pointer_mut(pointer).unwrap() = value.clone();
        let reply =
            server.post(&format!("{bad}\n{{\"cut\n{}", summary("good", seq, "A", &[1]))).json();
        assert_eq!(
            (&reply["stored"], &reply["refused"][1]["index"]),
            (&json!(1), &json!(1)),
            "{reply}"
        );
        assert!(reply["refused"][0]["error"].as_str().unwrap().contains(message), "{reply}");
        assert_eq!(server.post(&bad.to_string()).status, 400);
    }
    assert_eq!(folder.report(&[])[0]["count"], cases.len());
    assert!(server.post(&json!(vec![0; 1001]).to_string()).body.contains("limit of 1000"));
}

#[test]
fn a_large_body_is_refused_before_it_is_sent_or_as_soon_as_it_shows() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let chunked = format!("Transfer-Encoding: chunked\r\n\r\n100001\r\n{}", " ".repeat(0x10_0001));
    for rest in ["Content-Length: 999999999\r\n\r\n", &chunked] {
        let mut stream = std::net::TcpStream::connect(&server.url["http://".len()..]).unwrap();
        stream
            .write_all(
                format!("POST /v1/summaries HTTP/1.1\r\nHost: localhost\r\n{rest}").as_bytes(),
            )
            .unwrap();
        assert!(BufReader::new(stream).lines().next().unwrap().unwrap().contains("413"));
    }
}

#[test]
fn a_value_past_the_limit_is_folded_and_its_summary_is_stored() {
    let folder = Folder::new();
    let server = folder.serve(&[]);
    let mut template = summary("s", 0, "", &[1]);
    let mut with_model = |seq: u32, model: u32| {
        (template["seq"], template["device"]["model"]) = (json!(seq), json!(model.to_string()));
        template.clone()
    };
    for batch in 0..10 {
        let summaries: Vec<_> =
            (batch * 1000..(batch + 1) * 1000).map(|number| with_model(number, number)).collect();
        assert_eq!(server.post(&json!(summaries).to_string()).json()["stored"], 1000);
    }
    let reply = server.post(
        &json!([with_model(10_000, 10_000), with_model(10_001, 7), with_model(7, 10_001)])
            .to_string(),
    );
    assert_eq!(reply.json(), json!({"stored": 2, "repeats": 1}));
    let count = |model: &str| {
        let condition = format!("model={model}");
        let report = folder.run(&["report", "--format", "json", "--where", &condition]);
        serde_json::from_str::<serde_json::Value>(&report).unwrap()["groups"][0]["count"].as_u64()
    };
    assert_eq!(["7", "10000", "(overflow)"].map(count), [Some(2), None, Some(1)]);

    let table = folder.run(&["labels"]);
    assert!(table.lines().any(|line| line.contains("model") && line.ends_with("FULL")), "{table}");
    assert!(folder.fail(&["labels", "--clear", "modle"]).contains("no label \"modle\""));
    assert!(folder.run(&["labels", "--clear", "model"]).contains("model: 10,001"));
    crate::support::eventually(|| !folder.run(&["labels"]).contains("FULL"));
    // The collector that was running all along.
    server.post(&with_model(10_002, 10_000).to_string());
    assert_eq!(count("10000"), Some(1));
}

#[test]
fn damaged_histograms_and_summaries_never_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let valid =
        BASE64_STANDARD.decode(hdr(&reference(&[5, 5, 1000, 250_000, 59_000_000]))).unwrap();
    let plain = miniz_oxide::inflate::decompress_to_vec_zlib(&valid[8..]).unwrap();
    let text = summary("s", 0, "A", &[5]).to_string().into_bytes();
    let mut damage = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..bytes.len());
            bytes[at] = if rng.bool() { 0xff } else { rng.u8(..) };
        }
        bytes.truncate(bytes.len() - rng.usize(..40).saturating_sub(30));
        bytes
    };
    let readable = (0..3000).filter(|_| wire::decode(&compressed(&damage(&plain))).is_ok()).count();
    assert!((1..3000).contains(&readable));
    assert!(
        (0..3000)
            .filter(|_| read_summary(&String::from_utf8_lossy(&damage(&text)), Some(0)).is_err())
            .count()
            > 2000
    );
}
