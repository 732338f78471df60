//! Reads OpenTelemetry's standard variables. They hold secrets, so an error names a variable and
//! never its value.

use crate::system::outbound;
use anyhow::{Context, Result, bail};
use loopscope_summary::Labels;
use percent_encoding::percent_decode_str;
use std::time::Duration;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Uri};
use ureq::tls::RootCerts;

/// Looks a variable up.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

const PATH: &str = "/v1/metrics";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// Where to send, and how. It has no `Debug`, so that it cannot be logged.
#[allow(missing_docs, reason = "each is the variable of that name")]
pub struct Endpoint {
    pub url: Uri,
    pub headers: HeaderMap,
    pub timeout: Duration,
    pub is_gzip: bool,
    pub authorities: RootCerts,
}

/// The name and value of the variable for metrics, or else of the one for all signals.
fn setting(variables: Variables, suffix: &str) -> Option<(String, String)> {
    let names = ["METRICS_", ""].map(|signal| format!("OTEL_EXPORTER_OTLP_{signal}{suffix}"));
    names.into_iter().find_map(|name| variables(&name).map(|value| (name, value)))
}

/// Reads `key=value,key=value`, with values percent-encoded.
fn pairs(name: &str, text: &str) -> Result<Vec<(String, String)>> {
    let pair = |item: &str| {
        let (key, value) = item.split_once('=').filter(|(key, _)| !key.trim().is_empty())?;
        Some((key.trim().into(), percent_decode_str(value.trim()).decode_utf8().ok()?.into()))
    };
    let pairs: Option<_> =
        text.split(',').filter(|item| !item.trim().is_empty()).map(pair).collect();
    pairs.with_context(|| {
        format!("{name} must be KEY=VALUE,KEY=VALUE, with a comma in a value written as %2C")
    })
}

/// The attributes of the resource. None names this process or machine, so series outlast both.
pub fn resource(variables: Variables) -> Result<Labels> {
    const NAME: &str = "OTEL_RESOURCE_ATTRIBUTES";
    let mut attributes = Labels::from([("service.name".into(), "loopscope".into())]);
    attributes.extend(pairs(NAME, &variables(NAME).unwrap_or_default())?);
    attributes.extend(variables("OTEL_SERVICE_NAME").map(|name| ("service.name".into(), name)));
    Ok(attributes)
}

fn url_of(name: &str, text: &str) -> Result<Uri> {
    let wrong = || format!("{name} must be a URL that starts with https:// or http://");
    let url = outbound::parse_url(text.trim()).with_context(wrong)?;
    let is_base =
        name == "OTEL_EXPORTER_OTLP_ENDPOINT" || name == "--endpoint" && url.path() == "/";
    if !is_base {
        return Ok(url);
    }
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    let path = format!("{}{PATH}{query}", url.path().trim_end_matches('/'));
    ureq::http::uri::Builder::from(url).path_and_query(path).build().ok().with_context(wrong)
}

fn headers_of(name: &str, text: &str) -> Result<HeaderMap> {
    let header = |(key, value): (String, String)| {
        let header = HeaderName::try_from(key).ok().zip(HeaderValue::try_from(value).ok());
        let header = header.filter(|(_, value)| value.to_str().is_ok());
        header.with_context(|| format!("{name} has a character that an HTTP header cannot have"))
    };
    pairs(name, text)?.into_iter().map(header).collect()
}

impl Endpoint {
    /// The endpoint that `flag` or else the variables name, if any does.
    pub fn find(flag: Option<&str>, variables: Variables) -> Result<Option<Self>> {
        let get = |suffix| setting(variables, suffix);
        let Some((name, url)) =
            flag.map(|url| ("--endpoint".into(), url.into())).or_else(|| get("ENDPOINT"))
        else {
            return Ok(None);
        };
        if let Some((name, _)) = get("PROTOCOL").filter(|(_, protocol)| protocol != "http/protobuf")
        {
            bail!("{name} must be http/protobuf, the only protocol that `export` speaks");
        }
        if let Some((name, _)) = get("CLIENT_CERTIFICATE") {
            bail!(
                "{name} is set, but `export` cannot present a certificate: send through a \
                 collector that can"
            );
        }
        let is_gzip = match get("COMPRESSION") {
            Some((_, kind)) if kind.eq_ignore_ascii_case("gzip") => true,
            Some((name, kind)) if !kind.eq_ignore_ascii_case("none") => {
                bail!("{name} must be gzip or none")
            }
            _ => false,
        };
        let timeout = get("TIMEOUT").map(|(name, text)| {
            let ms = text.parse().ok().filter(|ms| (1..=600_000).contains(ms));
            ms.map(Duration::from_millis)
                .with_context(|| format!("{name} must be milliseconds, from 1 to 600000"))
        });
        let authorities = get("CERTIFICATE").map(|(name, path)| {
            outbound::read_authorities(&path)
                .with_context(|| format!("cannot use the file that {name} names"))
        });
        Ok(Some(Self {
            url: url_of(&name, &url)?,
            headers: get("HEADERS")
                .map(|(name, text)| headers_of(&name, &text))
                .transpose()?
                .unwrap_or_default(),
            timeout: timeout.transpose()?.unwrap_or(DEFAULT_TIMEOUT),
            is_gzip,
            authorities: authorities.transpose()?.unwrap_or(RootCerts::WebPki),
        }))
    }

    /// Whether it is Datadog's intake, which takes only deltas.
    pub fn is_datadog(&self) -> bool {
        self.headers.contains_key("dd-api-key")
    }

    /// The part of the URL that may be shown.
    pub fn host(&self) -> String {
        let port = self.url.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}{port}", self.url.host().unwrap_or_default())
    }

    /// `text`, which the receiver wrote, without whatever it quotes of the headers or the URL.
    pub fn redact(&self, text: &str) -> String {
        let login =
            self.url.authority().and_then(|authority| Some(authority.as_str().rsplit_once('@')?.0));
        let of_url =
            [login, self.url.query(), self.url.path().strip_suffix(PATH).or(Some(self.url.path()))];
        let values = self
            .headers
            .values()
            .filter_map(|value| value.to_str().ok())
            .chain(of_url.into_iter().flatten());
        let mut secrets: Vec<_> =
            values.flat_map(|value| value.split([' ', ':', '&', '=', '/'])).collect();
        // Shorter words, such as `v1`, are no secrets, and would riddle the message.
        secrets.retain(|secret| secret.len() >= 4);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets
            .into_iter()
            .fold(text.into(), |text: String, secret| text.replace(secret, "[hidden]"))
    }
}
