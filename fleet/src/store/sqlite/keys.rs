//! Finds which windows and slices a filter accepts, and numbers their groups.
//!
//! Conditions are tested once for each distinct value, not for each row. No user text enters SQL.

use super::blocks::columns::Block;
use super::blocks::reader::Snapshot;
use crate::model::query::{Dimension, Filter, Query};
use crate::store::contexts::{accepts_context, context_value};
use anyhow::Result;
use rustc_hash::FxHashMap;
use std::borrow::Borrow;
use std::collections::hash_map::Entry;
use std::hash::Hash;
use std::ops::Range;

/// Numbers distinct values from 0, in the order of first sight.
#[derive(Default)]
struct Numbering<T> {
    numbers: FxHashMap<T, u32>,
    values: Vec<T>,
}

impl<T: Hash + Eq> Numbering<T> {
    fn number<Q>(&mut self, value: &Q) -> u32
    where
        Q: Hash + Eq + ToOwned<Owned = T> + ?Sized,
        T: Borrow<Q>,
    {
        self.numbers.get(value).copied().unwrap_or_else(|| {
            let next = self.values.len() as u32;
            self.numbers.insert(value.to_owned(), next);
            self.values.push(value.to_owned());
            next
        })
    }
}

/// Groups whole windows. Conditions and dimensions of contexts are ignored.
pub struct WindowKeys<'q> {
    filter: &'q Filter,
    by: Vec<&'q Dimension>,
    values: Numbering<String>,
    /// Each is a number in `values` for each dimension.
    keys: Numbering<Vec<u32>>,
}

impl<'q> WindowKeys<'q> {
    pub fn new(filter: &'q Filter, by: &'q [Dimension]) -> Self {
        let by = by.iter().filter(|dimension| !dimension.is_context()).collect();
        Self { filter, by, values: Numbering::default(), keys: Numbering::default() }
    }

    /// The group of each window of `block`, or `None` where the filter rejects it.
    pub fn groups_in(&mut self, block: &Block) -> Result<Vec<Option<u32>>> {
        let is_accepted = accepted(block, self.filter)?;
        let mut dictionaries = Vec::new();
        for dimension in &self.by {
            let dictionary = block.dictionary(dimension)?;
            let numbers = vec![None; dictionary.values.len()];
            dictionaries.push((dictionary, numbers));
        }
        let (mut key, mut last) = (vec![0; self.by.len()], None);
        let mut group_of = |window| {
            for (part, (dictionary, numbers)) in key.iter_mut().zip(&mut dictionaries) {
                let code = dictionary.code(window);
                let number = *numbers[code]
                    .get_or_insert_with(|| self.values.number(dictionary.values[code]));
                // The windows of one session mostly follow each other, and then share a group.
                if std::mem::replace(part, number) != number {
                    last = None;
                }
            }
            *last.get_or_insert_with(|| self.keys.number(key.as_slice()))
        };
        let windows = is_accepted.into_iter().enumerate();
        Ok(windows.map(|(window, is_accepted)| is_accepted.then(|| group_of(window))).collect())
    }

    fn key(&self, group: u32) -> impl Iterator<Item = &String> {
        self.keys.values[group as usize].iter().map(|value| &self.values.values[*value as usize])
    }
}

fn accepted(block: &Block, filter: &Filter) -> Result<Vec<bool>> {
    let span = filter.since_ms.unwrap_or(i64::MIN)..filter.until_ms.unwrap_or(i64::MAX);
    let mut all: Vec<_> = block.windows.iter().map(|row| span.contains(&row.time_ms)).collect();
    for condition in filter.conditions.iter().filter(|each| !each.dimension.is_context()) {
        let dictionary = block.dictionary(&condition.dimension)?;
        let passes: Vec<_> = dictionary.values.iter().map(|each| condition.accepts(each)).collect();
        for (window, is_accepted) in all.iter_mut().enumerate() {
            *is_accepted &= passes[dictionary.code(window)];
        }
    }
    Ok(all)
}

/// Slices of one window that are in one group.
pub struct Run {
    /// A position in [`SliceKeys::keys`].
    pub group: usize,
    /// Its positions in the block.
    pub window: usize,
    pub slices: Range<usize>,
    /// Whether the query asks about contexts, and this is in one.
    pub is_in_context: bool,
}

/// Groups slices.
pub struct SliceKeys<'q> {
    query: &'q Query,
    windows: WindowKeys<'q>,
    context_keys: Numbering<Vec<String>>,
    /// By id: the number in `context_keys`, and whether it has any labels. `None` where the filter
    /// rejects the context.
    contexts: FxHashMap<i64, Option<(u32, bool)>>,
    /// By the group of the window and the key of the context. `None` for one that is not wanted.
    groups: FxHashMap<(u32, u32), Option<usize>>,
    /// The key of each group that was met.
    pub keys: Vec<Vec<String>>,
}

impl<'q> SliceKeys<'q> {
    pub fn new(query: &'q Query) -> Self {
        let windows = WindowKeys::new(&query.filter, &query.by);
        let (context_keys, contexts, groups, keys) = Default::default();
        Self { query, windows, context_keys, contexts, groups, keys }
    }

    /// The slices of `block` that the query takes. A run is a whole window, unless the query asks
    /// about contexts.
    pub fn runs_in(&mut self, snapshot: &Snapshot, block: &Block) -> Result<Vec<Run>> {
        let is_by_whole_windows = self.query.is_by_whole_windows();
        let mut runs = Vec::with_capacity(block.windows.len());
        for (window, window_group) in self.windows.groups_in(block)?.into_iter().enumerate() {
            let Some(window_group) = window_group else { continue };
            let slices = block.windows[window].slices.clone();
            if is_by_whole_windows {
                let group = self.group(window_group, 0);
                runs.extend(group.map(|group| Run { group, window, slices, is_in_context: false }));
                continue;
            }
            for slice in slices {
                if let Some((key, is_in_context)) =
                    self.context(snapshot, block.slices[slice].context)?
                    && let Some(group) = self.group(window_group, key)
                {
                    runs.push(Run { group, window, slices: slice..slice + 1, is_in_context });
                }
            }
        }
        Ok(runs)
    }

    fn context(&mut self, snapshot: &Snapshot, id: i64) -> Result<Option<(u32, bool)>> {
        Ok(match self.contexts.entry(id) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                let context = snapshot.context(id)?;
                *unknown.insert(accepts_context(&self.query.filter, &context).then(|| {
                    let own = self.query.by.iter().filter(|dimension| dimension.is_context());
                    let key: Vec<_> =
                        own.map(|each| context_value(&context, each).to_owned()).collect();
                    (self.context_keys.number(key.as_slice()), !context.is_empty())
                }))
            }
        })
    }

    fn group(&mut self, window_group: u32, context_key: u32) -> Option<usize> {
        *self.groups.entry((window_group, context_key)).or_insert_with(|| {
            let mut of_window = self.windows.key(window_group);
            let mut of_context =
                self.context_keys.values.get(context_key as usize).into_iter().flatten();
            let next_value = |dimension: &Dimension| match dimension.is_context() {
                true => of_context.next(),
                false => of_window.next(),
            };
            let key: Vec<_> = self.query.by.iter().filter_map(next_value).cloned().collect();
            self.query.wants(&key).then(|| {
                self.keys.push(key);
                self.keys.len() - 1
            })
        })
    }
}
