//! What a user agent tells of a device. The rules follow the structure of the string, and hold no
//! list of sets.

mod android;
mod browser;
mod hardware;
mod labels;
mod platform;
mod reading;
mod stored;
mod token;

pub use labels::{USER_AGENT, derive_from_user_agent};
pub use stored::{REREAD_LABELS, reread};
