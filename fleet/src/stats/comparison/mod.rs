//! The one comparison of two sides, which serves insights, the gate and hang trends.
//!
//! `figure` says what is compared, `like_for_like` sorts rows into strata, `estimate` tests the
//! difference within them, and `shift` says how large it is. A [`Sample`] joins them.

mod alike;
mod estimate;
mod figure;
mod like_for_like;
mod sample;
mod shift;
mod sides;
mod tallies;
mod time_match;

pub use alike::{Alike, Held};
pub use estimate::Estimate;
pub use figure::Figure;
pub use like_for_like::Matched;
pub use sample::{Day, Sample};
pub use shift::Shift;
pub use time_match::TimeMatch;
