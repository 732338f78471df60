//! Where records come from: devices' summaries, files, and the synthetic fleet.

mod body;
mod clock;
mod data_frame;
pub mod import;
mod labels;
pub mod limits;
pub mod simulate;
pub mod source_map;
mod summary;

pub use body::read_body;
pub use labels::add_label;
pub use summary::{read_summary, validate};
