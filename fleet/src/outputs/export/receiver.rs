//! Makes one attempt to post to an OTLP/HTTP receiver, and says what its reply means.

use super::environment::Endpoint;
use super::output::{Output, Reply};
use crate::system::outbound;
use anyhow::{Result, anyhow, bail};
use flate2::{Compression, write::GzEncoder};
use opentelemetry_proto::tonic::collector::metrics::v1::{
    ExportMetricsServiceRequest, ExportMetricsServiceResponse,
};
use opentelemetry_proto::tonic::metrics::v1::ResourceMetrics;
use prost::Message;
use std::io::{Read, Write};
use std::time::{Duration, UNIX_EPOCH};
use ureq::http::{HeaderMap, header};

const PROTOBUF: &str = "application/x-protobuf";
const MAX_REPLY_BYTES: u64 = 64 * 1024;
const MAX_QUOTED_CHARS: usize = 300;

/// The part of `google.rpc.Status` that explains a failure.
#[derive(Message)]
struct Status {
    #[prost(string, tag = "2")]
    message: String,
}

/// An OTLP/HTTP receiver.
pub struct Receiver {
    endpoint: Endpoint,
    agent: ureq::Agent,
}

fn text_of(headers: &HeaderMap, name: header::HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default().trim()
}

/// `Retry-After`, which is seconds or a date. A date counts from the reply's own, since the clocks
/// can differ.
fn asked_rest(headers: &HeaderMap, now_ms: i64) -> Option<Duration> {
    let date = |name| httpdate::parse_http_date(text_of(headers, name)).ok();
    let now = date(header::DATE).unwrap_or(UNIX_EPOCH + Duration::from_millis(now_ms as u64));
    let seconds = text_of(headers, header::RETRY_AFTER).parse().ok().map(Duration::from_secs);
    seconds.or_else(|| date(header::RETRY_AFTER)?.duration_since(now).ok())
}

/// How many points a successful reply rejects, and what it says. Some receivers answer protobuf
/// with JSON.
fn partial_success(body: &[u8]) -> (u64, String) {
    if let Ok(json) = serde_json::from_slice::<serde_json::Value>(body) {
        let (count, message) = (
            &json["partialSuccess"]["rejectedDataPoints"],
            &json["partialSuccess"]["errorMessage"],
        );
        let count = count.as_u64().or_else(|| count.as_str()?.parse().ok());
        return (count.unwrap_or(0), message.as_str().unwrap_or_default().into());
    }
    let partial = ExportMetricsServiceResponse::decode(body)
        .unwrap_or_default()
        .partial_success
        .unwrap_or_default();
    (partial.rejected_data_points.try_into().unwrap_or(0), partial.error_message)
}

impl Receiver {
    /// Sends nothing yet.
    pub fn new(endpoint: Endpoint) -> Result<Self> {
        let agent = outbound::agent(&endpoint.url, endpoint.timeout, endpoint.authorities.clone())?;
        Ok(Self { agent, endpoint })
    }

    fn quote(&self, text: &str) -> String {
        self.endpoint.redact(text.trim()).chars().take(MAX_QUOTED_CHARS).collect()
    }
}

impl Output for Receiver {
    fn may_ignore_old_points(&self) -> bool {
        true
    }

    fn send(&mut self, message: ResourceMetrics, now_ms: i64) -> Result<Reply> {
        let mut body =
            ExportMetricsServiceRequest { resource_metrics: vec![message] }.encode_to_vec();
        let mut request = self.agent.post(&self.endpoint.url).content_type(PROTOBUF);
        request =
            request.header(header::USER_AGENT, concat!("loopscope/", env!("CARGO_PKG_VERSION")));
        if self.endpoint.is_gzip {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(&body)?;
            (body, request) = (encoder.finish()?, request.header(header::CONTENT_ENCODING, "gzip"));
        }
        if let Some(headers) = request.headers_mut() {
            headers.extend(self.endpoint.headers.clone());
        }
        let (head, reply) = match request.send(&body) {
            Ok(response) => response.into_parts(),
            Err(error) => {
                return Ok(Reply::Later(outbound::describe(error, self.endpoint.timeout), None));
            }
        };
        let (status, kind, mut body) =
            (head.status, text_of(&head.headers, header::CONTENT_TYPE), Vec::new());
        // The status stands, also if the body breaks off.
        let _ = reply.into_reader().take(MAX_REPLY_BYTES).read_to_end(&mut body);
        Ok(match status.as_u16() {
            200..300 if kind.starts_with("text/html") => {
                bail!("it answered with a web page: check the URL")
            }
            200..300 => {
                let (rejected, message) = partial_success(&body);
                Reply::Taken { rejected, message: self.quote(&message) }
            }
            429 | 502 | 503 | 504 => {
                Reply::Later(anyhow!("it answered {status}"), asked_rest(&head.headers, now_ms))
            }
            413 => Reply::TooLarge,
            // Every later request would fare the same, so going on would throw all data away.
            401 | 403 | 407 => {
                bail!("it answered {status}: check the key in OTEL_EXPORTER_OTLP_HEADERS")
            }
            300..=399 | 404 | 405 | 415 => {
                bail!("it answered {status}: check that the URL takes OTLP metrics")
            }
            _ => {
                let explained = Status::decode(&*body).ok().filter(|_| kind.starts_with(PROTOBUF));
                let message = explained
                    .map_or_else(|| String::from_utf8_lossy(&body).into(), |status| status.message);
                Reply::Refused(format!("it answered {status}: {}", self.quote(&message)))
            }
        })
    }
}
