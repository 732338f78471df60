//! Works out pages before anyone asks for them: the Overview and, on a large store, the pages that
//! readers most often go on to.

use super::pages::{self, PAGES};
use super::problems;
use super::state::{Dashboard, Patience};
use crate::answers::directory::Directory;
use crate::render::page::FIRST_CHOICES;
use crate::render::page::address::Address;
use crate::render::page::problem::Problem;
use crate::render::page::view::View;
use crate::render::paths::{DISTRIBUTIONS, HANGS, OVERVIEW, RESOURCES, SESSIONS, VALUES};
use crate::serve::cache::Freshness;
use std::sync::Arc;
use std::time::{Duration, Instant};

const SHORTEST_REST: Duration = Duration::from_secs(300);
/// After a round, it rests this many times as long as that took.
const REST_FACTOR: u32 = 10;
const MOST_PROBLEMS: usize = 16;

/// Runs until the server ends.
pub async fn keep_ready(dashboard: Dashboard) {
    loop {
        let start = Instant::now();
        // The reader logs any fault of the store, so none is looked at here.
        if dashboard.reading.reader.has_data().await
            && let Ok(directory) = dashboard.directory(Freshness::New).await
        {
            Round { dashboard: &dashboard, directory }.run().await;
        }
        tokio::time::sleep(SHORTEST_REST.max(start.elapsed() * REST_FACTOR)).await;
    }
}

struct Round<'a> {
    dashboard: &'a Dashboard,
    directory: Arc<Directory>,
}

impl Round<'_> {
    /// The quick pages come first, so that they are ready while the problems are still sought.
    async fn run(&self) {
        let (dashboard, first) = (self.dashboard, self.view(Address::at(OVERVIEW)));
        let is_large = dashboard.is_large(&self.directory);
        if is_large {
            let _ = self.in_turn(problems::figures(dashboard, &first, Freshness::New)).await;
            for path in [DISTRIBUTIONS, SESSIONS, HANGS, RESOURCES] {
                self.prepare(Address::at(path)).await;
            }
        }
        let found =
            self.in_turn(dashboard.reading.insights(Default::default(), Freshness::New)).await;
        if !is_large {
            return;
        }
        for symptoms in found
            .iter()
            .flat_map(|found| found.value.problems())
            .take(MOST_PROBLEMS)
            .collect::<Vec<_>>()
        {
            let problem = Problem { symptoms, shown: &symptoms[0] };
            let _ = self.in_turn(problems::evidence(dashboard, problem, Freshness::New)).await;
        }
        for name in FIRST_CHOICES.into_iter().filter(|name| self.directory.labels.contains(*name)) {
            self.prepare(Address::at(DISTRIBUTIONS).with("by", name)).await;
        }
        let models = first.address.to(VALUES).with("of", "model");
        let _ = self.in_turn(pages::values(dashboard, models)).await;
    }

    fn view(&self, address: Address) -> View {
        View::served(address, self.directory.clone())
    }

    async fn in_turn<T>(&self, work: impl Future<Output = T>) -> T {
        let _turn = self.dashboard.reading.background.acquire().await;
        work.await
    }

    async fn prepare(&self, address: Address) {
        if let Some(page) = PAGES.iter().find(|page| page.path == address.path) {
            let patience = Patience { freshness: Freshness::New, will_wait: true };
            let _ = self.in_turn(page.reply(self.dashboard, &self.view(address), patience)).await;
        }
    }
}
