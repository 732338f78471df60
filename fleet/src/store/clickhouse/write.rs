//! Stores a batch, with no lock and no transaction.
//!
//! Labels go first, then slices, then receipts, and only then is anything acknowledged. So a receipt proves that the
//! slices are stored. A crash between two steps, or two collectors at the same moment, can store slices twice: those
//! have one key, and queries read the table with `FINAL`.

use super::binary::Encode;
use super::client::Client;
use super::labels::{Admission, KnownLabels};
use super::rows::{self, Identity};
use super::schema::insert_target;
use super::sql::id_lists;
use crate::model::record::Record;
use crate::store::interface::Outcome;
use anyhow::Result;
use rustc_hash::FxHashSet;

pub fn insert(
    client: &Client,
    known_labels: &mut KnownLabels,
    records: &[Record],
) -> Result<Vec<Outcome>> {
    let identities: Vec<_> = records.iter().map(Identity::of).collect();
    let mut stored = with_receipts(client, &identities)?;
    let unseen = records.iter().zip(&identities).filter(|(_, identity)| !stored.contains(identity));
    let mut admission = Admission::begin(client, known_labels, unseen.map(|(record, _)| record))?;
    let (mut outcomes, mut slices, mut receipts) = (Vec::new(), Vec::new(), Vec::new());
    for (record, identity) in records.iter().zip(identities) {
        outcomes.push(if stored.contains(&identity) {
            Outcome::Repeat
        } else if let Some(limit) = admission.admit(record) {
            Outcome::Refused(limit)
        } else {
            stored.insert(identity);
            rows::append(record, identity, &mut slices)?;
            (u8::from(record.is_unclean), identity.id, identity.session_hash, record.day())
                .encode(&mut receipts);
            Outcome::Stored
        });
    }
    admission.commit(client)?;
    client.insert(&insert_target("slices"), &slices)?;
    client.insert(&insert_target("receipts"), &receipts)?;
    Ok(outcomes)
}

fn with_receipts(client: &Client, identities: &[Identity]) -> Result<FxHashSet<Identity>> {
    let mut found = FxHashSet::default();
    for ids in id_lists(identities.iter().map(|identity| identity.id).collect()) {
        // Naming both values of the key's first column lets the index find the second.
        let sql = format!(
            "SELECT id, session_hash FROM receipts WHERE is_unclean IN (0, 1) AND id IN ({ids})"
        );
        found.extend(
            client
                .select(&sql)?
                .into_iter()
                .map(|(id, session_hash)| Identity { id, session_hash }),
        );
    }
    Ok(found)
}
