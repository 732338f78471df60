//! The flag that names the store.

use crate::store::{self, IfMissing, Store};
use anyhow::Result;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct StoreArg {
    /// A file, or a ClickHouse URL such as http://HOST:8123/DATABASE. Default: LOOPSCOPE_STORE, or
    /// else loopscope.db
    #[arg(long, value_name = "PATH")]
    store: Option<String>,
}

impl StoreArg {
    /// The variable is not left to clap, for which it would conflict with options as the flag does.
    pub fn location(&self) -> String {
        let variable =
            || std::env::var("LOOPSCOPE_STORE").ok().filter(|location| !location.is_empty());
        self.store.clone().or_else(variable).unwrap_or("loopscope.db".into())
    }

    pub fn open(&self, if_missing: IfMissing) -> Result<Arc<dyn Store>> {
        store::open(&self.location(), if_missing)
    }
}
