//! The command, as its users run it. One binary, because each takes long to link.

mod collector;
mod compare;
mod conformance;
mod durability;
mod export;
mod export_delivery;
mod export_series;
mod hangs;
mod health;
mod import;
mod import_samples;
mod insights;
mod leaks;
mod limits;
mod memory;
mod modes;
mod moody_store;
mod operating;
mod otlp_receiver;
mod report;
mod scenario;
mod simulate;
mod study;
mod support;
mod user_agent;
mod webhook;
