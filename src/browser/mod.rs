//! The WebAssembly module's exports. Each `start()` in TypeScript gets an instance of its own, so there is one probe.

mod host;
mod objects;
mod values;

use crate::{Closing, Config, Millis, Probe, SignalSet, Wake};
use host::{Page, Scheduler};
use lol_alloc::{FreeListAllocator, LockedAllocator};
use std::sync::{Mutex, MutexGuard, PoisonError};
use values::{ContextKey, Opaque};
use wasm_bindgen::prelude::*;
use web_sys::Performance;

/// The smallest allocator that reuses memory. Its list stays short: the probe holds about ten allocations.
#[global_allocator]
static ALLOCATOR: LockedAllocator<FreeListAllocator> =
    LockedAllocator::new(FreeListAllocator::new());

static PROBE: Mutex<Option<Probe<Page, ContextKey>>> = Mutex::new(None);

fn probe() -> MutexGuard<'static, Option<Probe<Page, ContextKey>>> {
    PROBE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts measuring. `context` and `overflow` are labels as JSON text; bit `n` of `signals` is `Signal::ALL[n]`.
#[wasm_bindgen]
#[allow(
    clippy::too_many_arguments,
    reason = "plain values cross the boundary without a deserializer"
)]
pub fn begin(
    clock: Performance,
    scheduler: Scheduler,
    context: JsValue,
    overflow: JsValue,
    sample_interval_ms: f64,
    flush_interval_ms: f64,
    signals: u8,
    opens_session: bool,
) {
    let config = Config {
        sample_interval: Millis(sample_interval_ms),
        flush_interval: Millis(flush_interval_ms),
        signals: SignalSet(signals),
        opens_session,
    };
    *probe() = Some(Probe::start(
        Page { clock, scheduler },
        config,
        ContextKey(context),
        ContextKey(overflow),
    ));
}

/// See [`Probe::wake`].
#[wasm_bindgen]
pub fn wake(wake: u8) -> bool {
    probe().as_mut().is_some_and(|probe| probe.wake(Wake(wake)))
}

/// See [`Probe::press`].
#[wasm_bindgen]
pub fn press(age_ms: f64) {
    if let Some(probe) = probe().as_mut() {
        probe.press(Millis(age_ms));
    }
}

/// See [`Probe::set_context`].
#[wasm_bindgen]
pub fn enter(context: JsValue) {
    if let Some(probe) = probe().as_mut() {
        probe.set_context(ContextKey(context));
    }
}

/// See [`Probe::summarize`]. `closing` counts the variants of [`Closing`] from 0.
#[wasm_bindgen]
pub fn summarize(closing: u8) -> JsValue {
    let closing = match closing {
        0 => Closing::Snapshot,
        1 => Closing::Due,
        2 => Closing::Flush,
        3 => Closing::Stop,
        _ => Closing::Hide,
    };
    let summary = probe().as_mut().map(|probe| probe.summarize::<Opaque>(closing));
    if matches!(closing, Closing::Stop | Closing::Hide) {
        *probe() = None;
    }
    objects::to_js(&summary)
}
