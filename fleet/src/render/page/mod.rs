//! HTML pages, for the dashboard and for saving as one file. They load nothing from elsewhere, and
//! work without their script.
//!
//! Labels come from strangers. `maud` escapes them in HTML, and `address` in URLs.

pub mod address;
mod chart;
mod code;
mod dimensions;
pub mod distributions;
mod filters;
pub mod frame;
mod glossary;
pub mod hangs;
pub mod health;
pub mod notice;
pub mod overview;
mod parts;
pub mod problem;
mod rating;
pub mod sessions;
pub mod sides;
pub mod view;
mod wording;

pub use dimensions::FIRST_CHOICES;
