//! Runs long work so that it gives way to everything else on the machine.

use anyhow::Result;

/// Runs `work` on threads of its own. On Linux those have a low priority, as has any thread that
/// they start. Elsewhere only a whole process can have one.
pub fn at_low_priority<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let threads = rayon::ThreadPoolBuilder::new().start_handler(|_| lower_this_thread());
    Ok(threads.build()?.install(work))
}

fn lower_this_thread() {
    // Such a thread gets a seventh of a core that an ordinary one wants too, so it still ends.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(8);
}
