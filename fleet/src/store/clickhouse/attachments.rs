//! Reads one plugin's evidence.

use super::binary::Decode;
use super::client::Client;
use super::labels;
use super::rates::{Rates, group_hash};
use super::sql::{literal, window_rows};
use crate::model::attachment::{Attachment, Attachments};
use crate::model::query::{Dimension, Filter};
use crate::model::record::{is_sampled, session_hash};
use crate::store::sampling::{EvidenceSize, evidence_rates};
use anyhow::Result;
use loopscope_summary::Labels;
use std::collections::HashMap;
use std::sync::Arc;

pub fn read(
    client: &Client,
    filter: &Filter,
    plugin: &str,
    by: &[Dimension],
) -> Result<Attachments> {
    let (plugin, group_hash) = (literal(plugin), group_hash(by));
    let json = format!("plugin_evidence[indexOf(plugin_names, {plugin})]");
    let rows = window_rows(filter, Some(&format!("has(plugin_names, {plugin})")));

    // A session is in every sample up to the greatest power of two that divides its number.
    let number = "bitOr(bitShiftRight(session_hash, 32), 4294967296)";
    let mut sizes = HashMap::<u64, EvidenceSize>::new();
    for (group, power, bytes) in client.select(&format!(
        "SELECT {group_hash} AS group_hash,
            toUInt64({number} - bitAnd({number}, toUInt64({number} - 1))) AS power,
            sum(length({json}) + {})
         {rows} GROUP BY group_hash, power",
        Attachment::OVERHEAD_BYTES
    ))? {
        sizes.entry(group).or_default().add(power, bytes);
    }
    let (groups, sizes): (Vec<_>, Vec<_>) = sizes.into_iter().unzip();
    let all_rates = evidence_rates(&sizes);
    let rates: Rates = groups.iter().copied().zip(all_rates.iter().copied()).collect();

    let mut items = Vec::new();
    if !groups.is_empty() {
        let answer = client.answer(&format!(
            "SELECT {group_hash}, session, seq, has_cohort, cohort, time_ms, duration_ms,
                has_age, age_ms, sample_rate, {json}, {}
             {rows} AND {}",
            labels::columns(),
            rates.condition(&group_hash)
        ))?;
        items = take_items(&answer, &rates)?;
    }
    Ok(Attachments::new(items, &all_rates))
}

fn take_items(mut answer: &[u8], rates: &Rates) -> Result<Vec<Attachment>> {
    let (mut items, mut shared, mut pairs) = (Vec::new(), HashMap::new(), Vec::new());
    while !answer.is_empty() {
        let (group, session, seq, cohort): (_, String, _, _) = Decode::decode(&mut answer)?;
        let (time_ms, duration_ms, age_ms, sample_rate, json) = Decode::decode(&mut answer)?;
        let label_bytes = labels::take(&mut answer, &mut pairs)?;
        let one_in = rates.of(group);
        if is_sampled(session_hash(&session), one_in) {
            let owned = || pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect();
            let labels: &Arc<Labels> =
                shared.entry(label_bytes).or_insert_with(|| Arc::new(owned()));
            let labels = Arc::clone(labels);
            items.push(Attachment {
                session,
                seq,
                cohort,
                time_ms,
                duration_ms,
                age_ms,
                labels,
                sample_rate,
                one_in,
                json,
            });
        }
    }
    Ok(items)
}
