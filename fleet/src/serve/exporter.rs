//! Runs an export as a service: it ends on a signal, and can be scraped meanwhile.

use super::access::{self, Access};
use super::{connections, replies, signals};
use crate::outputs::export::waiting::WallClock;
use anyhow::{Context, Result};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Router, middleware};
use prometheus_client::registry::Registry;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Semaphore;

/// For the request under way to be acknowledged. The state file is right whenever the process ends.
const STOP_TIMEOUT: Duration = Duration::from_secs(25);

/// What to serve at `/metrics`, where, and to whom.
#[allow(missing_docs, reason = "said above")]
pub struct Scrapes {
    pub listener: TcpListener,
    pub access: Access,
    pub registry: Registry,
}

fn routes(access: Access, registry: Registry) -> Router {
    let (registry, turns) = (Arc::new(registry), Arc::new(Semaphore::new(1)));
    // A scrape can be megabytes, so they are made one at a time.
    let metrics = async move || {
        let turn = turns.acquire_owned().await;
        let made =
            tokio::task::spawn_blocking(move || (replies::exposition(&registry), turn).0).await;
        made.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    };
    Router::new()
        .route("/metrics", get(metrics))
        .route_layer(middleware::from_fn_with_state(access, access::guard))
        .route("/healthz", get(async || replies::probe_reply(None)))
}

/// Runs `export` until it ends or a signal comes. With `scrapes`, what it has finished is served
/// until a signal.
pub fn run(
    scrapes: Option<Scrapes>,
    export: impl FnOnce(WallClock) -> Result<()> + Send + 'static,
) -> Result<()> {
    signals::until_done(async |mut signals| {
        let is_served = scrapes.is_some();
        if let Some(Scrapes { listener, access, registry }) = scrapes {
            let (router, never) = (routes(access, registry), std::future::pending::<()>());
            tokio::spawn(async {
                connections::serve(listener, router, &Default::default(), never).await
            });
        }
        let (go_on, told) = std::sync::mpsc::channel();
        let mut work = tokio::task::spawn_blocking(|| export(WallClock(told)));
        tokio::select! {
            ended = &mut work => {
                ended??;
                if is_served {
                    signals.next().await;
                }
                Ok(())
            }
            _ = signals.next() => {
                drop(go_on);
                let stopped = tokio::time::timeout(STOP_TIMEOUT, work);
                tokio::select! {
                    ended = stopped => ended.context("the export did not stop in time")??,
                    _ = signals.next() => anyhow::bail!("the export was cut short"),
                }
            }
        }
    })
}
