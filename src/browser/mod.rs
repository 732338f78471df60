//! The WebAssembly module's exports. Each `start()` in TypeScript gets an instance of its own, so
//! there is one probe.

mod host;

use crate::{Closing, Config, Millis, Probe, Series, SignalSet, Wake};
use host::{Page, Scheduler};
use lol_alloc::{FreeListAllocator, LockedAllocator};
use serde::Serialize;
use std::sync::{Mutex, PoisonError};
use wasm_bindgen::prelude::*;
use web_sys::Performance;

/// The smallest allocator that reuses memory. Its list stays short: the probe holds about ten
/// allocations.
#[global_allocator]
static ALLOCATOR: LockedAllocator<FreeListAllocator> =
    LockedAllocator::new(FreeListAllocator::new());

/// A JavaScript string that passes through unread, so that no text is copied into WebAssembly. A
/// context is its labels as JSON with sorted keys, which makes equal contexts compare equal.
#[derive(Clone, PartialEq, Serialize)]
#[serde(transparent)]
struct Opaque(#[serde(with = "serde_wasm_bindgen::preserve")] JsValue);

static PROBE: Mutex<Option<Probe<Page, Opaque>>> = Mutex::new(None);

/// Before [`begin`] this does nothing.
fn with_probe<T: Default>(work: impl FnOnce(&mut Probe<Page, Opaque>) -> T) -> T {
    PROBE.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(work).unwrap_or_default()
}

/// See [`Probe::new`]. Bit `n` of `signals` is `Signal::ALL[n]`.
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
    now_ms: f64,
) {
    let config = Config {
        sample_interval: Millis(sample_interval_ms),
        flush_interval: Millis(flush_interval_ms),
        signals: SignalSet(signals),
        opens_session,
    };
    let page = Page { clock, scheduler };
    *PROBE.lock().unwrap_or_else(PoisonError::into_inner) =
        Some(Probe::new(page, config, Opaque(context), Opaque(overflow), Millis(now_ms)));
}

/// See [`Probe::replay_boot_timer`].
#[wasm_bindgen(js_name = replayBootTimer)]
pub fn replay_boot_timer(next_due_ms: f64, now_ms: f64) {
    with_probe(|probe| probe.replay_boot_timer(Millis(next_due_ms), Millis(now_ms)));
}

/// See [`Probe::start_signals`].
#[wasm_bindgen(js_name = startSignals)]
pub fn start_signals(now_ms: f64) {
    with_probe(|probe| probe.start_signals(Millis(now_ms)));
}

/// See [`Probe::wake`].
#[wasm_bindgen]
pub fn wake(wake: u8, now_ms: f64) -> bool {
    with_probe(|probe| probe.wake(Wake(wake), Millis(now_ms)))
}

/// See [`Probe::spare_timers`].
#[wasm_bindgen(js_name = spareTimers)]
pub fn spare_timers() -> usize {
    with_probe(|probe| probe.spare_timers())
}

/// See [`Probe::press`].
#[wasm_bindgen]
pub fn press(age_ms: f64, is_trusted: bool, now_ms: f64) {
    with_probe(|probe| probe.press(Millis(age_ms), is_trusted, Millis(now_ms)));
}

/// See [`Probe::record`].
#[wasm_bindgen]
pub fn record(timing: u8, duration_ms: f64, context: JsValue) -> bool {
    with_probe(|probe| probe.record(Series(timing), Millis(duration_ms), &Opaque(context)))
}

/// See [`Probe::set_context`].
#[wasm_bindgen]
pub fn enter(context: JsValue, now_ms: f64) {
    with_probe(|probe| probe.set_context(Opaque(context), Millis(now_ms)));
}

/// See [`Probe::summarize`]. `closing` counts the variants of [`Closing`] from 0.
#[wasm_bindgen]
pub fn summarize(closing: u8, now_ms: f64) -> JsValue {
    let closing = match closing {
        0 => Closing::Snapshot,
        1 => Closing::Due,
        2 => Closing::Flush,
        3 => Closing::Stop,
        4 => Closing::Hide,
        _ => Closing::Pause,
    };
    with_probe(|probe| {
        let window = probe.summarize(closing, Millis(now_ms));
        serde_wasm_bindgen::to_value(&window).unwrap_or_default()
    })
}
