//! From minified frames to the source, with maps in files and in the store.

use crate::support::{BINARY, Folder, Reply, Server, agent, eventually, summary};
use loopscope::model::time::{DAY_MS, now_ms};
use serde_json::{Value, json};
use sourcemap::SourceMapBuilder;

const ID: &str = "85314830-023f-4cf1-a267-535f4e37bb17";
const OTHER_ID: &str = "11111111-023f-4cf1-a267-535f4e37bb17";
const GRID: &str = "export function drawGrid(rows) {\n\tfor (const row of rows) paint('<b>');\n}\n";
/// The script's columns, from 1, at which each source's code is.
const APP: u32 = 101;
const APP_LOOP: u32 = 121;
const REACT: u32 = 201;
const PROBE: u32 = 301;

/// As `loopscope-bundler` writes one. `drawGrid` begins on line `first_line`.
fn map(debug_id: Option<&str>, first_line: u32) -> String {
    let mut builder = SourceMapBuilder::new(None);
    let line = first_line - 1;
    builder.add(0, APP - 1, line, 7, Some("../src/grid.js"), None, false);
    builder.add(0, APP_LOOP - 1, line + 1, 1, Some("../src/grid.js"), None, false);
    builder.add(0, REACT - 1, 9, 0, Some("../node_modules/react-dom/index.js"), None, false);
    builder.add(0, PROBE - 1, 9, 0, Some("../node_modules/loopscope/hangs.js"), None, false);
    builder.set_source_contents(0, Some(&("\n".repeat(line as usize) + GRID)));
    let mut bytes = Vec::new();
    builder.into_sourcemap().to_writer(&mut bytes).unwrap();
    let mut map: Value = serde_json::from_slice(&bytes).unwrap();
    map["x_loopscope"] = json!({"functions": [[[line, 7, line + 2, 1, "drawGrid"]], null, null]});
    if let Some(id) = debug_id {
        map["debugId"] = json!(id);
    }
    map.to_string()
}

/// A window with one stall in `script`, whose frames are at `columns`. The innermost is blamed.
fn stall(
    version: &str,
    script: &str,
    debug_id: Option<&str>,
    source: &str,
    columns: &[u32],
) -> Value {
    let frame = |column: &u32| {
        let mut frame = json!({"name": "t", "url": format!("https://tv.example/{script}"), "line": 1, "column": column});
        debug_id.inspect(|id| frame["debugId"] = json!(id));
        frame
    };
    let mut summary = summary(&format!("{version}{source}{columns:?}"), 0, "A", &[1000]);
    summary["app"]["version"] = json!(version);
    let stack = json!({"source": source, "frames": Vec::from_iter(0..columns.len()), "blame": columns.len() - 1,
        "blockedMs": 500, "count": 1, "longestMs": 500});
    summary["plugins"] = json!({"hangs": {"v": 1, "frames": Vec::from_iter(columns.iter().map(frame)), "stacks": [stack]}});
    summary
}

fn write(folder: &Folder, name: &str, text: &str) {
    std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    std::fs::write(folder.path(name), text).unwrap();
}

fn upload(folder: &Folder, version: &str, name: &str, map: &str) {
    write(folder, &format!("{version}/{name}"), map);
    folder.run(&["upload-maps", version, "--app", "tv-app", "--version", version]);
}

#[test]
fn an_uploaded_map_resolves_every_answer_whatever_the_script_is_called() {
    let folder = Folder::with(&[
        stall("1", "renamed.js", Some(ID), "checkpoint", &[REACT, APP_LOOP]),
        stall("1", "renamed.js", Some(ID), "profile", &[APP]),
    ]);
    assert_eq!(folder.json(&["hangs"])["scripts"][0]["outcome"], "no-map");
    upload(&folder, "1", "app.js.map", &map(Some(ID), 4));

    let ranking = folder.json(&["hangs"]);
    let [signature] = &ranking["signatures"].as_array().unwrap()[..] else { panic!("{ranking}") };
    let lines = json!({"firstLine": 4, "lines": ["export function drawGrid(rows) {", "  for (const row of rows) paint('<b>');", "}"]});
    assert_eq!(
        ["signature", "file", "line", "sourceLines"].map(|field| &signature[field]),
        [&json!("drawGrid"), &json!("src/grid.js"), &json!(4), &lines]
    );
    assert_eq!(folder.report(&[])[0]["hangs"]["signatures"][0]["sourceLines"], lines);
    for command in [&["hangs"][..], &["hangs", "drawGrid"], &["report"]] {
        let text = folder.run(command);
        assert!(text.contains("src/grid.js:4") && text.contains("4 | export function"), "{text}");
    }
    let server = folder.serve(&[]);
    let served = server.get("/v1/apps/tv-app/versions/1/diagnosticSignatures", &[]).json();
    assert_eq!(served["data"][0]["attributes"]["sourceLines"], lines);
    let page = server.get("/hangs", &[]).body;
    assert!(
        page.contains("paint('&lt;b&gt;')") && page.contains("resolved by app.js.map"),
        "{page}"
    );
}

