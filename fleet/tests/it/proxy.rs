//! Which requests go through a proxy.

use crate::support::{BINARY, Folder};
use loopscope::system::proxy::for_url;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

/// The proxy's host, or `direct`. Nothing is looked up or sent.
fn route(url: &str, variables: &[(&str, &str)]) -> String {
    let variable = |name: &str| {
        variables.iter().find(|(given, _)| *given == name).map(|(_, value)| value.to_string())
    };
    match for_url(&url.parse().unwrap(), &variable) {
        Ok(proxy) => proxy.map_or("direct".into(), |proxy| proxy.host().into()),
        Err(error) => error.to_string(),
    }
}

#[test]
fn each_scheme_has_its_own_variables() {
    for (variables, for_http, for_https) in [
        (&[("HTTPS_PROXY", "http://a:1")][..], "direct", "a"),
        (&[("http_proxy", "a:1")], "a", "direct"),
        (&[("HTTP_PROXY", "a:1")], "direct", "direct"),
        (&[("https_proxy", "a:1"), ("HTTPS_PROXY", "b:1"), ("ALL_PROXY", "c:1")], "c", "a"),
        (&[("https_proxy", ""), ("all_proxy", "a:1"), ("ALL_PROXY", "b:1")], "a", "a"),
    ] {
        let routes = ["http://db.example", "https://db.example"].map(|url| route(url, variables));
        assert_eq!(routes, [for_http, for_https], "{variables:?}");
    }
}

#[test]
fn no_proxy_covers_subdomains_addresses_and_ranges() {
    for (list, host, is_direct) in [
        ("corp.example", "corp.example", true),
        ("corp.example", "db.eu.corp.example:8123", true),
        ("other, .CORP.example.", "Corp.Example.", true),
        ("other corp.example", "db.corp.example", true),
        ("corp.example", "notcorp.example", false),
        ("db.corp.example", "corp.example", false),
        (",", "corp.example", false),
        ("*", "192.0.2.1", true),
        ("192.0.2.1", "192.0.2.1", true),
        ("2.1", "192.0.2.1", false),
        ("192.0.2.0/25", "192.0.2.127", true),
        ("192.0.2.0/25", "192.0.2.128", false),
        ("2001:db8::/32", "[2001:db8::1]", true),
        ("", "localhost", true),
        ("", "[::1]", true),
    ] {
        for name in ["no_proxy", "NO_PROXY"] {
            let route = route(&format!("http://{host}/"), &[("all_proxy", "a:1"), (name, list)]);
            assert_eq!(route == "direct", is_direct, "{list} {host}");
        }
    }
}

#[test]
fn a_proxy_that_cannot_be_used_is_named_and_not_quoted() {
    for address in ["socks5://me:secret@a:1", "http://me:secret word@a"] {
        let error = route("https://db.example", &[("ALL_PROXY", address)]);
        assert!(error.starts_with("ALL_PROXY is not") && !error.contains("secret"), "{error}");
    }
}

/// A server that refuses everything. Returns its port, and the first line of each request.
fn refusing_server() -> (u16, Receiver<String>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let line = BufReader::new(&stream).lines().next().unwrap().unwrap();
            let _ = sender.send(line);
            let _ = stream.write_all(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n");
        }
    });
    (port, requests)
}

#[test]
fn a_request_to_clickhouse_takes_only_the_proxy_that_is_meant_for_it() {
    let ((store, at_store), (proxy, at_proxy)) = (refusing_server(), refusing_server());
    // This spelling of loopback needs no look-up, and the rules take it for a name.
    let (store, proxy) = (format!("http://127.1:{store}/db"), format!("127.0.0.1:{proxy}"));
    for (variables, is_direct) in [
        (&[("HTTPS_PROXY", &*proxy)][..], true),
        (&[("http_proxy", &proxy)], false),
        (&[("http_proxy", &proxy), ("NO_PROXY", "1")], true),
    ] {
        let folder = Folder::with_sqlite();
        let mut command = folder.command(BINARY);
        command.env_clear().envs(variables.iter().copied()).args(["report", "--store", &store]);
        assert!(!command.output().unwrap().status.success());
        let were_asked = [&at_store, &at_proxy].map(|requests| requests.try_iter().count() > 0);
        assert_eq!(were_asked, [is_direct, !is_direct], "{variables:?}");
    }
}
