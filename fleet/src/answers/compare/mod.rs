//! The release gate: is the candidate worse than the base, like for like?

mod answer;
mod gate;
mod request;

pub use answer::*;
pub use request::Request;