#[test]
fn a_function_keeps_its_identity_when_it_moves_and_its_script_is_renamed() {
    let folder = Folder::with(&[
        stall("1", "a.js", Some(ID), "checkpoint", &[APP]),
        stall("2", "b.js", Some(OTHER_ID), "checkpoint", &[APP_LOOP]),
    ]);
    upload(&folder, "1", "a.js.map", &map(Some(ID), 4));
    upload(&folder, "2", "b.js.map", &map(Some(OTHER_ID), 40));
    let [old, new] = ["1", "2"]
        .map(|version| folder.json(&["hangs", "--version", version])["signatures"][0].clone());
    assert_eq!((&old["id"], &old["line"], &new["line"]), (&new["id"], &json!(4), &json!(40)));
    assert_eq!(new["references"][0]["version"], "1");
}

#[test]
fn blame_goes_to_the_apps_innermost_frame_and_the_rest_is_folded() {
    let columns = [PROBE, REACT, REACT + 1, APP, APP_LOOP, PROBE, REACT];
    let folder = Folder::with(&[
        stall("1", "app.js", None, "profile", &columns),
        stall("1", "app.js", None, "profile", &[PROBE]),
    ]);
    upload(&folder, "1", "app.js.map", &map(None, 1));
    let ranking = folder.json(&["hangs"]);
    assert_eq!((&ranking["total"], &ranking["unattributedMs"]), (&json!(1), &json!(500)));
    let detail = folder.json(&["hangs", "drawGrid"]);
    let path = std::iter::successors(detail["tree"].get(0), |node| node["children"].get(0));
    assert_eq!(
        Vec::from_iter(path.map(|node| (node["name"].as_str().unwrap(), node["isBlamed"] == true))),
        [("(react-dom)", false), ("drawGrid", true), ("(react-dom)", false)]
    );
}

#[test]
fn each_script_says_which_map_resolved_it_or_why_none_did() {
    // The script, its debug id and its frame's column; then the map's folder and debug id.
    let cases = [
        ("app.js", None, APP, "2", None, "resolved"),
        ("main-es2015.js", None, APP, "1", None, "other-version"),
        ("index-Bx-3kQ9z.js", None, APP, "1", None, "resolved"),
        ("app.js", Some(ID), APP, "2", Some(OTHER_ID), "other-build"),
        ("app.js", None, 1, "2", None, "not-in-map"),
    ];
    for (script, debug_id, column, version, map_id, outcome) in cases {
        let folder = Folder::with(&[
            stall("1", "old.js", None, "profile", &[APP]),
            stall("2", script, debug_id, "profile", &[column]),
        ]);
        let name = format!("{script}.map");
        write(&folder, &format!("maps/{version}/{name}"), &map(map_id, 1));
        write(&folder, "maps/2/spare.js.map", &map(None, 1));
        let given = folder.json(&["hangs", "--source-map", "maps"]);
        assert!(folder.run(&["hangs", "--source-map", "maps"]).contains("maps/2/spare.js.map"));
        upload(&folder, version, &name, &map(map_id, 1));
        for ranking in [given, folder.json(&["hangs"])] {
            assert_eq!(ranking["scripts"][0]["outcome"], outcome, "{script}");
            assert!(ranking["scripts"][0]["map"].as_str().unwrap().contains(&name));
            assert_eq!(ranking["signatures"][0]["isResolved"], outcome == "resolved");
        }
    }
}

#[test]
fn time_that_the_browser_would_not_name_is_explained() {
    let mut hidden = stall("1", "app.js", None, "animation-frame", &[APP]);
    hidden["plugins"]["hangs"]["frames"][0] = json!({"name": ""});
    let folder = Folder::with(&[hidden, stall("1", "app.js", None, "profile", &[APP])]);
    let text = folder.run(&["hangs"]);
    assert!(text.contains("did not name: 50%") && text.contains("crossorigin"), "{text}");
}

