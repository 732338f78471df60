//! The one comparison of two sides, which serves insights, the gate and hang trends.
//!
//! `like_for_like` sorts rows into strata, `estimate` tests the difference within them, and
//! `figure` says what is compared and how large a change must be. A [`Sample`] joins the three.

mod alike;
mod estimate;
mod figure;
mod like_for_like;
mod sample;
mod sides;
mod time_match;

pub use alike::{Alike, Held};
pub use estimate::Estimate;
pub use figure::{Figure, Shift};
pub use like_for_like::Matched;
pub use sample::{Day, Sample};
pub use time_match::TimeMatch;
