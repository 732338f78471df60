//! Puts summaries together from their slices, which exports hold in any order, in any file and more
//! than once.
//!
//! A store keeps the first copy of a summary for good. One that lacks slices is therefore held
//! back: storing it would shut out the rest, and storing slices under other identities would double
//! those that also arrive whole.

use super::output::Output;
use super::progress::Place;
use super::vendor::Part;
use crate::model::text::excerpt;
use anyhow::Result;
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque, btree_map::Entry};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Whole summaries wait a while, because exports run newest first and it is the earliest receipt
/// that fixes the time.
const WAITING_BYTES: usize = 16 * 1024 * 1024;

type Key = (String, i64);

struct Gathered {
    place: Place,
    slice_count: usize,
    /// The earliest copy of each slice, and how many more there were.
    parts: BTreeMap<usize, (Part, u64)>,
}

#[derive(Default)]
pub struct Assembler {
    gathered: HashMap<Key, Gathered>,
    /// The whole ones, oldest first, with their sizes.
    waiting: VecDeque<(Key, usize)>,
    waiting_bytes: usize,
    /// Tells a stray repeat of one slice from a summary that lacks the others.
    sent: HashSet<u64>,
}

impl Assembler {
    /// Takes what came of reading one event.
    pub fn take(
        &mut self,
        event: Result<Option<Part>>,
        place: Place,
        output: &mut Output,
    ) -> Result<()> {
        match event {
            Ok(Some(part)) => {
                output.taken += 1;
                self.add(part, place, output);
            }
            Ok(None) => output.skip(),
            Err(error) => output.refuse(place, error),
        }
        while self.waiting_bytes > WAITING_BYTES {
            self.send_oldest(output)?;
        }
        Ok(())
    }

    fn add(&mut self, part: Part, place: Place, output: &Output) {
        let (key, slice_count) = ((part.record.session.clone(), part.record.seq), part.slice_count);
        let gathered = self.gathered.entry(key.clone()).or_insert(Gathered {
            place,
            slice_count,
            parts: [].into(),
        });
        if gathered.slice_count != slice_count {
            let other = gathered.slice_count;
            return output.refuse(
                place,
                format!("sliceCount is {slice_count}, but {other} in the summary's others"),
            );
        }
        match gathered.parts.entry(part.index) {
            Entry::Occupied(mut entry) => {
                let (kept, repeats) = entry.get_mut();
                *repeats += 1;
                if part.received_ms.unwrap_or(i64::MAX) < kept.received_ms.unwrap_or(i64::MAX) {
                    *kept = part;
                }
            }
            Entry::Vacant(entry) => {
                entry.insert((part, 0));
                if gathered.parts.len() == slice_count {
                    let bytes =
                        gathered.parts.values().map(|(part, _)| part.record.rough_bytes()).sum();
                    self.waiting.push_back((key, bytes));
                    self.waiting_bytes += bytes;
                }
            }
        }
    }

    fn send_oldest(&mut self, output: &mut Output) -> Result<()> {
        let Some((key, bytes)) = self.waiting.pop_front() else { return Ok(()) };
        self.waiting_bytes -= bytes;
        self.sent.insert(hash(&key));
        self.gathered.remove(&key).map_or(Ok(()), |gathered| gathered.send(output))
    }

    /// Call after the last file.
    pub fn finish(mut self, keep_incomplete: bool, output: &mut Output) -> Result<()> {
        while !self.waiting.is_empty() {
            self.send_oldest(output)?;
        }
        let mut incomplete: Vec<_> = self.gathered.into_iter().collect();
        incomplete.sort_by_key(|(_, gathered)| gathered.place);
        for (key, gathered) in incomplete {
            if self.sent.contains(&hash(&key)) {
                output.progress.count(|counts| counts.repeats += 1);
            } else if keep_incomplete {
                gathered.send(output)?;
            } else {
                let (session, seq, found, all) =
                    (excerpt(&key.0), key.1, gathered.parts.len(), gathered.slice_count);
                let cause = format!(
                    "summary {seq} of session {session} has {found} of its {all} slices here: \
                     import it together with \
                     an export that has the rest, or pass --keep-incomplete if they are lost"
                );
                output.refuse(gathered.place, cause);
            }
        }
        Ok(())
    }
}

fn hash((session, seq): &Key) -> u64 {
    xxh3_64_with_seed(session.as_bytes(), *seq as u64)
}

impl Gathered {
    fn send(self, output: &mut Output) -> Result<()> {
        let repeats = self.parts.values().map(|(_, repeats)| *repeats).max().unwrap_or(0);
        output.progress.count(|counts| counts.repeats += repeats);
        let whole =
            self.parts.into_values().map(|(part, _)| part.record).reduce(|mut first, next| {
                first.slices.extend(next.slices);
                first
            });
        whole.map_or(Ok(()), |record| output.store(record, 1))
    }
}
