//! Hang signatures in `insights`, `report` and the trends of `hangs`, on fleets whose story is
//! known.

use crate::scenario::{Session, fleet};
use crate::support::Folder;
use loopscope::ingest::simulate::dice::Dice;
use loopscope::stats::changes::Factor;
use loopscope::stats::comparison::{Alike, Figure, Held, Sample};
use loopscope::stats::table::{Catalog, Device, Measure, NO_CONTEXT, Reading, Row, Series};
use serde_json::{Value, json};

/// Rolls version 2 out, and says whether it has reached this session.
pub fn is_new(session: &mut Session) -> bool {
    let is_new = session.is_reached(0.2, 0.8);
    session.version = if is_new { "2" } else { "1" };
    is_new
}

/// Gives the session a minute's evidence, in which each function blocks for about so many
/// milliseconds.
pub fn block(session: &mut Session, functions: &[(&str, f64)]) {
    let frames: Vec<_> = functions
        .iter()
        .map(|(name, _)| json!({"name": name, "url": "https://tv.example/app.js"}))
        .collect();
    let stack = |(index, (_, median_ms)): (usize, &(&str, f64))| {
        let ms = session.dice.log_normal(*median_ms, 0.5) as u32;
        json!({"source": "callback", "frames": [index], "blame": 0, "context": {"screen": session.screen},
            "blockedMs": ms, "count": 1, "longestMs": ms})
    };
    let stacks: Vec<_> =
        functions.iter().enumerate().filter(|(_, (_, ms))| *ms > 0.0).map(stack).collect();
    session.more = json!({"durationMs": 60_000, "plugins": {"hangs": {"v": 1, "frames": frames, "stacks": stacks}}});
}

fn insights(folder: &Folder, signal: &str) -> Vec<Value> {
    let all = folder.json(&["insights"])["insights"].as_array().unwrap().clone();
    all.into_iter().filter(|insight| insight["signal"] == signal).collect()
}

/// Each insight about `signal` as its cause, population and signatures.
fn verdicts(folder: &Folder, signal: &str) -> Vec<String> {
    let verdict = |insight: &Value| {
        let names = insight["signatures"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|each| each["signature"].to_string());
        format!("{} {} {}", insight["cause"], insight["population"], names.collect::<String>())
            .replace('"', "")
    };
    let mut verdicts: Vec<_> = insights(folder, signal).iter().map(verdict).collect();
    verdicts.sort();
    verdicts
}

fn trends(folder: &Folder) -> Vec<String> {
    let ranking = folder.json(&["hangs"]);
    assert_eq!(ranking["areTrendsTested"], true);
    let trend = |each: &Value| format!("{} {}", each["name"], each["trend"]).replace('"', "");
    let mut trends: Vec<_> = ranking["signatures"].as_array().unwrap().iter().map(trend).collect();
    trends.sort();
    trends
}

#[test]
fn a_new_and_a_heavier_signature_are_found_where_they_grew() {
    let folder = fleet(1500, |s| {
        s.model = ["A", "B", "C"][s.number % 3];
        let [new, on_a] = if is_new(s) { [1.0, f64::from(s.model == "A")] } else { [0.0; 2] };
        let usual =
            [("steady", 500.0), ("heavier", 400.0 + 80.0 * new), ("lighter", 400.0 - 200.0 * new)];
        block(s, &[&usual[..], &[("added", 300.0 * on_a)]].concat());
    });
    assert_eq!(verdicts(&folder, "hangs"), ["app {model:A} added", "app {} heavier"]);
    // A fifth is under the factor that an untested trend needs.
    assert_eq!(trends(&folder), ["added new", "heavier up", "lighter down", "steady steady"]);

    let found = insights(&folder, "hangs");
    let added = found.iter().find(|insight| insight["before"] == 0.0).unwrap();
    let truth = 300.0 * (0.5f64.powi(2) / 2.0).exp() / 60_000.0 * 3600.0;
    assert!(
        (added["interval"][0].as_f64()..added["interval"][1].as_f64()).contains(&Some(truth)),
        "{added}"
    );
    assert_eq!([&added["kind"], &added["unit"], &added["version"]], ["regression", "s/h", "2"]);
    let page = folder.serve(&[]).get(added["link"].as_str().unwrap(), &[]);
    assert!(page.status == 200 && page.body.contains("<h3><code>added"), "{}", page.body);
    // A link repeats the request.
    let alone = folder.json(&["insights", "--signal", "hangs"])["insights"].to_string();
    assert_eq!(alone.replace("&signal=hangs", ""), json!(found).to_string());
    assert_eq!(folder.json(&["insights", "--signal", "lag"])["insights"], json!([]));
}

