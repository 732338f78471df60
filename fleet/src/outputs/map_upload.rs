//! Sends source maps to a collector.

use crate::model::text::printable;
use crate::system::outbound;
use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use std::time::Duration;
use ureq::Agent;
use ureq::tls::RootCerts;

const TIMEOUT: Duration = Duration::from_secs(300);
const MOST_REPLY_BYTES: u64 = 2000;

/// A collector that takes maps.
pub struct Collector {
    origin: String,
    token: Option<String>,
    agent: Agent,
}

impl Collector {
    /// `url` is the collector's address, or the one that devices post to.
    pub fn new(url: &str, token: Option<String>) -> Result<Self> {
        let origin = url.trim().trim_end_matches('/').trim_end_matches("/v1/summaries").to_owned();
        let parsed = outbound::parse_url(&origin)
            .context("the collector must be a URL that starts with https:// or http://")?;
        Ok(Self { agent: outbound::agent(&parsed, TIMEOUT, RootCerts::WebPki)?, origin, token })
    }

    /// Stores `json` as the map of a script in a version of an app.
    pub fn upload(&self, names: [&str; 3], json: &str) -> Result<()> {
        let [app, version, script] = names.map(|name| utf8_percent_encode(name, NON_ALPHANUMERIC));
        let url = format!("{}/v1/apps/{app}/versions/{version}/sourceMaps/{script}", self.origin);
        // Otherwise a refusal would come while the body is being sent, and look like a broken link.
        let mut request =
            self.agent.put(url).content_type("application/json").header("Expect", "100-continue");
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let mut response = request
            .send(json)
            .map_err(|error| outbound::describe(error, TIMEOUT))
            .context("the collector did not take it")?;
        let status = response.status();
        if status.is_success() {
            return Ok(());
        } else if status == 401 {
            bail!("the collector answered {status}: set LOOPSCOPE_TOKEN to its token");
        }
        let body = response.body_mut().with_config().limit(MOST_REPLY_BYTES).read_to_vec();
        let reply: serde_json::Value =
            serde_json::from_slice(&body.unwrap_or_default()).unwrap_or_default();
        let why = reply["error"].as_str().map(|why| format!(": {}", printable(why)));
        bail!("the collector answered {status}{}", why.unwrap_or_default())
    }
}
