//! Keeps records, in SQLite or ClickHouse, and answers queries about them.

mod admission;
mod clickhouse;
mod contexts;
mod copy;
mod expired_maps;
mod interface;
mod open;
mod records;
mod sampling;
mod sqlite;
mod threads;

pub use clickhouse::{DEFAULT_DATABASE, Layout};
pub use copy::{Copied, Source};
pub use interface::{GroupVisitor, IfMissing, Outcome, Store, Unavailable};
pub use open::{is_url, open};
