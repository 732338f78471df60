//! Gives the labels that an earlier version stored today's reading of their user agents.

use super::slices::DAMAGED;
use crate::model::user_agent::{REREAD_LABELS, USER_AGENT, reread};
use anyhow::{Context, Result};
use loopscope_summary::Labels;
use rusqlite::Connection;

/// Stores of this version and later were written with today's reading.
pub const SINCE_VERSION: usize = 3;

/// Part of the migration's transaction.
pub fn reread_user_agents(db: &Connection) -> Result<()> {
    let changes = find_changes(db)?;
    if changes.is_empty() {
        return Ok(());
    }
    // They are built again from the rows.
    db.execute("DELETE FROM blocks", [])?;
    db.execute("CREATE TEMP TABLE merged (id INTEGER PRIMARY KEY, into_id INTEGER NOT NULL)", [])?;
    for (id, labels) in &changes {
        change(db, *id, labels)?;
    }
    Ok(db.execute_batch(
        "UPDATE summaries SET label_set = (SELECT into_id FROM merged WHERE id = label_set)
           WHERE label_set IN (SELECT id FROM merged);
         DELETE FROM label_sets WHERE id IN (SELECT id FROM merged);
         DROP TABLE merged;
         UPDATE prunings SET count = count + 1;",
    )?)
}

fn find_changes(db: &Connection) -> Result<Vec<(i64, Labels)>> {
    let mut select = db.prepare("SELECT id, json FROM label_sets WHERE instr(json, ?1)")?;
    let (mut rows, mut changes) = (select.query([USER_AGENT])?, Vec::new());
    while let Some(row) = rows.next()? {
        let stored: Labels = serde_json::from_str(row.get_ref(1)?.as_str()?).context(DAMAGED)?;
        let mut labels = stored.clone();
        reread(&mut labels);
        if labels != stored {
            changes.push((row.get(0)?, labels));
        }
    }
    Ok(changes)
}

fn change(db: &Connection, id: i64, labels: &Labels) -> Result<()> {
    let json = serde_json::to_string(labels)?;
    let run = |sql: &str, text: &str| db.prepare_cached(sql)?.execute((id, text));
    for name in REREAD_LABELS.into_iter().filter(|name| labels.contains_key(*name)) {
        run(
            "INSERT INTO names SELECT ?2, last_day FROM label_sets WHERE id = ?1
             ON CONFLICT DO UPDATE SET day = max(day, excluded.day)",
            name,
        )?;
    }
    if run("UPDATE OR IGNORE label_sets SET json = ?2 WHERE id = ?1", &json)? == 0 {
        // Another set has these labels already, and takes over this one's summaries.
        run("INSERT INTO merged SELECT ?1, id FROM label_sets WHERE json = ?2", &json)?;
        run(
            "UPDATE label_sets
             SET last_day = max(last_day, (SELECT last_day FROM label_sets WHERE id = ?1))
             WHERE json = ?2",
            &json,
        )?;
    }
    Ok(())
}
