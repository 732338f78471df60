//! The errors that are the asker's fault, and so are shown to them.

use std::fmt::{self, Display, Formatter};

/// A mistake in a request.
#[derive(Debug)]
pub struct BadRequest(pub String);

/// A request for an app, a version or a signature that the store has never seen.
#[derive(Debug)]
pub struct NotFound(pub String);

impl Display for BadRequest {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Display for NotFound {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Marks `error` as a [`BadRequest`].
pub fn bad_request(error: anyhow::Error) -> anyhow::Error {
    anyhow::anyhow!(BadRequest(format!("{error:#}")))
}
