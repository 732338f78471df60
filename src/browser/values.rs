//! JavaScript values that pass through the probe unread, so that no text is copied into WebAssembly.

use crate::Header;
use loopscope_summary::ProbeInfo;
use serde::Serialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// `Header` in `pkg-template/src/engine/types.ts`.
    pub type JsHeader;
    #[wasm_bindgen(method, indexing_getter)]
    fn value(this: &JsHeader, index: u8) -> JsValue;
    #[wasm_bindgen(method, indexing_getter)]
    fn number(this: &JsHeader, index: u8) -> f64;

    #[wasm_bindgen(js_namespace = JSON)]
    fn parse(text: &JsValue) -> JsValue;
}

/// A context's labels as JSON text with sorted keys, which makes equal contexts compare equal.
#[derive(Clone, PartialEq)]
pub(super) struct ContextKey(pub JsValue);

#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Opaque(#[serde(with = "serde_wasm_bindgen::preserve")] pub JsValue);

impl From<ContextKey> for Opaque {
    fn from(key: ContextKey) -> Self {
        Self(parse(&key.0))
    }
}

impl JsHeader {
    pub(super) fn read(&self) -> Header<Opaque, Opaque> {
        let opaque = |index| Opaque(self.value(index));
        Header {
            session: opaque(0),
            seq: self.number(1) as u32,
            epoch_ms: self.number(2),
            app: opaque(3),
            tags: opaque(4),
            device: opaque(5),
            probe: ProbeInfo {
                version: opaque(6),
                engine: opaque(7),
                sample_interval_ms: self.number(8),
                sample_rate: self.number(9),
                clock_step_ms: self.number(10),
            },
        }
    }
}
