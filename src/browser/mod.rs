//! The WebAssembly module's exports. Each `start()` in TypeScript gets an instance of its own, so there is one probe.

mod host;

use crate::{Closing, Config, Millis, Probe, Series, SignalSet, Wake};
use host::{Page, Scheduler};
use lol_alloc::{FreeListAllocator, LockedAllocator};
use serde::Serialize;
use std::sync::{Mutex, MutexGuard, PoisonError};
use wasm_bindgen::prelude::*;
use web_sys::Performance;

/// The smallest allocator that reuses memory. Its list stays short: the probe holds about ten allocations.
#[global_allocator]
static ALLOCATOR: LockedAllocator<FreeListAllocator> =
    LockedAllocator::new(FreeListAllocator::new());

/// A JavaScript string that passes through unread, so that no text is copied into WebAssembly. A
/// context is its labels as JSON with sorted keys, which makes equal contexts compare equal.
#[derive(Clone, PartialEq, Serialize)]
#[serde(transparent)]
struct Opaque(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

static PROBE: Mutex<Option<Probe<Page, Opaque>>> = Mutex::new(None);

fn probe() -> MutexGuard<'static, Option<Probe<Page, Opaque>>> {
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
    *probe() =
        Some(Probe::start(Page { clock, scheduler }, config, Opaque(context), Opaque(overflow)));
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

/// See [`Probe::record`].
#[wasm_bindgen]
pub fn record(timing: u8, duration_ms: f64, context: JsValue) -> bool {
    let context = Opaque(context);
    probe()
        .as_mut()
        .is_some_and(|probe| probe.record(Series(timing), Millis(duration_ms), &context))
}

/// See [`Probe::set_context`].
#[wasm_bindgen]
pub fn enter(context: JsValue) {
    if let Some(probe) = probe().as_mut() {
        probe.set_context(Opaque(context));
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
    let summary = probe().as_mut().map(|probe| probe.summarize(closing));
    if matches!(closing, Closing::Stop | Closing::Hide) {
        *probe() = None;
    }
    serde_wasm_bindgen::to_value(&summary).unwrap_or_default()
}
