//! The file by which an export goes on after a restart, and which keeps a second one from running
//! beside it.
//!
//! An interval's points are written here before they are sent, and struck off as they are
//! acknowledged. So a restart skips nothing, and all that it can repeat is the one request that was
//! under way, unchanged.

use super::figures::Point;
use super::plan::Plan;
use super::roster::Roster;
use crate::model::time::moment;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

/// How far an export is.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    v: u32,
    flags: BTreeMap<String, String>,
    /// Where the first interval that has not been read begins.
    pub next_ms: i64,
    /// What is left to send of the interval before it.
    pub pending: Vec<Point>,
    /// By signal.
    pub rosters: BTreeMap<String, Roster>,
}

impl State {
    /// An export that begins at `--since`, or else with the latest interval that has settled.
    pub fn new(plan: &Plan, now_ms: i64) -> Result<Self> {
        ensure!(
            plan.since_ms.is_some() || plan.until_ms.is_none(),
            "--until needs --since, or a --state to go on from"
        );
        let next_ms =
            plan.since_ms.unwrap_or((plan.settled_until(now_ms) - plan.interval_ms).max(0));
        Ok(Self {
            v: VERSION,
            flags: plan.identity(),
            next_ms,
            pending: Vec::new(),
            rosters: BTreeMap::new(),
        })
    }

    /// The totals of all series.
    pub fn totals(&self) -> Vec<Point> {
        self.rosters
            .iter()
            .flat_map(|(signal, roster)| roster.totals(signal, self.next_ms))
            .collect()
    }
}

/// A state's file, which this process alone uses.
pub struct StateFile {
    path: PathBuf,
    /// A file of its own, because the state's is replaced at each write.
    _lock: File,
}

impl StateFile {
    /// Fails if another process has it.
    pub fn lock(path: &Path) -> Result<Self> {
        let unusable = || {
            format!("cannot keep the state in {} (name another file with --state)", path.display())
        };
        let lock = File::create(path.with_added_extension("lock")).with_context(unusable)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!(
                    "another export is using {}; a different export needs its own --state",
                    path.display()
                )
            }
            locked => locked.with_context(unusable)?,
        }
        Ok(Self { path: path.into(), _lock: lock })
    }

    /// The state that an earlier run of `plan` left, if there was one.
    pub fn load(&self, plan: &Plan) -> Result<Option<State>> {
        let name = self.path.display();
        let bytes = match std::fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.with_context(|| format!("cannot read {name}"))?,
        };
        let state = serde_json::from_slice::<State>(&bytes).ok().filter(|state| state.v == VERSION);
        let state = state
            .with_context(|| format!("{name} is not the state of an export by this version"))?;
        for (flag, value) in plan.identity() {
            let earlier = state.flags.get(&flag).map_or("", String::as_str);
            ensure!(
                earlier == value,
                "{name} belongs to an export with {flag} {earlier:?}, not {value:?}. To change \
                 over with no gap, run \
                 once with a new --state and --since {}",
                moment(state.next_ms)
            );
        }
        Ok(Some(state))
    }

    /// Replaces the file durably, and all at once.
    pub fn save(&self, state: &State) -> Result<()> {
        let write = || {
            let draft = self.path.with_added_extension("new");
            let mut file = File::create(&draft)?;
            file.write_all(&serde_json::to_vec(state)?)?;
            file.sync_all()?;
            std::fs::rename(&draft, &self.path)?;
            File::open(std::path::absolute(&self.path)?.with_file_name(""))?.sync_all()
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}
