//! Shares a query's work between threads.

use crate::store::interface::lock;
use anyhow::Result;
use std::sync::{Mutex, mpsc};

/// Each thread has sums of its own, and they share one connection, so more would gain little.
const MOST_THREADS: usize = 4;

/// Runs `work` on up to one thread for each of so many `tasks`. This thread is one of them.
pub fn on_threads<T: Send>(tasks: usize, work: impl Fn() -> Result<T> + Sync) -> Result<Vec<T>> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(MOST_THREADS).min(tasks);
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(&work)).collect();
        let own = work();
        let joined = others.into_iter().map(|other| other.join());
        let others = joined.map(|end| end.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        std::iter::once(own).chain(others).collect()
    })
}

/// Gives each of `items` to `work`, on several threads.
pub fn for_each_on_threads<T>(
    items: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) -> Result<()> + Sync,
) -> Result<()> {
    let (count, items) = (items.len(), Mutex::new(items));
    on_threads(count, || std::iter::from_fn(|| lock(&items).next()).try_for_each(&work)).map(drop)
}

/// Visits `items` in order, while another thread makes the next. The first error ends both.
pub fn read_ahead<T: Send>(
    items: impl Iterator<Item = Result<T>> + Send,
    mut visit: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(1);
        scope.spawn(move || {
            for item in items {
                let is_last = item.is_err();
                if sender.send(item).is_err() || is_last {
                    break;
                }
            }
        });
        receiver.into_iter().try_for_each(|item| visit(item?))
    })
}
