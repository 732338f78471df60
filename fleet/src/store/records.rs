//! Gives the records that a store reads back one form, however it keeps them.

use crate::model::dimensions::Families;
use crate::model::record::{Record, evidence_by_plugin};

/// As [`super::Store::records_of`] describes.
pub fn in_common_form(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by(|a, b| (&a.session, a.seq).cmp(&(&b.session, b.seq)));
    records.dedup_by(|a, b| (&a.session, a.seq) == (&b.session, b.seq));
    let mut families = Families::default();
    for record in &mut records {
        families.add_to(&mut record.labels);
        let plugins = record.evidence.as_deref().and_then(evidence_by_plugin);
        let plugins = plugins.filter(|plugins| !plugins.is_empty());
        record.evidence = plugins.and_then(|plugins| serde_json::to_string(&plugins).ok());
        for slice in &mut record.slices {
            slice.signals.sort_by_key(|(signal, _)| *signal);
        }
    }
    records
}
