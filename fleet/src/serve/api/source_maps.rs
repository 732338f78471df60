//! The route that stores a source map. No route gives one back.

use super::request::{Parts, Reply, parts, reply};
use crate::ingest::source_map::{MAX_MAP_BYTES, pack, read_text};
use crate::model::query::bad_request;
use crate::model::time::now_ms;
use crate::serve::reading::Reading;
use crate::serve::replies::Failure;
use crate::store::Store;
use anyhow::Context;
use axum::body::{Body, HttpBody};
use axum::extract::State;
use axum::http::StatusCode;
use http_body_util::LengthLimitError;
use std::error::Error;

pub async fn upload(
    State(reading): State<Reading>,
    path: Parts<(String, String, String)>,
    body: Body,
) -> Reply {
    let (app, version, script) = parts(path)?;
    let too_large = || {
        Failure::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the map is past the limit of {MAX_MAP_BYTES} bytes"),
        )
    };
    if body.size_hint().lower() > MAX_MAP_BYTES as u64 {
        return Err(too_large());
    }
    let bytes =
        axum::body::to_bytes(body, MAX_MAP_BYTES).await.map_err(|error| match error.source() {
            Some(cause) if cause.is::<LengthLimitError>() => too_large(),
            _ => Failure::new(StatusCode::BAD_REQUEST, "the map did not arrive whole"),
        })?;
    let store_it = move |store: &dyn Store| {
        let packed =
            read_text(&bytes[..]).and_then(|json| pack([&app, &version, &script], &json, now_ms()));
        let (map, body) = packed.context("cannot use the map").map_err(bad_request)?;
        store.put_source_map(&map, &body)?;
        Ok(serde_json::json!({ "script": map.script, "debugId": map.debug_id }))
    };
    reply(&reading, store_it).await
}
