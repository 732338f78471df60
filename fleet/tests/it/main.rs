//! The command, as its users run it. One binary, because each takes long to link.

mod collector;
mod durability;
mod import;
mod import_samples;
mod leaks;
mod limits;
mod memory;
mod modes;
mod report;
mod support;
mod user_agent;
