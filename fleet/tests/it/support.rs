//! A scratch folder with a store, the command that runs in it, and summaries to feed it.

use base64::prelude::*;
use hdrhistogram::Histogram;
use hdrhistogram::serialization::{Serializer, V2DeflateSerializer};
use loopscope::store::{self, IfMissing, Store};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_loopscope");

/// The values, in microseconds, in the `hdrhistogram` crate: the independent implementation.
pub fn reference(micros: &[u64]) -> Histogram<u64> {
    let mut histogram = Histogram::new_with_bounds(1, 60_000_000, 2).unwrap();
    micros.iter().for_each(|value| histogram.record(*value).unwrap());
    histogram
}

pub fn hdr(histogram: &Histogram<u64>) -> String {
    let mut bytes = Vec::new();
    V2DeflateSerializer::new().serialize(histogram, &mut bytes).unwrap();
    BASE64_STANDARD.encode(bytes)
}

/// A summary of 2026-03-01 whose one slice, on the home screen, has these `lag` values in
/// microseconds.
pub fn summary(session: &str, seq: u32, model: &str, lag_micros: &[u64]) -> Value {
    json!({"v": 1, "session": session, "seq": seq, "start": 1_772_323_200_000u64, "durationMs": 5000,
        "app": {"name": "tv-app", "version": "2.4.0"}, "device": {"model": model},
        "probe": {"version": "0.1.0", "engine": "wasm", "sampleIntervalMs": 1000, "clockStepMs": 0.005},
        "slices": [{"context": {"screen": "home"}, "activeMs": 5000,
            "signals": {"lag": {"hdr": hdr(&reference(lag_micros))}}}]})
}

pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// Set by `npm test -- clickhouse`: each folder's store is then a new database there, made by
/// `loopscope schema` with these arguments if it is a cluster.
const SERVERS: &str = "LOOPSCOPE_TEST_SERVERS";
const SCHEMA_ARGS: &str = "LOOPSCOPE_TEST_SCHEMA";

pub fn agent() -> ureq::Agent {
    ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into()
}

fn servers() -> Vec<String> {
    std::env::var(SERVERS).unwrap_or_default().split_whitespace().map(String::from).collect()
}

fn execute_everywhere(sql: &str) {
    for server in servers() {
        let reply = Reply::of(agent().post(server).send(sql).unwrap());
        assert_eq!(reply.status, 200, "{sql}: {}", reply.body);
    }
}

/// The working folder of the command, with a store of the kind under test.
pub struct Folder {
    directory: tempfile::TempDir,
    database: Option<String>,
}

impl Drop for Folder {
    fn drop(&mut self) {
        if let Some(database) = self.database.as_ref().filter(|_| !std::thread::panicking()) {
            execute_everywhere(&format!("DROP DATABASE IF EXISTS {database}"));
        }
    }
}

impl Folder {
    pub fn new() -> Self {
        let mut folder = Self::with_sqlite();
        if !servers().is_empty() {
            let database =
                format!("test_{}", folder.directory.path().extension().unwrap().display());
            if let Ok(args) = std::env::var(SCHEMA_ARGS) {
                let args: Vec<_> = ["schema", "--database", &database]
                    .into_iter()
                    .chain(args.split(' '))
                    .collect();
                folder.run(&args).split_terminator(";\n").for_each(execute_everywhere);
            }
            folder.database = Some(database);
        }
        folder
    }

    /// Whatever kind is under test.
    pub fn with_sqlite() -> Self {
        Self {
            directory: tempfile::Builder::new().prefix("loopscope.").tempdir().unwrap(),
            database: None,
        }
    }

    /// As `--store` takes it.
    pub fn location(&self) -> String {
        match &self.database {
            Some(database) => format!("{}/{database}", servers()[0]),
            None => self.path("loopscope.db").display().to_string(),
        }
    }

    pub fn store(&self) -> Arc<dyn Store> {
        store::open(&self.location(), IfMissing::Create).unwrap()
    }

    /// A folder whose store has these summaries, sent through a collector.
    pub fn with(summaries: &[Value]) -> Self {
        let folder = Self::new();
        let server = folder.serve(&[]);
        for batch in summaries.chunks(200) {
            let reply = server.post(&json!(batch).to_string());
            assert_eq!(reply.json()["stored"], batch.len(), "{}", reply.body);
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.directory);
        // The developer's own settings could send a test's data to a real webhook or receiver.
        let is_setting = |name: &str| {
            ["LOOPSCOPE_TOKEN", "LOOPSCOPE_WEBHOOK", "LOOPSCOPE_LOG", "OTEL_"]
                .iter()
                .any(|start| name.starts_with(start))
        };
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_setting(&name.to_string_lossy()))
        {
            command.env_remove(name);
        }
        command.env("LOOPSCOPE_LOG_LEVEL", "warn");
        match self.database {
            Some(_) => command.env("LOOPSCOPE_STORE", self.location()),
            None => command.env_remove("LOOPSCOPE_STORE"),
        };
        command
    }

    pub fn output(&self, args: &[&str]) -> Output {
        self.command(BINARY).args(args).output().unwrap()
    }

    /// What the command prints. It must succeed.
    pub fn run(&self, args: &[&str]) -> String {
        let output = self.output(args);
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The command's error message. It must exit with 2.
    pub fn fail(&self, args: &[&str]) -> String {
        let output = self.output(args);
        assert_eq!(output.status.code(), Some(2), "{args:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[args, &["--format", "json"]].concat())).unwrap()
    }

    /// The groups of a report.
    pub fn report(&self, args: &[&str]) -> Vec<Value> {
        self.json(&[&["report"], args].concat())["groups"].as_array().unwrap().clone()
    }

    pub fn serve(&self, args: &[&str]) -> Server {
        Server::start(self.command(BINARY).args(["serve", "--listen", "127.0.0.1:0"]).args(args))
    }
}

/// A running `serve`, killed with SIGKILL when dropped.
pub struct Server {
    pub process: Child,
    pub url: String,
    pub agent: ureq::Agent,
}

pub struct Reply {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub body: String,
}

impl Reply {
    pub fn of(response: ureq::http::Response<ureq::Body>) -> Self {
        let (head, mut body) = response.into_parts();
        Self {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.read_to_string().unwrap_or_default(),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines =
            BufReader::new(process.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let line = lines
            .find(|line| line.starts_with("Collector: "))
            .expect("the collector prints its address");
        let url = line["Collector: ".len()..].replace("/v1/summaries", "");
        Self::at(process, url)
    }

    pub fn at(process: Child, url: String) -> Self {
        Self { process, url, agent: agent() }
    }

    /// Posts as a packaged TV app does.
    pub fn post(&self, body: &str) -> Reply {
        let request = self.agent.post(format!("{}/v1/summaries", self.url));
        Reply::of(
            request
                .header("Origin", "null")
                .content_type("text/plain;charset=UTF-8")
                .send(body)
                .unwrap(),
        )
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> Reply {
        let request = self.agent.get(format!("{}{path}", self.url));
        Reply::of(
            headers
                .iter()
                .fold(request, |request, (name, value)| request.header(*name, *value))
                .call()
                .unwrap(),
        )
    }
}

/// Sends SIGTERM, as a supervisor does.
pub fn terminate(process: &Child) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill {}", process.id())])
            .status()
            .unwrap()
            .success()
    );
}

/// The value of `series` in a scrape.
pub fn sample(scrape: &str, series: &str) -> f64 {
    let value = scrape.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
    value.unwrap_or_else(|| panic!("no {series} in {scrape}")).parse().unwrap()
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
