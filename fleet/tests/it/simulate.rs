//! What the synthetic fleet has planted beside its latencies.

use crate::support::Folder;
use serde_json::{Value, json};

#[test]
fn every_planted_story_is_found_and_no_other() {
    let folder = Folder::new();
    folder.run(&["simulate", "--until", "2026-03-01"]);
    let answer = folder.json(&["insights"]);
    let insights = answer["insights"].as_array().unwrap();
    let story = |each: &Value| {
        format!("{} {} {} {}", each["kind"], each["signal"], each["cause"], each["population"])
            .replace('"', "")
    };
    let mut stories: Vec<_> = insights.iter().map(story).collect();
    stories.sort();
    let planted = [
        "impostor lag unknown {model:Model D}",
        "leak memory app {context.screen:player,version:2.11.0}",
        "regression cpu firmware {model:Model E}",
        "regression errors app {model:Model C}",
        "regression hangs app {model:Model A}",
        "regression input app {model:Model A}",
        "regression input firmware {model:Model E}",
        "regression lag app {model:Model A}",
        "regression lag firmware {model:Model E}",
        "regression launch app {model:Model A}",
        "regression launch firmware {model:Model E}",
    ];
    assert_eq!(stories, planted);
    assert!(insights.iter().all(|insight| insight["synthetic"] == true));

    let find =
        |start: &str| insights.iter().find(|insight| story(insight).starts_with(start)).unwrap();
    assert!((find("leak")["after"].as_f64().unwrap() / 90.0 - 1.0).abs() < 0.1, "{}", find("leak"));
    assert_eq!(find("regression lag app")["signatures"][0]["signature"], json!("measureTitles"));
    let server = folder.serve(&[]);
    let behind = |start| server.get(find(start)["link"].as_str().unwrap(), &[]).body;
    assert!(behind("impostor").contains("Real devices") && !behind("impostor").contains("Before"));
    assert!(behind("regression errors").contains("Windows with an uncaught error, by day"));
}
