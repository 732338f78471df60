//! A filter means what it says: in flags, in URLs and in control rules.

use crate::support::{Folder, eventually, summary};
use serde_json::{Value, json};

fn tagged(session: &str, tags: Value) -> Value {
    let mut summary = summary(session, 0, "UN43TU8000FXZA", &[1000]);
    summary["tags"] = tags;
    summary
}

fn sessions(folder: &Folder, condition: &str) -> u64 {
    let groups = folder.report(&["--where", condition]);
    groups.first().map_or(0, |group| group["sessions"].as_u64().unwrap())
}

#[test]
fn every_spelling_of_a_dimension_selects_the_same_data() {
    let mut other = summary("other", 0, "B", &[1000]);
    other["app"] = json!({"name": "radio", "version": "1", "model": "kiosk"});
    other["device"]["version"] = json!("rev2");
    other["probe"]["engine"] = json!("js");
    other["ageMs"] = json!(5000);
    let folder = Folder::with(&[tagged("a", json!({"partner": "acme"})), other]);
    for condition in [
        "app=tv-app",
        "app.name=tv-app",
        "App.Name=tv-app",
        "app.version=2.4.0",
        "device.model=UN43*",
        "probe.engine=wasm",
        "family=Samsung TU8000",
        "device.family=Samsung TU8000",
        "age=0-*",
        "partner=acme",
        "tags.Partner=acme",
        "tags.partner!=acme",
        // These are labels of their own, not the built-in dimensions with the same keys.
        "app.model=kiosk",
        "device.version=rev2",
    ] {
        assert_eq!(sessions(&folder, condition), 1, "{condition}");
    }
    assert_eq!(sessions(&folder, "tags.synthetic!=true"), 2);
}

#[test]
fn a_dimension_that_the_store_has_never_seen_is_named_with_the_nearest() {
    let folder = Folder::with(&[tagged("a", json!({"partner": "acme"}))]);
    for (name, nearest) in [
        ("tags.partnre", "tags.partner"),
        ("partnre", "tags.partner"),
        ("tags.screen", "context.screen"),
        ("device.modle", "model"),
    ] {
        let expected = [format!("no dimension \"{name}\""), format!("nearest is {nearest}\n")];
        let is_named = |message: &str| expected.iter().all(|part| message.contains(part));
        let condition = format!("{name}!=a");
        for command in ["report", "insights", "tiers", "memory", "hangs"] {
            let message = folder.fail(&[command, "--where", &condition]);
            assert!(is_named(&message), "{command}: {message}");
        }
        assert!(is_named(&folder.fail(&["report", "--by", name])));
    }
    let reply = folder.serve(&[]).get("/v1/report?where=tags.partnre!%3Da", &[]);
    assert!(reply.status == 400 && reply.body.contains("is tags.partner"), "{}", reply.body);
}

fn write_rule(folder: &Folder, condition: &str) {
    let rules = json!([{"where": [condition], "enabled": false, "forMs": 1000}]);
    std::fs::write(folder.path("rules.json"), rules.to_string()).unwrap();
}

#[test]
fn a_misspelt_label_in_a_control_rule_is_refused() {
    let folder = Folder::with(&[tagged("a", json!({"partner": "acme"}))]);
    write_rule(&folder, "tags.partnre!=acme");
    let message = folder.fail(&["serve", "--listen", "127.0.0.1:0", "--control", "rules.json"]);
    assert!(message.contains("rule 1") && message.contains("nearest is tags.partner"), "{message}");
}

#[test]
fn a_control_rule_waits_until_a_summary_has_its_label() {
    let folder = Folder::new();
    write_rule(&folder, "tags.partner!=acme");
    let server = folder.serve(&["--control", "rules.json"]);
    let is_switched_off = |session, tags| {
        server.post(&tagged(session, tags).to_string()).json()["control"]["enabled"] == false
    };
    assert!(!is_switched_off("a", json!({})));
    assert!(is_switched_off("b", json!({"partner": "other"})));
    eventually(|| is_switched_off("a", json!({})));
    assert!(!is_switched_off("c", json!({"partner": "acme"})));

    write_rule(&folder, "family=Samsung TU8000");
    eventually(|| is_switched_off("c", json!({"partner": "acme"})));
}
