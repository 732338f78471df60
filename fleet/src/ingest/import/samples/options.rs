//! What the user says about a table, where the file does not show it.

use super::moment::{self, ORDERS, Order};
use super::number::{Mark, Unit};
use super::role::Role;

/// How to read raw samples.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The column of latencies.
    pub latency_column: Option<String>,
    /// Their unit, where a cell has none.
    pub unit: Option<Unit>,
    /// What the columns with these names are.
    pub columns: Vec<(String, Role)>,
    /// Labels for the rows that lack them.
    pub labels: Vec<(String, String)>,
    /// The decimal mark.
    pub decimal: Option<Mark>,
    /// How to read 03/04/2026 or 26-03-14.
    pub date_order: Option<Order>,
    /// The offset of times that have none.
    pub utc_offset: Option<i64>,
}

impl Options {
    /// A time that has no column around it to show its order, in epoch milliseconds.
    pub(crate) fn parse_time(&self, text: &str) -> anyhow::Result<i64> {
        let orders = if self.date_order.is_some() { self.date_order.as_slice() } else { &ORDERS };
        moment::parse(text, orders, self.utc_offset.unwrap_or(0))
    }
}
