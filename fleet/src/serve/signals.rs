//! The signals that tell a long-running command to end.

use anyhow::{Context, Result};
#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{CtrlC, CtrlClose, ctrl_c, ctrl_close};

/// The same number on Linux and macOS.
#[cfg(unix)]
const SIGXFSZ: i32 = 25;

/// Who asked.
#[derive(PartialEq, Eq)]
pub enum Ending {
    /// SIGINT: a person at a terminal.
    Interrupt,
    /// SIGTERM: a supervisor.
    Terminate,
}

#[cfg(unix)]
pub struct Signals {
    interrupt: Signal,
    terminate: Signal,
}

/// Windows has no SIGTERM. The nearest thing is that the console closes.
#[cfg(windows)]
pub struct Signals {
    interrupt: CtrlC,
    terminate: CtrlClose,
}

impl Signals {
    /// From now on, none of them kills the process.
    #[cfg(unix)]
    pub fn catch() -> Result<Self> {
        // With a handler, a limit on file size fails the write, as a full disk does. The handler
        // outlives its stream.
        drop(signal(SignalKind::from_raw(SIGXFSZ))?);
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
        })
    }

    #[cfg(windows)]
    pub fn catch() -> Result<Self> {
        Ok(Self { interrupt: ctrl_c()?, terminate: ctrl_close()? })
    }

    pub async fn next(&mut self) -> Ending {
        tokio::select! {
            _ = self.interrupt.recv() => Ending::Interrupt,
            _ = self.terminate.recv() => Ending::Terminate,
        }
    }
}

/// Runs `work` on the server's threads. It does not then wait for a query that hangs.
pub fn until_done<T>(work: impl AsyncFnOnce(Signals) -> Result<T>) -> Result<T> {
    let runtime = tokio::runtime::Runtime::new().context("cannot start the server's threads")?;
    let result = runtime.block_on(async { work(Signals::catch()?).await });
    runtime.shutdown_background();
    result
}
