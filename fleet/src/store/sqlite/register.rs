//! The register of each app's labels: the tables `labels` and `names`.

use crate::model::label_use::LabelUse;
use crate::store::admission::{Entry, Register};
use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

impl Register for Connection {
    fn last_days(&self, ids: Vec<u64>) -> Result<Vec<(u64, i32)>> {
        let mut select = self.prepare_cached("SELECT day FROM labels WHERE id = ?1")?;
        let mut found = Vec::new();
        for id in ids {
            let day = select.query_row([id.cast_signed()], |row| row.get(0)).optional()?;
            found.extend(day.map(|day| (id, day)));
        }
        Ok(found)
    }

    fn counts(&self, app: &str) -> Result<Vec<(String, u64)>> {
        let mut select =
            self.prepare_cached("SELECT name, count(*) FROM labels WHERE app = ?1 GROUP BY name")?;
        let rows =
            select.query_map([app], |row| Ok((row.get(0)?, row.get::<_, u32>(1)?.into())))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn save(&self, entries: &[Entry]) -> Result<()> {
        const KEEP_LATER: &str =
            "ON CONFLICT DO UPDATE SET day = excluded.day WHERE day < excluded.day";
        for Entry { id, app, name, day } in entries {
            self.prepare_cached(&format!("INSERT INTO labels VALUES (?, ?, ?, ?) {KEEP_LATER}"))?
                .execute((id.cast_signed(), app, name, day))?;
            self.prepare_cached(&format!("INSERT INTO names VALUES (?, ?) {KEEP_LATER}"))?
                .execute((name, day))?;
        }
        Ok(())
    }
}

pub fn label_use(db: &Connection) -> Result<Vec<LabelUse>> {
    let mut select =
        db.prepare("SELECT app, name, count(*) FROM labels GROUP BY app, name ORDER BY app, name")?;
    let rows = select.query_map([], |row| {
        Ok(LabelUse { app: row.get(0)?, name: row.get(1)?, values: row.get::<_, u32>(2)?.into() })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
