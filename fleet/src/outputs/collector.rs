//! A client of a running collector: sends it source maps, and asks what has arrived.

use crate::answers::arrival::Arrivals;
use crate::model::text::printable;
use crate::system::outbound;
use anyhow::{Context, Result, bail};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use std::time::Duration;
use ureq::http::Response;
use ureq::tls::RootCerts;
use ureq::{Agent, Body, RequestBuilder};

const TIMEOUT: Duration = Duration::from_secs(300);
const SHORT_TIMEOUT: Duration = Duration::from_secs(20);
const MOST_REPLY_BYTES: u64 = 2000;

/// A collector.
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
        let request =
            self.agent.put(url).content_type("application/json").header("Expect", "100-continue");
        let sent = self.with_token(request).send(json);
        let response = sent.map_err(|error| outbound::describe(error, TIMEOUT));
        succeeded(response.context("the collector did not take it")?).map(drop)
    }

    /// What has arrived after the first `after`, or else lately, where `conditions` hold.
    pub fn arrivals(&self, after: Option<u64>, conditions: &[String]) -> Result<Arrivals> {
        let request = self
            .agent
            .get(format!("{}/v1/arrivals", self.origin))
            .query_pairs(after.map(|after| ("after", after.to_string())))
            .query_pairs(conditions.iter().map(|condition| ("where", condition)));
        let request = self.with_token(request).config().timeout_global(Some(SHORT_TIMEOUT)).build();
        let response = request.call().map_err(|error| outbound::describe(error, SHORT_TIMEOUT));
        let mut response = succeeded(response.context(
            "cannot watch the collector (is `loopscope serve` running? --collector names another)",
        )?)?;
        serde_json::from_reader(std::io::BufReader::new(response.body_mut().as_reader()))
            .context("what answered is not a Loopscope collector")
    }

    fn with_token<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        match &self.token {
            Some(token) => request.header("Authorization", format!("Bearer {token}")),
            None => request,
        }
    }
}

/// `response`, unless it is a refusal.
fn succeeded(mut response: Response<Body>) -> Result<Response<Body>> {
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    } else if status == 401 {
        bail!("the collector answered {status}: set LOOPSCOPE_TOKEN to its token");
    }
    let body = response.body_mut().with_config().limit(MOST_REPLY_BYTES).read_to_vec();
    let reply: serde_json::Value =
        serde_json::from_slice(&body.unwrap_or_default()).unwrap_or_default();
    let why = reply["error"].as_str().map(|why| format!(": {}", printable(why)));
    bail!("the collector answered {status}{}", why.unwrap_or_default())
}