#[test]
fn an_unchanged_fleet_yields_none_even_if_the_release_has_slower_sets_and_heavier_screens() {
    let folder = fleet(1200, |s| {
        let chance = if is_new(s) { 0.7 } else { 0.3 };
        let [is_slow, is_heavy] = [(); 2].map(|()| s.dice.uniform() < chance);
        (s.model, s.screen) =
            (if is_slow { "B" } else { "A" }, if is_heavy { "grid" } else { "home" });
        let ms = if is_slow { 900.0 } else { 300.0 };
        block(s, &[("everywhere", ms), ("onGrid", ms * f64::from(is_heavy))]);
    });
    assert_eq!(folder.json(&["insights"])["insights"], json!([]));
    assert_eq!(trends(&folder), ["everywhere steady", "onGrid steady"]);
}

#[test]
fn a_release_is_not_blamed_for_a_firmware_a_date_a_minifier_or_a_few_sessions() {
    type Story = fn(&mut Session, bool) -> (&'static str, f64);
    let stories: [Story; 4] = [
        |s, _| {
            if s.is_reached(0.3, 0.7) {
                (s.firmware = "2", ("parse", 900.0)).1
            } else {
                ("parse", 300.0)
            }
        },
        |s, _| ("parse", if s.time > 0.5 { 900.0 } else { 300.0 }),
        |_, is_new| (if is_new { "t" } else { "e" }, 300.0),
        |s, is_new| ("rare", if is_new && s.number % 100 == 0 { 20_000.0 } else { 0.0 }),
    ];
    for (number, story) in stories.into_iter().enumerate() {
        let folder = fleet(800, |s| {
            let is_new = is_new(s);
            let function = story(s, is_new);
            block(s, &[function]);
            if function.0.len() == 1 {
                s.more["plugins"]["hangs"]["frames"][0]["position"] =
                    json!(100 + u32::from(is_new));
            }
        });
        assert_eq!(verdicts(&folder, "hangs"), [""; 0], "story {number}");
    }
}

#[test]
fn a_regression_in_lag_names_what_grew_in_its_own_population() {
    let story = |one_in: usize| {
        fleet(1200, move |s| {
            s.model = ["A", "B"][s.number % 2];
            let is_released = is_new(s) && s.model == "A";
            let is_updated = s.model == "B" && s.is_reached(0.3, 0.7);
            s.firmware = if is_updated { "2" } else { "1" };
            s.median_ms *= if is_released || is_updated { 1.5 } else { 1.0 };
            if s.number / 2 % one_in == 0 {
                let decode_ms = if is_updated { 3000.0 } else { 200.0 };
                block(
                    s,
                    &[
                        ("sort", 3000.0 * f64::from(is_released)),
                        ("decode", decode_ms),
                        ("steady", 300.0),
                    ],
                );
            }
        })
    };
    let [many, few] = [1, 20].map(story);
    for (folder, is_tested) in [(&many, true), (&few, false)] {
        assert_eq!(verdicts(folder, "lag"), ["app {model:A} sort", "firmware {model:B} decode"]);
        assert!(
            insights(folder, "lag")
                .iter()
                .all(|insight| insight["signatures"][0]["isTested"] == is_tested)
        );
    }
    assert_eq!(verdicts(&few, "hangs"), [""; 0]);
    let text = many.run(&["insights"]);
    assert!(
        text.contains("blocked time grew most in sort.") && text.contains("- sort (app.js): new, "),
        "{text}"
    );
    assert!(few.run(&["hangs"]).contains("too few comparable sessions to test"));
}

#[test]
fn the_test_keeps_its_level_on_rare_stalls_and_uneven_sides() {
    let mut dice = Dice::new(7);
    let mut catalog = Catalog::new([]);
    let no_labels = vec![""; catalog.device_labels().count()];
    let devices = [false, true].map(|is_candidate| {
        catalog.add_device(Device { one_in: 1, is_candidate, ..Device::default() }, &no_labels)
    });
    let alike = Alike::new(&catalog, Measure::Blocked, &[]);
    let mut p_value = |sizes: [usize; 2]| {
        let session = |number: usize| {
            let watched_ms = dice.log_normal(300_000.0, 1.0);
            let share = if dice.uniform() < 0.1 { dice.log_normal(0.01, 1.0) } else { 0.0 };
            Row {
                session: number as u64,
                device: devices[usize::from(number >= sizes[0])],
                context: NO_CONTEXT,
                hour: 0,
                age: None,
                group: (dice.bits() % 32) as u8,
                whole: watched_ms as f32,
                weight: 1.0,
                test_weight: 1.0,
                represented_ms: 0.0,
                reading: Reading::Part((watched_ms * share) as f32),
            }
        };
        let series = Series::new(Measure::Blocked, (0..sizes[0] + sizes[1]).map(session).collect());
        let rows = series.rows.iter().collect();
        let sample = Sample::new(&catalog, series.measure, &alike, rows, vec![Figure::Rate]);
        sample.test(&Factor::Candidate.matched(&sample, Held::default()), 0).unwrap().p_value()
    };
    for sizes in [[200, 200], [1000, 60], [60, 1000]] {
        let alarms = (0..1000).filter(|_| p_value(sizes) < 0.02).count();
        assert!(alarms <= 30, "{alarms} of 1000 with {sizes:?}");
    }
}

#[test]
fn a_report_has_each_groups_signatures_and_none_without_evidence() {
    let folder = fleet(40, |s| {
        (s.model, s.screen) =
            (["busy", "quiet", "unwatched", "busy"][s.number % 4], ["home", "grid"][s.number % 2]);
        if s.model == "busy" {
            block(
                s,
                &[
                    (if s.screen == "home" { "=draw\u{1b}" } else { "scroll" }, 1.0),
                    ("parse", 1.0),
                    ("", 1.0),
                ],
            );
            let stacks = &mut s.more["plugins"]["hangs"]["stacks"];
            [600, 300, 100]
                .into_iter()
                .enumerate()
                .for_each(|(index, ms)| stacks[index]["blockedMs"] = json!(ms));
            stacks[2]["frames"] = json!([]);
        } else if s.model == "quiet" {
            block(s, &[]);
        }
    });
    let weights = |group: &Value| -> Vec<_> {
        let signatures = group["hangs"]["signatures"].as_array().unwrap().iter();
        signatures
            .map(|each| (each["weight"].as_f64().unwrap(), each["sessions"].as_u64().unwrap()))
            .collect()
    };
    let [busy, quiet, unwatched] = &folder.report(&["--by", "model", "--sort", "key"])[..] else {
        panic!()
    };
    assert_eq!(busy["hangs"]["blockedMs"], 20_000);
    assert!(weights(busy).len() == 3 && weights(busy).contains(&(0.3, 20)), "{busy}");
    assert_eq!(quiet["hangs"], json!({"blockedMs": 0, "total": 0, "signatures": []}));
    assert_eq!([unwatched.get("hangs"), busy.get("memory")], [None; 2]);

    assert_eq!(folder.report(&["--where", "probe.plugins=hangs"])[0]["sessions"], 30);

    let grid = &folder.report(&["--by", "screen", "--sort", "key"])[0];
    assert_eq!(
        (weights(grid), &grid["hangs"]["signatures"][0]["signature"]),
        (vec![(0.6, 10), (0.3, 10)], &json!("scroll"))
    );
    assert_eq!(folder.report(&["--where", "screen=grid"])[0]["hangs"], grid["hangs"]);
    assert_eq!(
        folder.serve(&[]).get("/v1/report?by=screen&sort=key", &[]).json()["groups"][0],
        *grid
    );
    let [table, csv] = ["table", "csv"]
        .map(|format| folder.run(&["report", "--by", "screen", "--format", format]));
    assert!(
        table.contains("scroll") && !table.contains(['\u{1b}']) && !table.contains("Memory"),
        "{table}"
    );
    assert!(csv.contains(",,,,'=draw\\u{1b},"), "{csv}");
}
