//! Works out pages before anyone asks for them: those of the navigation and, on a store so large
//! that they are slow, the ones that readers most often go on to.

use super::pages::PAGES;
use crate::model::query::Parameters;
use crate::model::signal::Signal;
use crate::render::insights::{link, signature_link};
use crate::render::page::distributions::FIRST_CHOICES;
use crate::render::paths::{DISTRIBUTIONS, HANGS, INSIGHTS, RESOURCES};
use crate::serve::cache::Freshness;
use crate::serve::reading::Reading;
use std::time::{Duration, Instant};

const SHORTEST_REST: Duration = Duration::from_secs(300);
/// After a round, it rests this many times as long as that took.
const REST_FACTOR: u32 = 10;
/// Where the navigation's pages take less than this together, no other is worth preparing.
const SLOW_NAVIGATION: Duration = Duration::from_secs(10);
const MOST_INSIGHT_LINKS: usize = 16;

/// Runs until the server ends.
pub async fn keep_ready(reading: Reading) {
    loop {
        let start = Instant::now();
        if let Some(signals) = reading.reader.signals().await.filter(|all| !all.is_empty()) {
            for path in [INSIGHTS, DISTRIBUTIONS, RESOURCES, HANGS] {
                prepare(&reading, path, &signals).await;
            }
            if start.elapsed() > SLOW_NAVIGATION {
                for address in next_addresses(&reading).await {
                    prepare(&reading, &address, &signals).await;
                }
            }
        }
        tokio::time::sleep(SHORTEST_REST.max(start.elapsed() * REST_FACTOR)).await;
    }
}

/// The tabs of the distributions, and the evidence of the first insights.
async fn next_addresses(reading: &Reading) -> Vec<String> {
    let mut addresses = Vec::from(FIRST_CHOICES.map(|name| format!("{DISTRIBUTIONS}?by={name}")));
    if let Ok(result) = reading.insights(&Parameters::default(), Freshness::Last).await {
        let links = result.value.insights.iter().flat_map(|insight| {
            let signature = insight.signatures.first().map(|lead| signature_link(insight, lead));
            let own = link(insight);
            signature.filter(|other| *other != own).into_iter().chain([own])
        });
        addresses.extend(links.take(MOST_INSIGHT_LINKS));
    }
    addresses
}

async fn prepare(reading: &Reading, address: &str, signals: &[Signal]) {
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    if let Some(page) = PAGES.iter().find(|page| page.path == path)
        && let Ok(given) = Parameters::parse(query, page.parameters)
    {
        let _turn = reading.background.acquire().await;
        // The reader has logged any fault of the store.
        let _ = page.document(reading, &given, signals.into(), Freshness::New).await;
    }
}
