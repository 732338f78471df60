//! The bounded table of a window's contexts and the time spent in each.

use crate::Millis;

/// How many contexts a window tells apart. Further ones share the overflow context.
pub const MAX_CONTEXTS: usize = 24;

/// A context's place in the window's table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(pub u8);

impl Slot {
    /// Stands for no context, between leaving one and entering the next.
    pub const NONE: Self = Self(u8::MAX);
}

pub(crate) struct Entry<C> {
    pub context: C,
    pub active: Millis,
    pub has_samples: bool,
}

pub(crate) struct Contexts<C> {
    pub entries: Vec<Entry<C>>,
    overflow: C,
}

impl<C: Clone + PartialEq> Contexts<C> {
    pub fn new(overflow: C) -> Self {
        Self { entries: Vec::new(), overflow }
    }

    /// Empties the table and returns what it held.
    pub fn take(&mut self) -> Self {
        Self { entries: std::mem::take(&mut self.entries), overflow: self.overflow.clone() }
    }

    /// The slot of `context`, which is added if there is room and else folded into the overflow
    /// context.
    pub fn slot_for(&mut self, context: &C) -> Slot {
        let find = |wanted: &C| self.entries.iter().position(|entry| entry.context == *wanted);
        let context = if self.entries.len() < MAX_CONTEXTS || find(context).is_some() {
            context
        } else {
            &self.overflow
        };
        let index = find(context).unwrap_or(self.entries.len());
        if index == self.entries.len() {
            self.entries.push(Entry {
                context: context.clone(),
                active: Millis(0.0),
                has_samples: false,
            });
        }
        // At most MAX_CONTEXTS, which fits.
        Slot(index as u8)
    }

    pub fn entry(&mut self, slot: Slot) -> &mut Entry<C> {
        &mut self.entries[usize::from(slot.0)]
    }

    /// Whether `slot` is the newest and was only passed through, as between two calls of
    /// `setContext` in a row.
    pub fn is_unused_and_newest(&mut self, slot: Slot) -> bool {
        let is_newest = usize::from(slot.0) + 1 == self.entries.len();
        let entry = self.entry(slot);
        is_newest && !entry.has_samples && entry.active < Millis(0.5)
    }
}
