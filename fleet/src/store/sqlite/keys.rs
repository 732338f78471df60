//! Finds which windows and slices a filter accepts, and numbers their groups.
//!
//! Conditions are tested once for each distinct value, not for each row. No user text enters SQL.

use super::blocks::columns::Block;
use super::blocks::reader::Snapshot;
use crate::model::query::{Dimension, Filter};
use crate::store::contexts::{accepts_context, context_value};
use anyhow::Result;
use loopscope_summary::Labels;
use rustc_hash::FxHashMap;
use std::borrow::Borrow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

/// Numbers distinct values from 0, in the order of first sight.
#[derive(Default)]
struct Numbering<T> {
    numbers: HashMap<T, u32>,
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

/// A slice that the filter accepts.
pub struct Found {
    /// Counts from 0 in the order of first sight.
    pub group: usize,
    /// Its positions in the block.
    pub window: usize,
    pub slice: usize,
    pub has_context: bool,
}

/// Groups slices.
pub struct SliceKeys<'q> {
    by: &'q [Dimension],
    windows: WindowKeys<'q>,
    context_keys: Numbering<Vec<String>>,
    /// Each context that was met, with its number in `context_keys` if the filter accepts it.
    contexts: FxHashMap<i64, (Labels, Option<u32>)>,
    /// By the group of the window and the key of the context.
    groups: FxHashMap<(u32, u32), usize>,
}

impl<'q> SliceKeys<'q> {
    pub fn new(filter: &'q Filter, by: &'q [Dimension]) -> Self {
        let (context_keys, contexts, groups) = Default::default();
        Self { by, windows: WindowKeys::new(filter, by), context_keys, contexts, groups }
    }

    pub fn for_each_slice(
        &mut self,
        snapshot: &Snapshot,
        block: &Block,
        mut visit: impl FnMut(Found) -> Result<()>,
    ) -> Result<()> {
        for (window, window_group) in self.windows.groups_in(block)?.into_iter().enumerate() {
            let Some(window_group) = window_group else { continue };
            for slice in block.windows[window].slices.clone() {
                let (context, key) = self.context(snapshot, block.slices[slice].context)?;
                let (has_context, Some(key)) = (!context.is_empty(), *key) else { continue };
                let next = self.groups.len();
                let group = *self.groups.entry((window_group, key)).or_insert(next);
                visit(Found { group, window, slice, has_context })?;
            }
        }
        Ok(())
    }

    fn context(&mut self, snapshot: &Snapshot, id: i64) -> Result<&(Labels, Option<u32>)> {
        Ok(match self.contexts.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let context = snapshot.context(id)?;
                let key = accepts_context(self.windows.filter, &context).then(|| {
                    let own = self.by.iter().filter(|dimension| dimension.is_context());
                    let key: Vec<_> =
                        own.map(|each| context_value(&context, each).to_owned()).collect();
                    self.context_keys.number(key.as_slice())
                });
                unknown.insert((context, key))
            }
        })
    }

    /// The key of each group, by its number.
    pub fn keys(&self) -> Vec<Vec<String>> {
        let mut keys = vec![Vec::new(); self.groups.len()];
        for (&(window_group, context_key), &group) in &self.groups {
            let mut of_window = self.windows.key(window_group);
            let mut of_context = self.context_keys.values[context_key as usize].iter();
            let next_value = |dimension: &Dimension| match dimension.is_context() {
                true => of_context.next(),
                false => of_window.next(),
            };
            keys[group] = self.by.iter().filter_map(next_value).cloned().collect();
        }
        keys
    }

    /// Each context that was met, with its id.
    pub fn into_contexts(self) -> impl Iterator<Item = (i64, Labels)> {
        self.contexts.into_iter().map(|(id, (context, _))| (id, context))
    }
}
