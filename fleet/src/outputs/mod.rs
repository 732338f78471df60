//! Sends answers to other systems.

pub mod export;
pub mod webhook;
