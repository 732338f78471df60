//! Reads one plugin's evidence.

use super::binary::Decode;
use super::client::Client;
use super::schema::LABEL_COLUMNS;
use super::sql::{literal, rows};
use crate::model::attachment::{Attachment, Attachments, MAX_ATTACHMENT_BYTES};
use crate::model::query::Filter;
use anyhow::Result;
use loopscope_summary::Labels;
use std::collections::HashMap;
use std::sync::Arc;

pub fn read(client: &Client, filter: &Filter, plugin: &str) -> Result<Attachments> {
    let mut filter = filter.clone();
    filter.conditions.retain(|condition| !condition.dimension.is_context());
    let plugin = literal(plugin);
    let json = format!("plugin_evidence[indexOf(plugin_names, {plugin})]");
    let sample = |one_in: u64| {
        rows(
            &filter,
            Some(&format!(
                "has(plugin_names, {plugin}) AND bitShiftRight(session_hash, 32) % {one_in} = 0"
            )),
        )
    };

    // A session is in every sample up to the greatest power of two that divides its number.
    let number = "bitOr(bitShiftRight(session_hash, 32), 4294967296)";
    let sizes: Vec<(u64, u64)> = client.select(&format!(
        "SELECT toUInt64({number} - bitAnd({number}, toUInt64({number} - 1))) AS power, sum(length({json}) + {})
         {} GROUP BY power",
        Attachment::OVERHEAD_BYTES,
        sample(1)
    ))?;
    let bytes_at = |one_in| {
        sizes.iter().filter(|(power, _)| *power >= one_in).map(|(_, bytes)| bytes).sum::<u64>()
    };
    let mut powers = (0..32).map(|exponent| 1 << exponent);
    let one_in =
        powers.find(|one_in| bytes_at(*one_in) <= MAX_ATTACHMENT_BYTES as u64).unwrap_or(1 << 32);

    let mut items = Vec::new();
    if !sizes.is_empty() {
        let sql = format!(
            "SELECT session, seq, time_ms, duration_ms, sample_rate, {json}, label_names, label_values, [{}] {}",
            LABEL_COLUMNS.join(", "),
            sample(one_in)
        );
        let mut shared = HashMap::new();
        client.for_each_row(&sql, |row| {
            let ((session, seq, time_ms), (duration_ms, sample_rate, json)) = Decode::decode(row)?;
            let labels =
                Arc::clone(shared.entry(Decode::decode(row)?).or_insert_with_key(join_labels));
            items.push(Attachment {
                session,
                seq,
                time_ms,
                duration_ms,
                labels,
                sample_rate,
                json,
                ..Attachment::default()
            });
            Ok(())
        })?;
    }
    items.sort_by(|a, b| (&a.session, a.seq).cmp(&(&b.session, b.seq)));
    Ok(Attachments { items, one_in })
}

fn join_labels((names, values, own): &(Vec<String>, Vec<String>, Vec<String>)) -> Arc<Labels> {
    let all =
        names.iter().map(String::as_str).zip(values).chain(LABEL_COLUMNS.into_iter().zip(own));
    Arc::new(
        all.filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| (name.into(), value.clone()))
            .collect(),
    )
}
