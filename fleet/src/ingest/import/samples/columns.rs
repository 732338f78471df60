//! Decides what each column is, from its name and from how its values vary.

use super::number::{Unit, is_number};
use super::options::Options;
use super::role::Role;
use super::table::{Column, is_missing};
use crate::ingest::import::rows::Header;
use crate::ingest::limits::{MAX_KEY_CHARS, MAX_LABELS, MAX_VALUE_CHARS};
use crate::model::query::CONTEXT;
use crate::model::text::excerpt;
use anyhow::{Context, Result, bail, ensure};

/// A tenth of a store's limit, so that one file cannot use up a dimension.
const MOST_VALUES: usize = 1000;
/// With fewer values than this, all being different says nothing.
const FEW_VALUES: usize = 50;

/// Names are compared by their letters and digits alone, with or without one of these in front.
const QUALIFIERS: [&str; 6] = ["", "device", "tv", "app", "current", "sample"];
const DIMENSIONS: [(&str, &[&str]); 15] = [
    ("app", &["app", "application", "appname", "applicationname", "service"]),
    ("version", &["version", "ver", "release", "applicationversion", "releaseversion"]),
    ("env", &["env", "environment"]),
    ("build", &["build", "buildid", "buildnumber", "commit"]),
    ("platform", &["platform", "os", "osname", "operatingsystem"]),
    ("brand", &["brand", "make", "manufacturer", "vendor", "oem"]),
    (
        "model",
        &["model", "modelname", "modelnumber", "modelcode", "modelid", "device", "devicename"],
    ),
    ("chipset", &["chipset", "chip", "soc", "chipsetname"]),
    ("firmware", &["firmware", "fw", "firmwareversion", "fwversion"]),
    ("browser", &["browser"]),
    ("engine", &["engine"]),
    ("device.userAgent", &["useragent", "ua"]),
    ("context.screen", &["screen", "screenname", "screenid"]),
    ("context.page", &["page", "pagename", "pageid"]),
    ("context.view", &["view", "viewname"]),
];
const CONTEXTS: [&str; 7] =
    ["route", "scene", "activity", "playback", "playbackstate", "playerstate", "context"];
const SESSIONS: [&str; 5] = ["session", "sessionid", "sessionuuid", "sessionkey", "sid"];
const TIMES: [&str; 14] = [
    "timestamp",
    "datetime",
    "date",
    "time",
    "ts",
    "day",
    "epoch",
    "eventtime",
    "unixtime",
    "createdat",
    "recordedat",
    "measuredat",
    "receivedat",
    "loggedat",
];
const ID_WORDS: [&str; 9] = ["id", "uuid", "guid", "duid", "serial", "ip", "mac", "email", "user"];
const PROSE_WORDS: [&str; 9] = [
    "message",
    "comment",
    "comments",
    "note",
    "notes",
    "description",
    "remarks",
    "index",
    "unnamed",
];
const AGGREGATE_WORDS: [&str; 13] = [
    "avg", "average", "mean", "median", "min", "max", "p50", "p75", "p90", "p95", "p99", "unit",
    "count",
];

/// A name that ends in one of these says something about the latency, and does not hold it.
const ABOUT_WORDS: [&str; 17] = [
    "reason",
    "cause",
    "source",
    "type",
    "kind",
    "class",
    "category",
    "level",
    "code",
    "id",
    "name",
    "flag",
    "threshold",
    "budget",
    "limit",
    "target",
    "frames",
];
/// Names of a column that says how many samples each row stands for.
const COUNTS: [&str; 17] = [
    "count",
    "counts",
    "cnt",
    "n",
    "samples",
    "nsamples",
    "numsamples",
    "numberofsamples",
    "samplecount",
    "bucketcount",
    "latencycount",
    "rowcount",
    "frequency",
    "freq",
    "occurrences",
    "hits",
    "weight",
];
/// Names of a column which shows that the rows are points of a distribution.
const SHARES: [&str; 7] =
    ["percentile", "quantile", "percent", "percentage", "share", "cdf", "totalcount"];

/// `appVersion`, `App Version` and `APP_VERSION` have the same words.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (previous, c) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if previous.is_lowercase() && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
    }
    spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

fn is_same(name: &str, other: &str) -> bool {
    words(name).concat() == words(other).concat()
}

fn has_word(name: &str, among: &[&str]) -> bool {
    words(name).iter().any(|word| among.contains(&word.as_str()))
}

/// The unit in a name such as `latency_us` or `Delay (s)`.
pub fn unit_of(name: &str) -> Option<Unit> {
    words(name).iter().rev().find_map(|word| Unit::named(word))
}

