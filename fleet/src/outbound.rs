//! The HTTP client for posting to other systems. Their URLs can be secrets, so no error here quotes one.

use anyhow::anyhow;
use std::net::IpAddr;
use std::time::Duration;
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

/// `text` as a URL, if it is one with a host and either `http` or `https`.
pub fn parse_url(text: &str) -> Option<Uri> {
    let url = text.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
    url.filter(|url| url.host().is_some_and(|host| !host.is_empty()))
}

/// A client for `url` that trusts `authorities`. Any status is a reply, and not an error.
pub fn agent(url: &Uri, timeout: Duration, authorities: RootCerts) -> Agent {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    // ring builds in seconds, where the default provider takes minutes. It fails only if it is installed already.
    #[allow(deprecated, reason = "it lacks only post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let config = Agent::config_builder()
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        // A redirect turns a post into a GET, whose success would pass for a delivery.
        .max_redirects(0)
        .tls_config(TlsConfig::builder().root_certs(authorities).build())
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local));
    config.build().into()
}

/// Why a request got no reply, in our own words, because the client's can quote the URL.
pub fn describe(error: ureq::Error, timeout: Duration) -> anyhow::Error {
    match error {
        ureq::Error::Timeout(_) => anyhow!("it did not answer within {timeout:?}"),
        ureq::Error::HostNotFound => anyhow!("its host was not found"),
        ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::InvalidData => {
            anyhow!("TLS failed; it needs a certificate from a trusted authority")
        }
        ureq::Error::Io(error) => anyhow!("it cannot be reached ({})", error.kind()),
        _ => anyhow!("the request failed; check the URL and any proxy"),
    }
}
