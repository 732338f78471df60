//! The flags that choose the data.

use crate::model::query::Selection;

#[derive(Clone, clap::Args)]
pub struct SelectionArgs {
    /// Only data from this time on: 2026-03-01, 2026-03-01T18:00 (UTC), or an age such as 7d
    #[arg(long, value_name = "TIME")]
    since: Option<String>,
    /// Only data before this time
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    /// Only data where DIM=VALUE or DIM!=VALUE, with * as a wildcard; all must hold
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
}

impl From<SelectionArgs> for Selection {
    fn from(SelectionArgs { since, until, conditions }: SelectionArgs) -> Self {
        Self { since, until, conditions }
    }
}
