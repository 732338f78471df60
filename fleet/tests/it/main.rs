//! The command, as its users run it. One binary, because each takes long to link.

mod collector;
mod durability;
mod limits;
mod modes;
mod report;
mod support;
mod webhook;
