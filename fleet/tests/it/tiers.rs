//! `loopscope tiers`.

use crate::scenario::{fleet, stalled};
use serde_json::{Value, json};

fn evidence<'a>(table: &'a Value, name: &str) -> &'a Value {
    table["evidence"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

#[test]
fn a_model_with_a_good_p90_is_graded_by_its_busy_share_and_hang_rate() {
    let folder = fleet(300, |s| {
        let kinds = [("smooth", 1.0), ("stutters", 80.0), ("freezes", 2000.0)];
        let (model, stall_ms) = kinds[s.number % 3];
        s.model = model;
        s.more = stalled(0.08, stall_ms);
    });
    let table = folder.json(&["tiers"]);
    assert_eq!(table["models"], json!({"freezes": "low", "smooth": "high", "stutters": "mid"}));
    let freezes = evidence(&table, "freezes");
    assert!(freezes["p90"].as_f64().unwrap() < 2.0);
    assert_eq!([&freezes["busyShare"], &freezes["hangRate"]], [0.08, 288.0]);
    assert_eq!(freezes["decidedBy"], "hangRate");
    assert_eq!(evidence(&table, "stutters")["decidedBy"], "busyShare");
}

#[test]
fn a_model_with_few_sessions_gets_the_tier_of_its_family() {
    let folder = fleet(200, |s| {
        (s.model, s.median_ms) = match s.number % 20 {
            0 => ("UE55TU8000UXXU", 10.0),
            1 => ("lonely", 10.0),
            2..5 => ("UN43TU8000FXZA", 90.0),
            5..8 => ("UN50TU8000FXZA", 90.0),
            _ => ("OLED55C1PUB", 10.0),
        };
    });
    let table = folder.json(&["tiers"]);
    assert_eq!(
        table["models"],
        json!({
            "OLED55C1PUB": "high",
            "UE55TU8000UXXU": "low",
            "UN43TU8000FXZA": "low",
            "UN50TU8000FXZA": "low",
        })
    );
    assert_eq!(evidence(&table, "UE55TU8000UXXU")["fromFamily"], "Samsung TU8000");
    assert_eq!(evidence(&table, "Samsung TU8000")["sessions"], 70);
    assert_eq!(evidence(&table, "OLED55C1PUB").get("fromFamily"), None);
    assert!(folder.run(&["tiers"]).contains("from Samsung TU8000"));
}

#[test]
fn many_sessions_of_two_sets_give_no_tier() {
    let folder = fleet(100, |s| s.more = json!({"cohort": s.number % 2}));
    assert_eq!(folder.json(&["tiers"])["models"], json!({}));
}
