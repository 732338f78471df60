//! What the pages share: the store's directory, and the last results of the answers that are put
//! together afresh for each request.

use crate::answers::directory::Directory;
use crate::answers::hangs::digest::Digest;
use crate::answers::overview::Overview;
use crate::answers::problem::{Background, Stacks};
use crate::answers::sessions::newest::Newest;
use crate::serve::cache::{Cache, Freshness};
use crate::serve::reading::Reading;
use crate::serve::replies::Failure;
use crate::serve::settings::Capacity;
use crate::store::Store;
use std::sync::Arc;
use tokio::sync::watch;

/// What a request will take, and how long it waits.
#[derive(Clone, Copy)]
pub struct Patience {
    pub freshness: Freshness,
    /// Whether it waits for the problems of a large store.
    pub will_wait: bool,
}

#[derive(Clone)]
pub struct Dashboard {
    pub(super) reading: Reading,
    pub(super) overviews: Arc<Cache<Overview>>,
    pub(super) backgrounds: Arc<Cache<Background>>,
    pub(super) stacks: Arc<Cache<Stacks>>,
    pub(super) hangs: Arc<Cache<Digest>>,
    pub(super) sessions: Arc<Cache<Newest>>,
    directories: Arc<Cache<Arc<Directory>>>,
    last_directory: watch::Sender<Option<Arc<Directory>>>,
    small_store_sessions: u64,
}

impl Dashboard {
    pub fn new(reading: Reading, capacity: Capacity) -> Self {
        Self {
            overviews: reading.new_cache(),
            backgrounds: reading.new_cache(),
            stacks: reading.new_cache(),
            hangs: reading.new_cache(),
            sessions: reading.new_cache(),
            directories: reading.new_cache(),
            last_directory: watch::Sender::new(None),
            small_store_sessions: capacity.small_store_sessions,
            reading,
        }
    }

    pub(super) fn is_large(&self, directory: &Directory) -> bool {
        directory.sessions() > self.small_store_sessions
    }

    /// Every page needs it, so that of a large store is read again only in the background or on a
    /// hard reload. While the store fails, the last one will do.
    pub(super) async fn directory(&self, freshness: Freshness) -> Result<Arc<Directory>, Failure> {
        let last = self.last_directory.borrow().clone();
        let freshness = match (&last, freshness) {
            (Some(last), Freshness::Last) if self.is_large(last) => return Ok(last.clone()),
            (Some(last), _) if last.labels.is_empty() => Freshness::New,
            _ => freshness,
        };
        let load = |store: &dyn Store| Directory::load(store).map(Arc::new);
        match self.directories.get(String::new(), freshness, load).await {
            Ok(result) => {
                self.last_directory.send_replace(Some(result.value.clone()));
                Ok(result.value.clone())
            }
            Err(failure) => last.filter(|last| !last.labels.is_empty()).ok_or(failure),
        }
    }
}
