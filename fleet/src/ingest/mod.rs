//! Where records come from: devices' summaries, files, and the synthetic fleet.

mod body;
mod clock;
pub mod import;
mod labels;
pub mod limits;
pub mod simulate;
pub mod source_map;
mod summary;
mod user_agent;

pub use body::read_body;
pub use labels::{add_label, derive_from_user_agent};
pub use summary::{read_summary, validate};
