//! JavaScript values that pass through the probe unread, so that no text is copied into WebAssembly.

use serde::Serialize;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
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
