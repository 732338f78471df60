//! Chooses the proxy for a request from the environment, by curl's rules.

use anyhow::{Context, Result};
use ipnet::IpNet;
use std::net::IpAddr;
use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

/// `HTTP_PROXY` is left out, as in curl: a web server sets it from a request's `Proxy` header.
const FOR_HTTP: [&str; 3] = ["http_proxy", "all_proxy", "ALL_PROXY"];
const FOR_HTTPS: [&str; 4] = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];
const EXEMPTIONS: [&str; 2] = ["no_proxy", "NO_PROXY"];

/// The proxy for `url`, if it has one. `variable` reads the environment.
///
/// A proxy that cannot be used is an error, since going around it may be just what is forbidden.
pub fn for_url(url: &Uri, variable: &dyn Fn(&str) -> Option<String>) -> Result<Option<Proxy>> {
    let first_set = |names: &[&'static str]| {
        let value = |name| variable(name).filter(|value| !value.trim().is_empty());
        names.iter().find_map(|name| Some((*name, value(name)?)))
    };
    let host = plain_host(url.host().unwrap_or_default());
    if is_loopback(&host) || first_set(&EXEMPTIONS).is_some_and(|(_, list)| is_exempt(&host, &list))
    {
        return Ok(None);
    }
    let names: &[_] = if url.scheme_str() == Some("https") { &FOR_HTTPS } else { &FOR_HTTP };
    let Some((name, address)) = first_set(names) else { return Ok(None) };
    let is_http =
        |proxy: &Proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https);
    // The address can hold a password, so the message does not quote it.
    let proxy = Proxy::new(address.trim()).ok().filter(is_http).with_context(|| {
        format!("{name} is not an HTTP proxy's address, such as http://proxy.example:3128")
    })?;
    Ok(Some(proxy))
}

fn plain_host(host: &str) -> String {
    host.trim_matches(['[', ']', '.']).to_ascii_lowercase()
}

/// curl would send even this to the proxy, whose loopback is not ours.
fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// A name in `list` covers its subdomains. An address is matched whole, or by a range.
fn is_exempt(host: &str, list: &str) -> bool {
    let covers = |entry: String| match host.parse::<IpAddr>() {
        Ok(address) => {
            entry.parse() == Ok(address)
                || entry.parse::<IpNet>().is_ok_and(|range| range.contains(&address))
        }
        Err(_) => host.strip_suffix(&entry).is_some_and(|sub| sub.is_empty() || sub.ends_with('.')),
    };
    let entries = list.split([',', ' ', '\t']).map(plain_host);
    list.trim() == "*" || entries.filter(|entry| !entry.is_empty()).any(covers)
}
