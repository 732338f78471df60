//! Undoes what pandas, Polars, Spark and their like do to JSON that passes through them.
//!
//! A column has one type, and every row has every column. So whole numbers come back as `3.0`, and
//! a field that only some summaries have comes back in the others as `null` or `NaN`.

use regex::{Captures, Regex};
use serde_json::{Map, Value};
use std::borrow::Cow;
use std::sync::LazyLock;

/// Up to here, a float holds every whole number.
const EXACT_UP_TO: f64 = 9_007_199_254_740_992.0;

static STRING_OR_NAN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|NaN"#).expect("the pattern is valid"));

/// Python writes a missing value as `NaN`, which is not JSON.
pub fn without_nan(json: &str) -> Cow<'_, str> {
    if !json.contains("NaN") {
        return json.into();
    }
    STRING_OR_NAN.replace_all(json, |found: &Captures| match &found[0] {
        "NaN" => "null".to_owned(),
        string => string.to_owned(),
    })
}

/// Gives a summary the form in which the device sent it.
pub fn restore(summary: &mut Value) {
    restore_value(summary);
    if let Some(unclean) = summary.get_mut("unclean")
        && let Some(number @ (0 | 1)) = unclean.as_u64()
    {
        *unclean = Value::Bool(number == 1);
    }
}

/// A signal that only other slices have is null, or has every field null. One that has lost just
/// its histogram stays, to be refused.
fn drop_absent(signals: &mut Map<String, Value>) {
    let is_all_null = |fields: &Map<_, _>| fields.len() > 1 && fields.values().all(Value::is_null);
    signals.retain(|_, signal| !signal.is_null() && !signal.as_object().is_some_and(is_all_null));
}

fn restore_value(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            for (name, field) in fields {
                match field {
                    Value::Object(signals) if name == "signals" => drop_absent(signals),
                    field => restore_value(field),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(restore_value),
        Value::Number(number) => {
            let is_whole = |float: &f64| float.fract() == 0.0 && float.abs() <= EXACT_UP_TO;
            if let Some(float) = number.as_f64().filter(is_whole) {
                *value = Value::from(float as i64);
            }
        }
        _ => {}
    }
}

/// Whether this is a whole frame, with all the rows' values under each field's name.
pub fn is_by_column(value: &Value) -> bool {
    value["v"].is_object() || value["v"].is_array() || value["columns"].is_array()
}
