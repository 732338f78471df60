//! Gives the rows that an earlier release stored today's reading of their user agents.
//!
//! Only the columns of those labels are rewritten, and only if a reading has changed. A view marks
//! a store where that is done, so work that was cut off is taken up at the next contact.

use super::client::Client;
use super::sql::{literal, value};
use crate::model::dimensions::{GIVEN_FAMILY, family};
use crate::model::query::Dimension;
use crate::model::user_agent::{REREAD_LABELS, USER_AGENT, reread};
use anyhow::{Result, ensure};
use loopscope_summary::Labels;
use std::time::{Duration, Instant};

/// The view's name.
pub const MARKER: &str = "user_agents_reread";
/// Keeps a statement under the default `max_query_size` of 256 KiB.
const STATEMENT_BYTES: usize = 100_000;
const PATIENCE: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The rows whose labels have this hash, and for each of [`REREAD_LABELS`] any new value, as SQL.
type Change = (u64, [Option<String>; REREAD_LABELS.len()]);

pub fn create_marker(database: &str) -> String {
    format!("CREATE VIEW IF NOT EXISTS `{database}`.{MARKER} AS SELECT 1 AS done")
}

/// `alter` starts a change to the rows of `slices`.
pub fn reread_user_agents(
    client: &Client,
    database: &str,
    alter: impl Fn(&str) -> Result<()>,
) -> Result<()> {
    let changes = find_changes(client)?;
    let mut rest = &changes[..];
    while !rest.is_empty() {
        let mut bytes = 0;
        let fits = |(_, values): &&Change| {
            bytes += 22 + values.iter().flatten().map(|value| value.len() + 24).sum::<usize>();
            bytes <= STATEMENT_BYTES
        };
        let (some, others) = rest.split_at(rest.iter().take_while(fits).count().max(1));
        alter(&update(some))?;
        rest = others;
    }
    client.execute(&create_marker(database))?;
    if changes.is_empty() { Ok(()) } else { wait(client, database) }
}

/// The labels on which a reading depends. The first are [`REREAD_LABELS`].
fn inputs() -> impl Iterator<Item = &'static str> {
    REREAD_LABELS.into_iter().chain([USER_AGENT, GIVEN_FAMILY])
}

fn column(name: &str) -> String {
    format!("toString({})", value(&Dimension(name.into())))
}

/// `family` follows from the others, and a row of the first release has no such column.
fn hash() -> String {
    let columns: Vec<_> = inputs().filter(|name| *name != "family").map(column).collect();
    format!("cityHash64({})", columns.join(", "))
}

fn find_changes(client: &Client) -> Result<Vec<Change>> {
    let columns: Vec<_> = inputs().map(|name| format!("any({})", column(name))).collect();
    let sql = format!(
        "SELECT {} AS hash, [{}] FROM slices WHERE has(label_names, '{USER_AGENT}') GROUP BY hash",
        hash(),
        columns.join(", ")
    );
    let change = |(hash, values): (u64, Vec<String>)| {
        let pairs = inputs().map(String::from).zip(values.iter().cloned());
        let mut labels: Labels = pairs.filter(|(_, value)| !value.is_empty()).collect();
        labels.remove("family");
        reread(&mut labels);
        labels.insert("family".into(), family(&labels));
        let new_values = std::array::from_fn(|index| {
            let new = labels.get(REREAD_LABELS[index]).map_or("", String::as_str);
            (new != values[index]).then(|| literal(new))
        });
        new_values.iter().any(Option::is_some).then_some((hash, new_values))
    };
    Ok(client.patient().select(&sql)?.into_iter().filter_map(change).collect())
}

fn update(changes: &[Change]) -> String {
    let assignment = |(index, name): (usize, &str)| {
        let changed = changes
            .iter()
            .filter_map(|(hash, values)| Some((hash.to_string(), values[index].as_deref()?)));
        let (hashes, values): (Vec<_>, Vec<_>) = changed.unzip();
        (!hashes.is_empty()).then(|| {
            let (hashes, values) = (hashes.join(","), values.join(","));
            format!("{name} = transform({}, [{hashes}], [{values}], {})", hash(), column(name))
        })
    };
    let assignments: Vec<_> =
        REREAD_LABELS.into_iter().enumerate().filter_map(assignment).collect();
    let hashes: Vec<_> = changes.iter().map(|(hash, _)| hash.to_string()).collect();
    format!("UPDATE {} WHERE {} IN ({})", assignments.join(", "), hash(), hashes.join(","))
}

/// ClickHouse rewrites in the background, and the command that came first should see the result.
fn wait(client: &Client, database: &str) -> Result<()> {
    let start = Instant::now();
    let unfinished = format!("system.mutations WHERE database = '{database}' AND is_done = 0");
    while client.count(&unfinished)? > 0 {
        ensure!(start.elapsed() < PATIENCE, "the server is still rewriting them");
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}
