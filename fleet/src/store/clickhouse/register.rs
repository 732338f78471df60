//! The register of each app's labels: the table `labels`. Collectors that add values at the same
//! moment can each pass a limit by one batch.

use super::binary::Encode;
use super::client::Client;
use super::connection::Connection;
use super::schema::{NO_APP, insert_target};
use super::sql::{id_lists, literal};
use crate::model::label_use::LabelUse;
use crate::store::admission::{Entry, Register};
use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

impl Register for Client {
    fn last_days(&self, ids: Vec<u64>) -> Result<Vec<(u64, i32)>> {
        let mut found = Vec::new();
        for ids in id_lists(ids) {
            let sql = format!("SELECT id, max(day) FROM labels WHERE id IN ({ids}) GROUP BY id");
            found.extend(self.select::<(u64, i32)>(&sql)?);
        }
        Ok(found)
    }

    fn counts(&self, app: &str) -> Result<Vec<(String, u64)>> {
        let app = literal(app);
        self.select(&format!(
            "SELECT name, uniqExact(id) FROM labels WHERE app = {app} GROUP BY name"
        ))
    }

    fn save(&self, entries: &[Entry]) -> Result<()> {
        let mut rows = Vec::new();
        for Entry { id, app, name, day } in entries {
            (*id, name.as_str(), *day, app.as_str()).encode(&mut rows);
        }
        self.insert(&insert_target("labels"), &rows)
    }
}

pub fn label_use(client: &Client) -> Result<Vec<LabelUse>> {
    let rows = client.select(&format!(
        "SELECT app, name, uniqExact(id) FROM labels WHERE app != {} GROUP BY app, name",
        literal(NO_APP)
    ))?;
    let mut all: Vec<_> =
        rows.into_iter().map(|(app, name, values)| LabelUse { app, name, values }).collect();
    all.sort();
    Ok(all)
}

pub fn clear(connection: &Connection, app: &str, names: &[String]) -> Result<()> {
    let names = names.iter().map(|name| literal(name)).collect::<Vec<_>>().join(", ");
    if names.is_empty() {
        return Ok(());
    }
    let condition = format!("app = {} AND name IN ({names})", literal(app));
    // Summaries still have these names, so each stays in the register as no app's.
    let last_days: Vec<(String, i32)> = connection
        .client
        .select(&format!("SELECT name, max(day) FROM labels WHERE {condition} GROUP BY name"))?;
    let kept = |(name, day): (String, i32)| Entry {
        id: xxh3_64(name.as_bytes()),
        app: NO_APP.into(),
        name,
        day,
    };
    connection.client.save(&last_days.into_iter().map(kept).collect::<Vec<_>>())?;
    connection.delete("labels", &condition)
}
