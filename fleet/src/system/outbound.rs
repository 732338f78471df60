//! The HTTP client for other systems. Their URLs can be secrets, so no error here quotes one.

use super::proxy;
use anyhow::{Result, anyhow, ensure};
use std::time::Duration;
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::typestate::AgentScope;

/// `text` as a URL, if it is one with a host and either `http` or `https`.
pub fn parse_url(text: &str) -> Option<Uri> {
    let url =
        text.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
    url.filter(|url| url.host().is_some_and(|host| !host.is_empty()))
}

/// The certificate authorities in a PEM file.
pub fn read_authorities(path: &str) -> Result<RootCerts> {
    let certificate = |item| {
        if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None }
    };
    let certificates: Vec<_> = parse_pem(&std::fs::read(path)?).filter_map(certificate).collect();
    ensure!(!certificates.is_empty(), "it holds no PEM certificate");
    Ok(certificates.into())
}

/// A client for `url` that trusts `authorities`, and gives a whole request `timeout`.
pub fn agent(url: &Uri, timeout: Duration, authorities: RootCerts) -> Result<Agent> {
    Ok(config(url, authorities)?.timeout_global(Some(timeout)).build().into())
}

/// The settings that every client shares. Any status is a reply, and not an error.
pub fn config(url: &Uri, authorities: RootCerts) -> Result<ConfigBuilder<AgentScope>> {
    let proxy = proxy::for_url(url, &|name| std::env::var(name).ok())?;
    // ring builds in seconds, where the default provider takes minutes. It fails only if it is
    // installed already.
    #[allow(deprecated, reason = "it lacks only post-quantum key exchange")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Ok(Agent::config_builder()
        .http_status_as_error(false)
        // A redirect turns a post into a GET, whose success would pass for a delivery.
        .max_redirects(0)
        .tls_config(TlsConfig::builder().root_certs(authorities).build())
        .proxy(proxy))
}

/// Why a request got no reply, in our own words, because the client's can quote the URL.
pub fn describe(error: ureq::Error, timeout: Duration) -> anyhow::Error {
    match error {
        ureq::Error::Timeout(_) => anyhow!("it did not answer within {timeout:?}"),
        ureq::Error::ConnectProxyFailed(_) => anyhow!("the proxy refused to open a tunnel to it"),
        ureq::Error::HostNotFound => anyhow!("its host was not found"),
        ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::InvalidData => {
            anyhow!("TLS failed; it needs a certificate from a trusted authority")
        }
        ureq::Error::Io(error) => anyhow!("it cannot be reached ({})", error.kind()),
        _ => anyhow!("the request failed; check the URL and any proxy"),
    }
}
