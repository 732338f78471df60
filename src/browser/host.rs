//! The [`Host`] of a real page.
//!
//! Timers go through the scheduler in TypeScript, whose guard can catch a trap and which finds the
//! functions that a framework has not patched.

use super::Opaque;
use crate::{Host, Millis, Wake};
use js_sys::Math;
use wasm_bindgen::prelude::*;
use web_sys::Performance;

#[wasm_bindgen]
extern "C" {
    /// `Scheduler` in `pkg-template/src/engine/scheduler.ts`.
    pub type Scheduler;
    #[wasm_bindgen(method)]
    fn timer(this: &Scheduler, wake: u8, delay_ms: f64);
    #[wasm_bindgen(method)]
    fn message(this: &Scheduler, wake: u8);
    #[wasm_bindgen(method)]
    fn microtask(this: &Scheduler, wake: u8) -> bool;
    #[wasm_bindgen(method)]
    fn frames(this: &Scheduler, wake: u8, count: u8, now_ms: f64);
    #[wasm_bindgen(method)]
    fn cancel(this: &Scheduler);
    #[wasm_bindgen(method)]
    fn stalled(this: &Scheduler, start_ms: f64, duration_ms: f64);
    #[wasm_bindgen(method, js_name = wasRunning)]
    fn was_running(this: &Scheduler, start_ms: f64, end_ms: f64) -> bool;
    #[wasm_bindgen(method, js_name = tierJudged)]
    fn tier_judged(this: &Scheduler, rank: u8);

    // The page's own encoder saves a kilobyte. A histogram has at most 8,000 bytes, few enough for
    // `apply`.
    fn btoa(binary: JsValue) -> JsValue;
    #[wasm_bindgen(js_namespace = ["String", "fromCharCode"], js_name = apply)]
    fn from_char_codes(this: JsValue, codes: &[u8]) -> JsValue;
}

pub(super) struct Page {
    pub clock: Performance,
    pub scheduler: Scheduler,
}

impl Host for Page {
    type Text = Opaque;

    fn base64(&self, bytes: &[u8]) -> Opaque {
        Opaque(btoa(from_char_codes(JsValue::NULL, bytes)))
    }

    fn now(&self) -> Millis {
        Millis(self.clock.now())
    }

    fn uniform(&self) -> f64 {
        Math::random()
    }

    fn exponential(&self) -> f64 {
        // An app's tests may replace `Math.random` with a constant 0 or 1. Gaps of 0 would hang the
        // page.
        let uniform = self.uniform();
        if uniform > 0.0 && uniform < 1.0 { -Math::log(uniform) } else { 1.0 }
    }

    fn set_timer(&self, wake: Wake, delay: Millis) {
        self.scheduler.timer(wake.0, delay.0);
    }

    fn post_message(&self, wake: Wake) {
        self.scheduler.message(wake.0);
    }

    fn queue_microtask(&self, wake: Wake) -> bool {
        self.scheduler.microtask(wake.0)
    }

    fn request_frames(&self, wake: Wake, count: u8, now: Millis) {
        self.scheduler.frames(wake.0, count, now.0);
    }

    fn cancel_all(&self) {
        self.scheduler.cancel();
    }

    fn stalled(&self, start: Millis, duration: Millis) {
        self.scheduler.stalled(start.0, duration.0);
    }

    fn was_running(&self, start: Millis, end: Millis) -> bool {
        self.scheduler.was_running(start.0, end.0)
    }

    fn tier_judged(&self, rank: u8) {
        self.scheduler.tier_judged(rank);
    }
}
