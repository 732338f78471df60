//! What the API and the dashboard share: the reader, and the last results of slow answers.

use super::arrivals::ArrivalLog;
use super::cache::{Cache, Freshness, Outcome, Timed};
use super::reader::Reader;
use crate::answers::insights::{Insights, Request};
use crate::answers::served_insights;
use crate::model::time::now_ms;
use axum::http::{HeaderMap, HeaderName, header};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use tokio::sync::Semaphore;

#[derive(Clone)]
pub struct Reading {
    pub reader: Reader,
    /// The server's standing budgets.
    pub budgets: Arc<[String]>,
    /// Pages and JSON, by their path and parameters.
    pub documents: Arc<Cache<String>>,
    /// The one turn at the store that work for nobody in particular may take.
    pub background: Arc<Semaphore>,
    /// What the collector last received.
    pub arrivals: Arc<ArrivalLog>,
    insights: Arc<Cache<Insights>>,
    quick: Duration,
}

impl Reading {
    pub fn new(
        reader: Reader,
        arrivals: Arc<ArrivalLog>,
        budgets: Vec<String>,
        quick: Duration,
    ) -> Self {
        let background = Arc::new(Semaphore::new(1));
        Self {
            documents: Cache::new(reader.clone(), quick, background.clone()),
            insights: Cache::new(reader.with_low_priority(), quick, background.clone()),
            budgets: budgets.into(),
            background,
            reader,
            arrivals,
            quick,
        }
    }

    /// For the last results of another kind of answer.
    pub fn new_cache<T: Send + Sync + 'static>(&self) -> Arc<Cache<T>> {
        Cache::new(self.reader.clone(), self.quick, self.background.clone())
    }

    /// One result serves the dashboard and `/v1/insights`.
    pub async fn insights(&self, mut request: Request, freshness: Freshness) -> Outcome<Insights> {
        let budgets = self.budgets.clone();
        // A link to a broken budget names it, though it is checked anyway.
        request.budgets.retain(|budget| !budgets.contains(budget));
        let key = format!("{request:?}");
        self.insights
            .get(key, freshness, move |store| {
                served_insights::find(store, request.clone(), &budgets, now_ms())
            })
            .await
    }
}

/// The `usual` freshness, unless the request refuses a kept result as a browser's hard reload does.
pub fn freshness(headers: &HeaderMap, usual: Freshness) -> Freshness {
    let directives = headers.get(header::CACHE_CONTROL).and_then(|value| value.to_str().ok());
    if directives.is_some_and(|all| all.contains("no-cache")) { Freshness::New } else { usual }
}

/// The headers that give a result's time. With a date alone, a client could guess that it may
/// keep the reply.
pub fn time_headers<T>(result: &Timed<T>) -> [(HeaderName, String); 2] {
    let time = SystemTime::UNIX_EPOCH + Duration::from_millis(result.time_ms.max(0) as u64);
    [
        (header::LAST_MODIFIED, httpdate::fmt_http_date(time)),
        (header::CACHE_CONTROL, "private, no-cache".into()),
    ]
}
