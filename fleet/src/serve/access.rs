//! Decides who may read. Anyone may post summaries.

use super::replies::Failure;
use crate::render::page::notice;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header, uri::Authority};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use base64::prelude::*;
use std::net::IpAddr;
use subtle::ConstantTimeEq;

/// Who may read.
#[derive(Clone)]
pub enum Access {
    /// Whoever has this token.
    Token(String),
    /// Whoever is on this machine.
    Loopback,
    /// Nobody.
    Closed,
}

impl Access {
    /// What is safe for a server that listens on `address`.
    pub fn new(token: Option<String>, address: IpAddr) -> Self {
        match token {
            Some(token) => Self::Token(token),
            None if address.is_loopback() => Self::Loopback,
            None => Self::Closed,
        }
    }
}

/// A bearer token, or the password that a browser asked its user for.
fn offered_token(headers: &HeaderMap) -> Option<Vec<u8>> {
    let (scheme, credentials) =
        headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        return Some(credentials.trim().into());
    }
    let pair = BASE64_STANDARD
        .decode(credentials.trim())
        .ok()
        .filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    pair.splitn(2, |byte| *byte == b':').nth(1).map(Vec::from)
}

/// A request on loopback can still come from outside: through a proxy, or from a web page whose
/// name was pointed here.
fn is_from_this_machine(headers: &HeaderMap) -> bool {
    let authority =
        headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_local = authority.is_some_and(|authority| {
        let host = authority.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    });
    is_local
        && !["forwarded", "x-forwarded-for", "x-real-ip"]
            .iter()
            .any(|name| headers.contains_key(*name))
}

pub async fn guard(State(access): State<Access>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    let refuse = |status, advice: &str, page: String| match request.uri().path() {
        path if path.starts_with("/v1/") => Failure::new(status, advice).into_response(),
        "/metrics" => (status, format!("{advice}\n")).into_response(),
        _ => (status, Html(page)).into_response(),
    };
    match &access {
        Access::Token(token)
            if offered_token(headers)
                .is_some_and(|offered| offered.ct_eq(token.as_bytes()).into()) => {}
        Access::Loopback if is_from_this_machine(headers) => {}
        Access::Token(_) => {
            let advice = "Reading needs the token: send it as `Authorization: Bearer TOKEN`, or \
                in a browser as the password.";
            let page = notice::needs_token(offered_token(headers).is_some());
            return (
                [(header::WWW_AUTHENTICATE, "Basic realm=\"Loopscope\"")],
                refuse(StatusCode::UNAUTHORIZED, advice, page),
            )
                .into_response();
        }
        _ => {
            let advice = "Reading over the network needs a token: start `loopscope serve` with \
                LOOPSCOPE_TOKEN set.";
            return refuse(StatusCode::FORBIDDEN, advice, notice::closed());
        }
    }
    next.run(request).await
}
