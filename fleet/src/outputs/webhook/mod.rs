//! Posts each new problem to a webhook once. The URL is a secret: no error and no row of the store
//! holds it.

mod message;

use crate::answers::insights::{Insight, Insights};
use crate::store::Store;
use crate::system::outbound;
use anyhow::{Context, Result, bail};
use std::time::Duration;
use ureq::http::{Response, Uri};
use ureq::tls::RootCerts;
use ureq::{Agent, Body};

/// Slack takes one message a second.
const PAUSE: Duration = Duration::from_secs(1);
const TIMEOUT: Duration = Duration::from_secs(20);
const MOST_ATTEMPTS: usize = 3;
/// A longer wait is left to the next run.
const LONGEST_WAIT_SECONDS: u64 = 60;

/// Where insights are posted.
pub struct Webhook {
    url: Uri,
    agent: Agent,
}

impl Webhook {
    /// Checks `url`, and sends nothing yet.
    pub fn new(url: &str) -> Result<Self> {
        let url = outbound::parse_url(url)
            .context("the webhook must be a URL that starts with https:// or http://")?;
        Ok(Self { agent: outbound::agent(&url, TIMEOUT, RootCerts::WebPki)?, url })
    }

    /// Posts the problems of `answer` that this webhook has not had, in order, and returns how
    /// many. Stops at a failure.
    pub fn post_new(&self, answer: &Insights, dashboard: &str, store: &dyn Store) -> Result<usize> {
        let key = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(self.url.to_string().as_bytes()));
        let posted = store.posted(&key)?;
        // A problem can gain a symptom that renames it, and older stores know only insights' ids.
        let is_posted = |symptom: &Insight| {
            let mut ids = [&symptom.problem, &symptom.id].into_iter().chain(&symptom.other_ids);
            ids.any(|id| posted.contains(id))
        };
        let new: Vec<_> = answer.problems().filter(|all| !all.iter().any(is_posted)).collect();
        for (done, symptoms) in new.iter().enumerate() {
            if done > 0 {
                std::thread::sleep(PAUSE);
            }
            self.post(&message::of(symptoms, dashboard).to_string()).with_context(|| {
                let all = new.len();
                format!(
                    "the webhook took {done} of {all} new problems; the next run tries the rest"
                )
            })?;
            let problem = &symptoms[0].problem;
            for id in [problem].into_iter().chain(symptoms.iter().map(|symptom| &symptom.id)) {
                let noted = store.mark_posted(&key, id);
                noted.context("cannot note a post in the store, so it will be repeated")?;
            }
            tracing::debug!(problem, "posted a problem to the webhook");
        }
        Ok(new.len())
    }

    fn post(&self, body: &str) -> Result<()> {
        for attempt in 1..=MOST_ATTEMPTS {
            let response = self.agent.post(&self.url).content_type("application/json").send(body);
            let response = response.map_err(|error| outbound::describe(error, TIMEOUT))?;
            let status = response.status();
            if status.is_success() {
                return Ok(());
            } else if status != 429 {
                bail!("it answered {status}{}", self.reason(response));
            }
            let asked = response
                .headers()
                .get("retry-after")
                .and_then(|value| value.to_str().ok()?.parse().ok());
            match asked.unwrap_or(PAUSE.as_secs()) {
                seconds if seconds > LONGEST_WAIT_SECONDS => {
                    bail!("it answered {status}, and asks for {seconds} s of rest")
                }
                seconds if attempt < MOST_ATTEMPTS => {
                    tracing::warn!(seconds, "the webhook asks for a rest");
                    std::thread::sleep(Duration::from_secs(seconds));
                }
                _ => {}
            }
        }
        bail!("it answered 429 Too Many Requests {MOST_ATTEMPTS} times")
    }

    /// Slack's one-word reason, such as `no_service`. Any other body may quote the URL.
    fn reason(&self, mut response: Response<Body>) -> String {
        let body = response.body_mut().with_config().limit(64).read_to_string().unwrap_or_default();
        let is_word = body.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        if is_word && !self.url.to_string().contains(&body) {
            format!(" ({body})")
        } else {
            String::new()
        }
    }
}