/// How surely a column holds the latencies; 0 for not at all.
pub fn latency_rank(name: &str, options: &Options) -> u8 {
    if let Some(chosen) = &options.latency_column {
        return u8::from(is_same(name, chosen)) + u8::from(name == chosen);
    }
    let plain = words(name).concat();
    let is_about = words(name).last().is_some_and(|last| ABOUT_WORDS.contains(&last.as_str()))
        || words(name).first().is_some_and(|first| ["is", "has"].contains(&first.as_str()));
    if is_about || has_word(name, &AGGREGATE_WORDS) || chosen_role(name, options).is_some() {
        0
    } else if plain.contains("latency")
        || has_word(name, &["lag", "delay", "latencies", "lagms", "delayms"])
    {
        2
    } else {
        let is_bare_unit = Unit::named(&plain).is_some() && plain.len() > 1;
        u8::from(is_bare_unit || has_word(name, &["duration", "elapsed", "value", "task", "wait"]))
    }
}

fn chosen_role<'a>(name: &str, options: &'a Options) -> Option<&'a Role> {
    options.columns.iter().rev().find(|(chosen, _)| is_same(name, chosen)).map(|(_, role)| role)
}

fn guess_role(name: &str) -> Role {
    let name = name.trim().trim_start_matches('@');
    for prefix in [CONTEXT, "tags."] {
        if let Some((start, key)) = name.split_at_checked(prefix.len())
            && start.eq_ignore_ascii_case(prefix)
            && !key.is_empty()
        {
            return Role::Label(format!(
                "{prefix}{}",
                key.chars().take(MAX_KEY_CHARS).collect::<String>()
            ));
        }
    }
    let words = words(name);
    let plain = words.concat();
    let is_in = |names: &[&str]| {
        QUALIFIERS.iter().filter_map(|q| plain.strip_prefix(q)).any(|n| names.contains(&n))
    };
    let without_unit: String =
        words.iter().filter(|w| *w != "utc" && Unit::named(w).is_none()).cloned().collect();
    let key: String = words.join("_").chars().take(MAX_KEY_CHARS).collect();
    match DIMENSIONS.iter().find(|(_, names)| is_in(names)) {
        // A device's version is not the app's.
        Some((dimension, _)) if !["deviceversion", "tvversion"].contains(&plain.as_str()) => {
            Role::Label((*dimension).into())
        }
        _ if plain.is_empty() => Role::Ignored,
        _ if COUNTS.contains(&plain.as_str()) => Role::Count,
        _ if is_in(&SESSIONS) => Role::Session,
        _ if is_in(&TIMES) || TIMES.contains(&without_unit.as_str()) => Role::Time,
        _ if ["unit", "units", "latencyunit"].contains(&plain.as_str()) => Role::Unit,
        _ if is_in(&CONTEXTS) => Role::Label(format!("{CONTEXT}{key}")),
        _ => Role::Label(format!("tags.{key}")),
    }
}

/// Whether most of a column's first cells are words.
fn holds_text(header: &Header, column: usize) -> bool {
    let cells = header.first_rows.iter().filter_map(|row| row.get(column));
    let (numbers, words): (Vec<_>, Vec<_>) =
        cells.filter(|cell| !is_missing(cell)).partition(|cell| is_number(cell));
    words.len() > numbers.len()
}

/// Whether a column's first cells count up by one, as the numbers of rows do.
fn numbers_rows(header: &Header, column: usize) -> bool {
    let cells = header.first_rows.iter().filter_map(|row| row.get(column)?.parse::<u64>().ok());
    let numbers: Vec<_> = cells.collect();
    numbers.len() > 1 && numbers.is_sorted_by(|one, next| next.checked_sub(*one) == Some(1))
}

/// A guess from a column's name, unless its cells speak against that.
fn checked_guess(header: &Header, column: usize) -> Role {
    let name = &header.cells[column];
    match guess_role(name) {
        Role::Count if is_same(name, "n") && numbers_rows(header, column) => Role::Identifier,
        Role::Count if holds_text(header, column) => guess_role(&format!("tags.{name}")),
        role => role,
    }
}

