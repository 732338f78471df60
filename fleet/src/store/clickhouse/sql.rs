//! Writes dimensions and filters as SQL over `slices`. Users' text enters only through [`literal`].

use crate::model::query::{Condition, Dimension, Filter};
use crate::model::record::session_hash;
use crate::model::signal::Signal;
use crate::model::time::HOUR_MS;
use std::collections::BTreeSet;

/// The labels that have a column each, beside `family`. The others share two arrays.
pub const LABEL_COLUMNS: [&str; 12] = [
    "app", "version", "env", "build", "platform", "brand", "model", "chipset", "firmware",
    "browser", "engine", "tier",
];

/// Keeps a statement under the default `max_query_size` of 256 KiB.
const IDS_IN_A_LIST: usize = 10_000;
const MOST_LIST_BYTES: usize = 100_000;
/// How far apart the times of two copies can be, for the earlier still to hide the later from a
/// span of time.
const COPY_DISTANCE_MS: i64 = HOUR_MS;

/// `text` as a string constant, with nothing in it that SQL could take for its own.
pub fn literal(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" .-_".contains(&byte);
    let spell =
        |byte: u8| if is_plain(byte) { char::from(byte).into() } else { format!("\\x{byte:02x}") };
    format!("'{}'", text.bytes().map(spell).collect::<String>())
}

/// `ids`, as the insides of as many `IN` lists as they need.
pub fn id_lists(ids: Vec<u64>) -> Vec<String> {
    ids.chunks(IDS_IN_A_LIST)
        .map(|ids| ids.iter().map(u64::to_string).collect::<Vec<_>>().join(","))
        .collect()
}

/// The dimension's value in a row; empty where it is missing.
pub fn value(dimension: &Dimension) -> String {
    match dimension.0.as_str() {
        "session" => "if(is_sessionless, '', session)".into(),
        "day" => "substring(hour, 1, 10)".into(),
        name @ ("hour" | "age" | "family") => name.into(),
        name if LABEL_COLUMNS.contains(&name) => name.into(),
        name => {
            let map = if dimension.is_context() { "context" } else { "label" };
            format!("{map}_values[indexOf({map}_names, {})]", literal(name))
        }
    }
}

/// The SQL for one signal's samples in a row.
pub struct SignalColumns {
    /// How many there are.
    pub samples: String,
    /// Two arrays of one length.
    pub buckets: String,
    pub weights: String,
}

impl SignalColumns {
    pub fn of(signal: &Signal) -> Self {
        let [samples, buckets, weights] =
            ["samples", "buckets", "weights"].map(|part| match signal.is_timing() {
                true => format!("timing_{part}[indexOf(timing_names, {})]", literal(signal.name())),
                false => format!("{signal}_{part}"),
            });
        Self { samples, buckets, weights }
    }
}

/// As [`Condition::accepts`].
fn holds(condition: &Condition) -> String {
    let value = value(&condition.dimension);
    let matches = match &condition.parts[..] {
        [exact] => format!("{value} = {}", literal(exact)),
        parts => {
            let escape =
                |part: &String| part.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_");
            let pattern = parts.iter().map(escape).collect::<Vec<_>>().join("%");
            // An old server ends a pattern at a NUL, so a noncharacter stands in for that.
            let (nul, stand_in) = ("\0", "\u{ffff}");
            let text = match pattern.contains(nul) {
                true => format!("replaceAll({value}, {}, {})", literal(nul), literal(stand_in)),
                false => value.clone(),
            };
            format!("{value} != '' AND {text} LIKE {}", literal(&pattern.replace(nul, stand_in)))
        }
    };
    format!("{}({matches})", if condition.is_negated { "NOT " } else { "" })
}

/// The `FROM` and `WHERE` of the rows that `filter` accepts, each once. More conditions can follow
/// with `AND`.
///
/// `early` is tested before copies are merged, which spares reading the rest, so it must hold for
/// all copies alike.
pub fn rows(filter: &Filter, early: Option<&str>) -> String {
    let (mut before, mut after) = (Vec::from_iter(early.map(String::from)), vec!["1".to_owned()]);
    if let Some(since) = filter.since_ms {
        before.push(format!("time_ms >= {}", since.saturating_sub(COPY_DISTANCE_MS)));
        // In a form that no index understands, or the parts that hold the earlier copies would be
        // skipped.
        after.push(format!("greatest(time_ms, {since}) = time_ms"));
    }
    before.extend(filter.only_session().map(|id| format!("session_hash = {}", session_hash(id))));
    // The earliest copy stays, so a later one is never missed.
    before.extend(filter.until_ms.map(|until| format!("time_ms < {until}")));
    after.extend(filter.conditions.iter().map(holds));
    let before = if before.is_empty() {
        String::new()
    } else {
        format!("PREWHERE {}", before.join(" AND "))
    };
    format!("FROM slices FINAL {before} WHERE {}", after.join(" AND "))
}

/// The same for all rows of the windows that `filter` accepts, whatever their contexts.
pub fn window_rows(filter: &Filter, early: Option<&str>) -> String {
    let mut filter = filter.clone();
    filter.conditions.retain(|condition| !condition.dimension.is_context());
    rows(&filter, early)
}

/// A condition that spares the server most of the groups without these keys. A list that would make
/// the statement too long is left out.
pub fn among(by: &[Dimension], keys: &BTreeSet<Vec<String>>) -> String {
    let mut condition = "1".to_owned();
    for (at, dimension) in by.iter().enumerate() {
        let values: BTreeSet<_> = keys.iter().map(|key| literal(&key[at])).collect();
        let list = Vec::from_iter(values).join(", ");
        if !list.is_empty() && condition.len() + list.len() < MOST_LIST_BYTES {
            condition += &format!(" AND {} IN ({list})", value(dimension));
        }
    }
    condition
}

/// The columns that tell groups apart.
pub struct Key {
    /// For `SELECT`. Each ends with a comma.
    pub columns: String,
    /// Their names, likewise.
    pub names: String,
    length: usize,
}

impl Key {
    pub fn new(by: &[Dimension]) -> Self {
        Self {
            columns: by
                .iter()
                .enumerate()
                .map(|(index, by)| format!("{} AS key{index}, ", value(by)))
                .collect(),
            names: (0..by.len()).map(|index| format!("key{index}, ")).collect(),
            length: by.len(),
        }
    }

    /// The clause that groups by these alone.
    pub fn group_by(&self) -> String {
        self.names.strip_suffix(", ").map(|names| format!("GROUP BY {names}")).unwrap_or_default()
    }

    /// Takes the key off the front of a row.
    pub fn take(&self, row: &mut &[u8]) -> anyhow::Result<Vec<String>> {
        (0..self.length).map(|_| super::binary::Decode::decode(row)).collect()
    }
}
