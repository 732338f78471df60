//! Keeps records, in SQLite or ClickHouse, and answers queries about them.

mod clickhouse;
mod copy;
mod interface;
mod limits;
mod open;
mod sqlite;

pub use crate::model::attachment::{Attachment, Attachments, MAX_ATTACHMENT_BYTES};
pub use crate::model::group::{
    Group, LagTimes, MAX_GROUPS, SessionGroup, SessionScalar, TooManyGroups,
};
pub use clickhouse::{DEFAULT_DATABASE, Layout};
pub use copy::{Copied, Source};
pub use interface::{IfMissing, Outcome, Store, Unavailable};
pub use limits::{MAX_DIMENSION_VALUES, MAX_DIMENSIONS, MAX_USER_AGENTS};
pub use open::{is_url, open};
