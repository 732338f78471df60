//! Sends answers to other systems.

pub mod collector;
pub mod export;
pub mod webhook;
