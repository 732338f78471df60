//! Reads a store's URL. No message quotes it, since it may hold a password by mistake.

use anyhow::{Context, Result, bail, ensure};
use ureq::http::Uri;

/// For a URL that names none.
pub const DEFAULT_DATABASE: &str = "loopscope";
const FORM: &str = "write http://HOST:8123/DATABASE, or https://HOST:8443/DATABASE";
const NO_CREDENTIALS: &str = "the store's URL must not hold credentials, which anyone can see: \
    set CLICKHOUSE_USER and CLICKHOUSE_PASSWORD";

/// Where a ClickHouse store is.
#[derive(Debug, PartialEq)]
pub struct Address {
    /// Scheme, host and port.
    pub origin: String,
    /// Safe in SQL and in a URL as it is.
    pub database: String,
}

impl Address {
    pub fn parse(url: &str) -> Result<Self> {
        ensure!(!url.contains('@'), NO_CREDENTIALS);
        let uri: Uri = url
            .trim()
            .parse()
            .ok()
            .with_context(|| format!("the store is not a valid URL: {FORM}"))?;
        let (scheme, usual_port) =
            match uri.scheme_str().unwrap_or_default().to_lowercase().as_str() {
                "http" => ("http", ""),
                "https" => ("https", ""),
                "clickhouse" => ("http", ":8123"),
                "clickhouses" => ("https", ":8443"),
                _ => bail!("a store is a file's path or a ClickHouse URL: {FORM}"),
            };
        let authority = uri.authority().map_or("", |authority| authority.as_str());
        let port = if uri.port().is_some() { "" } else { usual_port };
        let is_whole = uri.port().is_some() || Some(authority) == uri.host();
        ensure!(is_whole, "the store's URL has no valid host and port: {FORM}");

        let mut database = uri.path().trim_matches('/').to_owned();
        for (name, value) in form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()) {
            match name.to_lowercase().as_str() {
                "database" if database.is_empty() => database = value.into(),
                "user" | "username" | "password" => bail!(NO_CREDENTIALS),
                _ => bail!("the store's URL takes no parameters: {FORM}"),
            }
        }
        if database.is_empty() {
            database = DEFAULT_DATABASE.into();
        }
        check_name("database", &database)?;
        Ok(Self { origin: format!("{scheme}://{authority}{port}"), database })
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}/{}", self.origin, self.database)
    }
}

/// Refuses a name that would need escaping between backquotes.
pub fn check_name(of: &str, name: &str) -> Result<()> {
    let is_plain =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    ensure!(is_plain, "the {of}'s name must be letters, digits, _ and -");
    Ok(())
}