#[test]
fn a_collector_takes_maps_only_with_the_token_and_never_gives_one_back() {
    let folder = Folder::with(&[stall("1/β", "app.js", None, "profile", &[APP])]);
    let server = Server::start(
        folder
            .command(BINARY)
            .args(["serve", "--listen", "127.0.0.1:0"])
            .env("LOOPSCOPE_TOKEN", "secret"),
    );
    write(&folder, "dist/app.js.map", &format!("\u{feff}{}", map(None, 1)));
    let send = |token| {
        let args = [
            "upload-maps",
            "dist",
            "--app",
            "tv-app",
            "--version",
            "1/β",
            "--collector",
            &server.url,
        ];
        folder.command(BINARY).args(args).env("LOOPSCOPE_TOKEN", token).output().unwrap()
    };
    let refused = String::from_utf8(send("wrong").stderr).unwrap();
    assert!(refused.contains("401") && refused.contains("LOOPSCOPE_TOKEN"), "{refused}");
    assert!(folder.store().source_maps().unwrap().is_empty());
    assert!(send("secret").status.success());
    assert_eq!(folder.json(&["hangs"])["signatures"][0]["signature"], "drawGrid");

    let (path, token) =
        ("/v1/apps/tv-app/versions/1/sourceMaps/app.js", ("Authorization", "Bearer secret"));
    assert_eq!([server.get(path, &[token]).status, server.get("/hangs", &[]).status], [405, 401]);
    for body in ["<html>", "{}", r#"{"version":3,"sources":[],"mappings":"!"}"#] {
        let request = agent().put(format!("{}{path}", server.url)).header(token.0, token.1);
        assert_eq!(Reply::of(request.send(body).unwrap()).status, 400, "{body}");
    }
}

#[test]
fn maps_that_cannot_be_told_apart_or_read_are_refused_before_any_is_stored() {
    let folder = Folder::new();
    let upload = || folder.fail(&["upload-maps", "dist", "--app", "tv-app", "--version", "1"]);
    write(&folder, "dist/a/index.js.map", &map(None, 1));
    write(&folder, "dist/b/index.js.map", &map(None, 2));
    assert!(upload().contains("for scripts of one name"));
    write(&folder, "dist/b/index.js.map", "{\"version\":3,");
    assert!(upload().contains("cannot read dist/b/index.js.map as a source map"));
    assert!(folder.store().source_maps().unwrap().is_empty());
}

#[test]
fn retention_removes_a_map_with_its_version() {
    let at = |version, days_ago: i64| {
        let mut summary = stall(version, "app.js", None, "profile", &[APP]);
        summary["start"] = json!(now_ms() - days_ago * DAY_MS);
        summary
    };
    let folder = Folder::with(&[at("gone", 40), at("live", 1)]);
    let store = folder.store();
    for (version, days_ago) in [("gone", 50), ("live", 50), ("upcoming", 0)] {
        let names = ["tv-app", version, "app.js"];
        let (map, body) =
            loopscope::ingest::source_map::pack(names, &map(None, 1), now_ms() - days_ago * DAY_MS)
                .unwrap();
        store.put_source_map(&map, &body).unwrap();
    }
    let _server = folder.serve(&["--retention", "30d"]);
    eventually(|| {
        let mut versions =
            Vec::from_iter(store.source_maps().unwrap().into_iter().map(|map| map.version));
        versions.sort();
        versions == ["live", "upcoming"]
    });
}

#[test]
fn an_insight_about_a_signature_shows_its_source() {
    let folder = crate::scenario::fleet(600, |session| {
        let blocked_ms = if crate::hangs::is_new(session) { 900.0 } else { 300.0 };
        crate::hangs::block(session, &[("t", blocked_ms)]);
        session.more["plugins"]["hangs"]["frames"][0] = json!({
            "name": "t", "url": "app.js", "line": 1, "column": APP, "debugId": ID,
        });
    });
    upload(&folder, "2", "app.js.map", &map(Some(ID), 4));
    let (text, server) = (folder.run(&["insights"]), folder.serve(&[]));
    for text in [&text, &server.get("/", &[]).body] {
        assert!(text.contains("drawGrid (src/grid.js:4)"), "{text}");
    }
    assert!(text.contains("4 | export function drawGrid"), "{text}");
    let link = folder.json(&["insights"])["insights"][0]["link"].clone();
    let page = server.get(link.as_str().unwrap(), &[]).body;
    assert!(page.contains("4 </span>export function drawGrid"), "{page}");
}
