//! Sends statements over ClickHouse's HTTP interface.

use super::address::Address;
use super::binary::Decode;
use crate::model::cancel::Cancel;
use crate::model::group::TooManyGroups;
use crate::model::text::printable;
use crate::store::interface::Unavailable;
use crate::system::outbound;
use anyhow::{Context, Result, anyhow};
use base64::prelude::*;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use ureq::Agent;
use ureq::tls::RootCerts;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// For the statements that a device waits for.
const SHORT_TIMEOUT: Duration = Duration::from_secs(20);
const SCAN_TIMEOUT: Duration = Duration::from_secs(3600);
/// Under the 3 s after which an old server closes an idle connection.
const IDLE_AGE: Duration = Duration::from_secs(2);
const MAX_ANSWER_BYTES: u64 = 2_000_000_000;
const CANCEL_CHECK_INTERVAL: Duration = Duration::from_millis(25);
const WRONG_CREDENTIALS: [&str; 4] = ["Code: 192", "Code: 193", "Code: 194", "Code: 516"];

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    origin: String,
    authorization: String,
    password: String,
    /// Sent with every statement.
    parameters: Vec<(&'static str, String)>,
    timeout: Duration,
    cancel: Option<Cancel>,
}

impl Client {
    /// Takes the credentials from the environment, and sends nothing yet.
    pub fn new(address: &Address) -> Result<Self> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let user = variable("CLICKHOUSE_USER").unwrap_or("default".into());
        let password = variable("CLICKHOUSE_PASSWORD").unwrap_or_default();
        let roots = variable("CLICKHOUSE_CA_FILE").map_or(Ok(RootCerts::WebPki), |path| {
            outbound::read_authorities(&path)
                .with_context(|| format!("cannot use CLICKHOUSE_CA_FILE, {path}"))
        })?;
        let config = outbound::config(&address.origin.parse()?, roots)?;
        let config = config.timeout_connect(Some(CONNECT_TIMEOUT)).max_idle_age(IDLE_AGE);
        Ok(Self {
            agent: config.build().into(),
            origin: address.origin.clone(),
            authorization: format!(
                "Basic {}",
                BASE64_STANDARD.encode(format!("{user}:{password}"))
            ),
            password,
            // Otherwise an error that comes after the first rows would come with status 200.
            parameters: vec![("wait_end_of_query", "1".into())],
            timeout: SHORT_TIMEOUT,
            cancel: None,
        })
    }

    /// This client with one more setting.
    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.parameters.push((name, value.to_string()));
        self
    }

    /// This client, with the patience that a scan needs.
    pub fn patient(&self) -> Self {
        Self { timeout: SCAN_TIMEOUT, ..self.clone() }
    }

    /// This client, whose queries are killed on the server once `cancel` is set.
    pub fn with_cancel(self, cancel: Option<Cancel>) -> Self {
        Self { cancel, ..self }
    }

    pub fn check_cancel(&self) -> Result<()> {
        self.cancel.as_ref().map_or(Ok(()), Cancel::check)
    }

    /// `from` is a table and any conditions.
    pub fn count(&self, from: &str) -> Result<u64> {
        Ok(self.select::<u64>(&format!("SELECT count() FROM {from}"))?.iter().sum())
    }

    pub fn execute(&self, sql: &str) -> Result<()> {
        self.post(None, sql.as_bytes()).map(drop)
    }

    /// `into` is a table and its columns.
    pub fn insert(&self, into: &str, rows: &[u8]) -> Result<()> {
        if !rows.is_empty() {
            self.post(Some(&format!("INSERT INTO {into} FORMAT RowBinary")), rows)?;
        }
        Ok(())
    }

    pub fn select<Row: Decode>(&self, sql: &str) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.for_each_row(sql, |bytes| Row::decode(bytes).map(|row| rows.push(row)))?;
        Ok(rows)
    }

    /// `take_row` must take one whole row off the front.
    pub fn for_each_row(
        &self,
        sql: &str,
        mut take_row: impl FnMut(&mut &[u8]) -> Result<()>,
    ) -> Result<()> {
        let answer = self.answer(sql)?;
        let mut bytes = &answer[..];
        while !bytes.is_empty() {
            take_row(&mut bytes)?;
        }
        Ok(())
    }

    /// All rows of a query.
    pub fn answer(&self, sql: &str) -> Result<Vec<u8>> {
        let sql = format!("{sql} FORMAT RowBinary");
        let Some(cancel) = &self.cancel else { return self.post(None, sql.as_bytes()) };
        cancel.check()?;
        // A request cannot be interrupted, so another thread waits for it.
        let id = format!("loopscope-{:032x}", fastrand::u128(..));
        let (client, (sender, answer)) = (self.clone().with("query_id", &id), mpsc::channel());
        std::thread::spawn(move || sender.send(client.post(None, sql.as_bytes())));
        loop {
            match answer.recv_timeout(CANCEL_CHECK_INTERVAL) {
                Err(RecvTimeoutError::Timeout) => cancel.check().inspect_err(|_| self.kill(&id))?,
                answer => return answer?,
            }
        }
    }

    /// If this fails, the query only runs to its end.
    fn kill(&self, query_id: &str) {
        let client = Self { timeout: SHORT_TIMEOUT, ..self.clone() };
        let sql = format!("KILL QUERY WHERE query_id = '{query_id}' ASYNC");
        std::thread::spawn(move || client.execute(&sql));
    }

    fn post(&self, query: Option<&str>, body: &[u8]) -> Result<Vec<u8>> {
        let parameters = self.parameters.iter().map(|(name, value)| (*name, value.as_str()));
        let request = self
            .agent
            .post(format!("{}/", self.origin))
            .header("Authorization", &self.authorization);
        let request = request.query_pairs(parameters.chain(query.map(|query| ("query", query))));
        let request = request.config().timeout_global(Some(self.timeout)).build();
        let mut response = request.send(body).map_err(|error| self.unreachable(&error))?;
        let answer = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec();
        let answer = answer.map_err(|error| self.unreachable(&error))?;
        if response.status() == 200 {
            Ok(answer)
        } else {
            Err(self.refusal(response.status().as_u16(), &answer))
        }
    }

    fn unreachable(&self, error: &ureq::Error) -> anyhow::Error {
        match error {
            ureq::Error::BodyExceedsLimit(_) => anyhow!(TooManyGroups),
            ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::InvalidData => {
                anyhow!(
                    "TLS with {} failed ({error}); CLICKHOUSE_CA_FILE names a private authority",
                    self.origin
                )
            }
            _ => anyhow!(Unavailable(format!(
                "ClickHouse at {} does not answer ({error})",
                self.origin
            ))),
        }
    }

    fn refusal(&self, status: u16, answer: &[u8]) -> anyhow::Error {
        let text = String::from_utf8_lossy(answer);
        if status == 401 || WRONG_CREDENTIALS.iter().any(|code| text.starts_with(code)) {
            return anyhow!(
                "{} refuses the credentials: check CLICKHOUSE_USER and CLICKHOUSE_PASSWORD",
                self.origin
            );
        }
        let mut text = text.replace(&self.authorization, "***");
        if !self.password.is_empty() {
            text = text.replace(&self.password, "***");
        }
        let text: String =
            text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(500).collect();
        let message =
            format!("ClickHouse at {} answered {status}: {}", self.origin, printable(&text));
        if status >= 500 { anyhow!(Unavailable(message)) } else { anyhow!(message) }
    }
}
