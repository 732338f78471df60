//! Sends answers to other systems.

pub mod export;
pub mod map_upload;
pub mod webhook;