/// The role of each column. Exactly one is [`Role::Latency`].
pub fn roles(header: &Header, options: &Options) -> Result<Vec<Role>> {
    let names = &header.cells;
    // A column of numbers comes before one of words, whatever their names.
    let rank = |(column, name): (usize, &String)| match latency_rank(name, options) {
        0 => (false, 0),
        rank => (!holds_text(header, column), rank),
    };
    let ranks: Vec<_> = names.iter().enumerate().map(rank).collect();
    let best: Vec<_> =
        (0..names.len()).filter(|index| Some(&ranks[*index]) == ranks.iter().max()).collect();
    if let [first, second, ..] = best[..] {
        let (first, second) = (excerpt(&names[first]), excerpt(&names[second]));
        bail!(
            "both \"{first}\" and \"{second}\" could be the latency: choose with --latency-column"
        );
    }
    for (chosen, _) in &options.columns {
        ensure!(
            names.iter().any(|name| is_same(name, chosen)),
            "--column names \"{chosen}\", which is not here"
        );
    }
    let role_of = |(column, name): (usize, &String)| match chosen_role(name, options) {
        Some(role) => role.clone(),
        // What the user chose for one column is not also guessed for another.
        None => Some(checked_guess(header, column))
            .filter(|guess| options.columns.iter().all(|(_, role)| role != guess))
            .unwrap_or(Role::Ignored),
    };
    let mut roles: Vec<_> = names.iter().enumerate().map(role_of).collect();
    roles[best[0]] = Role::Latency;
    let has_counts = roles.contains(&Role::Count);
    for (name, role) in names.iter().zip(&mut roles).filter(|(_, role)| **role != Role::Latency) {
        let is_share = SHARES.contains(&words(name).concat().as_str())
            || has_word(name, &["cumulative", "cum"]);
        if is_share && chosen_role(name, options).is_none() {
            let name = excerpt(name);
            ensure!(
                has_counts,
                "\"{name}\" shows that a row is a point of a distribution, not one sample: add a \
                 column of counts, or pass --column \"{name}=ignore\" if it is one"
            );
            *role = Role::Ignored;
        }
    }
    let position = |name: &str| {
        (0..names.len()).find(|i| roles[*i] == Role::Time && is_same(&names[*i], name))
    };
    if let (Some(_), Some(clock)) = (position("date").or(position("day")), position("time")) {
        roles[clock] = Role::Clock;
    }
    let is_unique = |role: &Role| ![Role::Ignored, Role::Identifier].contains(role);
    for (second, role) in roles.iter().enumerate().filter(|(_, role)| is_unique(role)) {
        if let Some(first) = roles[..second].iter().position(|other| other == role) {
            let (first, second) = (excerpt(&names[first]), excerpt(&names[second]));
            bail!(
                "\"{first}\" and \"{second}\" mean the same: leave one out, as in \
                 --column \"{second}=ignore\""
            );
        }
    }
    let labels =
        roles.iter().filter(|role| matches!(role, Role::Label(name) if name.contains('.'))).count();
    ensure!(
        labels <= MAX_LABELS,
        "{labels} columns of labels are past the limit of {MAX_LABELS}: see --column"
    );
    Ok(roles)
}

/// Takes the role of label from a column that would swamp the store, and says why.
pub fn drop_if_unfit(column: &mut Column, options: &Options) -> Option<&'static str> {
    let Role::Label(dimension) = &column.role else { return None };
    let (is_tag, distinct) = (dimension.starts_with("tags."), column.values.len());
    if chosen_role(&column.name, options).is_some() || !(is_tag || dimension.starts_with(CONTEXT)) {
        return None;
    }
    let is_long = column.values.iter().any(|(value, _)| value.chars().count() > MAX_VALUE_CHARS);
    let (role, reason) = if is_tag
        && words(&column.name).last().is_some_and(|last| ID_WORDS.contains(&last.as_str()))
    {
        (Role::Identifier, "holds ids")
    } else if is_tag && (is_long || has_word(&column.name, &PROSE_WORDS)) {
        (Role::Ignored, "holds free text or row numbers")
    } else if distinct > MOST_VALUES
        || (is_tag && distinct > FEW_VALUES && distinct * 2 > column.cells.len())
    {
        (Role::Identifier, "has too many different values to group by")
    } else {
        return None;
    };
    column.role = role;
    Some(reason)
}

/// Reads `NAME=ROLE`.
pub fn parse_column(text: &str) -> Result<(String, Role)> {
    let (name, role) = text.rsplit_once('=').context("write NAME=ROLE, as in \"TV set=model\"")?;
    ensure!(
        !words(name).is_empty() && !words(role).is_empty(),
        "write NAME=ROLE, as in \"TV set=model\""
    );
    ensure!(!is_same(role, "latency"), "name that column with --latency-column");
    Ok((name.into(), if is_same(role, "ignore") { Role::Ignored } else { guess_role(role) }))
}

/// Reads `DIM=VALUE`.
pub fn parse_label(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("write DIM=VALUE, as in app=tv-app")?;
    let Role::Label(dimension) = guess_role(name) else { bail!("\"{name}\" cannot be a label") };
    crate::ingest::add_label(&mut Default::default(), dimension.clone(), value.into())?;
    Ok((dimension, value.trim().into()))
}

/// Whether a column with this name may hold the latencies.
pub fn could_be_latency(name: &str, options: &Options) -> bool {
    latency_rank(name, options) > 0
}
