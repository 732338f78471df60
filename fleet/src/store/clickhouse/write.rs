//! Stores a batch, with no lock and no transaction.
//!
//! Labels go first, then slices, then receipts, and only then is anything acknowledged. So a
//! receipt proves that the slices are stored. A crash between two steps, or two collectors at the
//! same moment, can store slices twice: those have one key, and queries read with `FINAL`.

use super::binary::Encode;
use super::client::Client;
use super::rows::{self, Identity};
use super::schema::insert_target;
use super::sql::id_lists;
use crate::model::dimensions::Families;
use crate::model::record::Record;
use crate::store::admission::{Admission, mark_overflows};
use crate::store::interface::Outcome;
use anyhow::Result;
use rustc_hash::FxHashSet;

pub fn insert(
    client: &Client,
    admission: &mut Admission,
    records: &[Record],
) -> Result<Vec<Outcome>> {
    let identities: Vec<_> = records.iter().map(Identity::of).collect();
    let mut stored = with_receipts(client, &identities)?;
    let (mut outcomes, mut unseen) = (Vec::new(), Vec::new());
    for (record, identity) in records.iter().zip(identities) {
        let is_new = stored.insert(identity);
        outcomes.push(if is_new { Outcome::Stored } else { Outcome::Repeat });
        unseen.extend(is_new.then_some(record));
    }
    // Other collectors add labels too.
    admission.forget_counts();
    let (mut slices, mut receipts, mut families) = (Vec::new(), Vec::new(), Families::default());
    let admitted = admission.admit(client, &unseen)?;
    mark_overflows(&mut outcomes, &admitted);
    for record in admitted {
        let identity = Identity::of(&record);
        rows::append(&record, identity, families.of(&record.labels), &mut slices)?;
        (u8::from(record.is_unclean), identity.id, identity.session_hash, record.day())
            .encode(&mut receipts);
    }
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
