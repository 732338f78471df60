//! Signatures and logs in words and rows, for the terminal and the dashboard.

use super::sources::{listing, map_notes};
use crate::answers::hangs::logs::{Detail, Log};
use crate::answers::hangs::signatures::{Ranking, Signature};
use crate::answers::hangs::tree::Node;
use crate::answers::hangs::trend::Trend;
use crate::model::text::{count, excerpt, figure, label, percent, printable};
use crate::render::table::plain_table;

/// So many signatures at the top of a list are shown with their source.
pub const MOST_WITH_SOURCE: usize = 3;
/// The heads of [`signature_row`].
pub const SIGNATURE_COLUMNS: [&str; 8] =
    ["id", "signature", "place", "weight", "s/hour", "sessions", "trend", "evidence"];
/// The heads of [`log_row`].
pub const LOG_COLUMNS: [&str; 9] = [
    "hour (UTC)",
    "session",
    "model",
    "firmware",
    "platform",
    "browser",
    "context",
    "stalls",
    "blocked ms",
];

fn trend(signature: &Signature) -> String {
    let before = signature.earlier_rate.unwrap_or_default();
    match signature.trend {
        Trend::New => "new".into(),
        Trend::Up => format!("up from {}", figure(before)),
        Trend::Down => format!("down from {}", figure(before)),
        Trend::Steady => "steady".into(),
        Trend::Unknown => "-".into(),
    }
}

/// A signature's cells.
pub fn signature_row(signature: &Signature) -> Vec<String> {
    vec![
        signature.id.to_string(),
        signature.signature.clone(),
        signature.symbol.place(),
        percent(signature.weight),
        figure(signature.rate),
        count(signature.sessions as u64),
        trend(signature),
        signature.sources.iter().map(|source| source.name()).collect::<Vec<_>>().join(", "),
    ]
}

/// A log's cells.
pub fn log_row(log: &Log) -> Vec<String> {
    let device = ["model", "firmware", "platform", "browser"];
    let context: Vec<_> =
        log.context.iter().map(|(key, value)| excerpt(&format!("{key}={value}"))).collect();
    let mut row = vec![crate::model::time::hour(log.time_ms), excerpt(&log.session)];
    row.extend(device.map(|name| label(log.labels.get(name).map_or("", String::as_str))));
    row.extend([context.join(" "), count(log.stalls), count(log.blocked_ms)]);
    row
}

/// Whose hangs these are, and how much was seen.
pub fn headline(ranking: &Ranking) -> String {
    let Ranking { app, version, sessions, .. } = ranking;
    if *sessions == 0 {
        return "No evidence of hangs matches. Is hangs() from loopscope/hangs among the probe's \
            plugins?"
            .into();
    }
    let [blocked, watched] =
        [ranking.blocked_ms, ranking.watched_ms].map(|ms| figure(ms as f64 / 1000.0));
    let sessions =
        format!("{} session{}", count(*sessions as u64), if *sessions == 1 { "" } else { "s" });
    printable(&format!("{app} {version}: blocked for {blocked} s of {watched} s, in {sessions}."))
}

/// What the list leaves out.
pub fn notes(ranking: &Ranking) -> Vec<String> {
    let share = |ms: u64| percent(ms as f64 / ranking.blocked_ms as f64);
    let Ranking { total, unattributed_ms, other_ms, unreadable_windows, one_in, .. } = *ranking;
    let has_trends = ranking.signatures.iter().any(|signature| signature.trend != Trend::Unknown);
    let notes = [
        (
            has_trends && !ranking.are_trends_tested,
            "There are too few comparable sessions to test the trends.".into(),
        ),
        (
            total > ranking.signatures.len(),
            format!("These are the first {} of {total}.", ranking.signatures.len()),
        ),
        (
            unattributed_ms > 0,
            format!("Blocked time that no evidence names: {}.", share(unattributed_ms)),
        ),
        (
            other_ms > 0,
            format!("Other stacks, which did not fit in their summaries: {}.", share(other_ms)),
        ),
        (
            unreadable_windows > 0,
            format!("Windows with evidence that cannot be read: {unreadable_windows}."),
        ),
        (
            ranking.nameless_ms > 0,
            format!(
                "Blocked time that the browser did not name: {}. It hides the functions of a \
                 script from another origin, unless its tag has crossorigin and its server allows \
                 CORS, and of any script on file://. loopscope-bundler names them in both cases.",
                share(ranking.nameless_ms)
            ),
        ),
        (one_in > 1, format!("One session in {one_in} was read.")),
        (ranking.synthetic, "This includes synthetic data.".into()),
    ];
    let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note));
    map_notes(&ranking.scripts, &ranking.unused_maps).into_iter().chain(notes).collect()
}

/// How a signature's function begins, under its name and place.
fn source(signature: &Signature) -> Option<String> {
    let lines = listing(signature.source_lines.as_ref()?, "  ");
    Some(format!("{}\n{}", signature.symbol, lines.trim_end()))
}

/// The list, for a terminal.
pub fn render_ranking(ranking: &Ranking) -> String {
    let rows = ranking.signatures.iter().map(signature_row);
    let table = (rows.len() > 0)
        .then(|| plain_table(SIGNATURE_COLUMNS.map(String::from).into(), rows, 3..6));
    let notes = Some(notes(ranking).join("\n")).filter(|notes| !notes.is_empty());
    let sources = ranking.signatures.iter().take(MOST_WITH_SOURCE).map(source);
    [Some(headline(ranking)), table]
        .into_iter()
        .chain(sources)
        .chain([notes])
        .flatten()
        .collect::<Vec<_>>()
        .join("\n\n")
        + "\n"
}

/// A line for each function, under its caller.
pub fn render_tree(tree: &[Node]) -> String {
    fn add(nodes: &[Node], depth: usize, all_ms: u64, text: &mut String) {
        for node in nodes {
            let (share, ms) =
                (percent(node.blocked_ms as f64 / all_ms as f64), count(node.blocked_ms));
            let (indent, mark) =
                ("  ".repeat(depth), if node.is_blamed { "  <- blamed" } else { "" });
            *text += &format!("{share:>5} {ms:>9} ms  {indent}{}{mark}\n", node.symbol);
            add(&node.children, depth + 1, all_ms, text);
        }
    }
    let mut text = String::new();
    add(tree, 0, tree.iter().map(|node| node.blocked_ms).sum(), &mut text);
    text
}

/// One signature, for a terminal.
pub fn render_detail(detail: &Detail) -> String {
    let synthetic = if detail.synthetic { " (includes synthetic data)" } else { "" };
    let logs =
        plain_table(LOG_COLUMNS.map(String::from).into(), detail.logs.iter().map(log_row), 7..9);
    let parts = [
        Some(printable(&format!("{} {}{synthetic}", detail.app, detail.version))),
        Some(plain_table(
            SIGNATURE_COLUMNS.map(String::from).into(),
            [signature_row(&detail.signature)],
            3..6,
        )),
        source(&detail.signature),
        Some(format!("Call stacks\n{}", render_tree(&detail.tree).trim_end())),
        Some(format!("Logs, the heaviest {} of {}\n{logs}", detail.logs.len(), detail.total_logs)),
        Some(map_notes(&detail.scripts, &detail.unused_maps).join("\n"))
            .filter(|notes| !notes.is_empty()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n") + "\n"
}
