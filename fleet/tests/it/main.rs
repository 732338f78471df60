//! The command, as its users run it. One binary, because each takes long to link.

mod support;
