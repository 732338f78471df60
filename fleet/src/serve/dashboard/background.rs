//! Works out the pages of the navigation before anyone asks for them.

use super::pages::PAGES;
use crate::model::query::Parameters;
use crate::render::paths::SIDES;
use crate::serve::cache::Freshness;
use crate::serve::reading::Reading;
use std::time::{Duration, Instant};

const SHORTEST_REST: Duration = Duration::from_secs(300);
/// After a round, it rests this many times as long as that took.
const REST_FACTOR: u32 = 10;

/// Runs until the server ends.
pub async fn keep_ready(reading: Reading) {
    loop {
        let start = Instant::now();
        if let Some(signals) = reading.reader.signals().await.filter(|all| !all.is_empty()) {
            for page in PAGES.iter().filter(|page| page.path != SIDES) {
                let _turn = reading.background.acquire().await;
                // The reader has logged any failure.
                let _ = page
                    .document(&reading, &Parameters::default(), signals.clone(), Freshness::New)
                    .await;
            }
        }
        tokio::time::sleep(SHORTEST_REST.max(start.elapsed() * REST_FACTOR)).await;
    }
}
