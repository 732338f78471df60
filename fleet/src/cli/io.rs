//! What subcommands share: their output, their environment and their sockets.

use anyhow::{Context, Result};
use std::io::Write;
use std::path::Path;

/// As for a wrong command line.
pub const EXIT_ERROR: u8 = 2;

/// Writes a result to `path`, or to standard output.
pub fn emit(text: &str, path: Option<&Path>) -> Result<()> {
    match path.filter(|path| path.as_os_str() != "-") {
        Some(path) => {
            std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
        }
        None => Ok(std::io::stdout().write_all(text.as_bytes())?),
    }
}

pub fn listen(address: &str) -> Result<std::net::TcpListener> {
    std::net::TcpListener::bind(address).with_context(|| {
        format!("cannot listen on {address} (choose another HOST:PORT with --listen)")
    })
}

/// Who may read from a server on `address`. The token is not a flag, which every user of the
/// machine could see.
pub fn access(address: std::net::SocketAddr) -> crate::serve::Access {
    crate::serve::Access::new(variable("LOOPSCOPE_TOKEN"), address.ip())
}

/// A variable of the environment. One that is empty is not set.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn to_json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}
