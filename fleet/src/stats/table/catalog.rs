//! Gives labels, devices and contexts the numbers that rows refer to.

use crate::model::query::Dimension;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A label that a table keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Label {
    /// One that holds for a whole summary, by its position among a device's labels.
    Device(usize),
    /// One that changes within a session, by its position in a context.
    Context(usize),
}

#[allow(missing_docs, reason = "each is the dimension of that name")]
impl Label {
    pub const APP: Self = Self::Device(0);
    pub const ENV: Self = Self::Device(1);
    pub const VERSION: Self = Self::Device(2);
    pub const FIRMWARE: Self = Self::Device(3);
    pub const BROWSER: Self = Self::Device(4);
    pub const ENGINE: Self = Self::Device(5);
    pub const PLATFORM: Self = Self::Device(6);
    pub const CHIPSET: Self = Self::Device(7);
    pub const FAMILY: Self = Self::Device(8);
    pub const MODEL: Self = Self::Device(9);
    pub const SCREEN: Self = Self::Context(0);
    pub const BOOT: Self = Self::Context(1);
}

/// The names of the constants of [`Label`], in their order.
const DEVICE_LABELS: [&str; 10] = [
    "app", "env", "version", "firmware", "browser", "engine", "platform", "chipset", "family",
    "model",
];
const CONTEXT_LABELS: [&str; 2] = ["context.screen", "context.boot"];

/// The number of a label's value where a summary has none.
pub const MISSING: u32 = 0;

/// Ends a value, since no text has it.
const NOT_UTF_8: u8 = 0xff;

/// What holds for a whole summary, beside its labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Device {
    /// One session in so many was read.
    pub one_in: u32,
    /// The step of its clock, or 0 if that is unknown.
    pub clock_step_micros: u32,
    /// Whether the jackknife's group of its rows is their set's cohort.
    pub has_cohort: bool,
    /// Whether it is on the candidate's side, where a gate read the two sides apart.
    pub is_candidate: bool,
}

type Numbered<T> = IndexSet<T, FxBuildHasher>;

struct Column {
    name: String,
    values: Numbered<Box<str>>,
    /// The number of its value on each device, or in each context. A search reads one label of many
    /// rows, and so these stay in the processor's cache.
    cells: Vec<u32>,
}

impl Column {
    fn new(name: &str) -> Self {
        Self { name: name.into(), values: Numbered::from_iter(["".into()]), cells: Vec::new() }
    }

    fn number(&mut self, value: &str) -> u32 {
        let known = self.values.get_index_of(value);
        known.unwrap_or_else(|| self.values.insert_full(value.into()).0) as u32
    }
}

/// The labels of one table.
pub struct Catalog {
    device_columns: Vec<Column>,
    context_columns: Vec<Column>,
    devices: Vec<Device>,
    /// By the hash of a device and its labels. A real fleet has nearly as many as it has sessions.
    device_numbers: FxHashMap<u64, u32>,
    has_candidates: bool,
    contexts: Numbered<Box<[u32]>>,
    scratch: Vec<u8>,
}

/// The context of rows that belong to a whole window or session.
pub const NO_CONTEXT: u32 = 0;

impl Catalog {
    /// With the labels that [`Label`] names, and those of these dimensions.
    pub fn new<'a>(further: impl IntoIterator<Item = &'a Dimension>) -> Self {
        let mut catalog = Self {
            device_columns: DEVICE_LABELS.map(Column::new).into(),
            context_columns: CONTEXT_LABELS.map(Column::new).into(),
            devices: Vec::new(),
            device_numbers: FxHashMap::default(),
            has_candidates: false,
            contexts: Numbered::default(),
            scratch: Vec::new(),
        };
        for dimension in further {
            match catalog.label(&dimension.0) {
                Some(_) => {}
                None if dimension.is_context() => {
                    catalog.context_columns.push(Column::new(&dimension.0));
                }
                None => catalog.device_columns.push(Column::new(&dimension.0)),
            }
        }
        catalog.add_context(|_| "");
        catalog
    }

    /// The names of the labels that a device has.
    pub fn device_labels(&self) -> impl Iterator<Item = &str> {
        self.device_columns.iter().map(|column| column.name.as_str())
    }

    /// The number of a device that is like `device`, with `values` of [`Self::device_labels`].
    pub fn add_device(&mut self, device: Device, values: &[&str]) -> u32 {
        self.scratch.clear();
        for value in values {
            self.scratch.extend(value.as_bytes());
            self.scratch.push(NOT_UTF_8);
        }
        let hash = xxh3_64_with_seed(&self.scratch, FxBuildHasher.hash_one(device));
        *self.device_numbers.entry(hash).or_insert_with(|| {
            self.has_candidates |= device.is_candidate;
            self.devices.push(device);
            for (column, value) in self.device_columns.iter_mut().zip(values) {
                let number = column.number(value);
                column.cells.push(number);
            }
            self.devices.len() as u32 - 1
        })
    }

    /// Whether it has no devices yet.
    pub fn is_empty(&self) -> bool {
        self.devices.is_empty()
    }

    /// What puts the devices of each family and version next to each other.
    pub fn place(&self, device: u32) -> [u32; 3] {
        [Label::FAMILY, Label::VERSION, Label::MODEL].map(|label| self.value(label, device, 0))
    }

    /// Numbers the devices anew by their [`Self::place`], so that the labels of a population are
    /// read in order. Returns the new number for each old one.
    pub fn sort_devices(&mut self) -> Vec<u32> {
        let mut order = Vec::from_iter(0..self.devices.len());
        order.sort_by_cached_key(|old| self.place(*old as u32));
        self.devices = order.iter().map(|old| self.devices[*old]).collect();
        for column in &mut self.device_columns {
            column.cells = order.iter().map(|old| column.cells[*old]).collect();
        }
        let mut numbers = vec![0; order.len()];
        order.into_iter().zip(0..).for_each(|(old, new)| numbers[old] = new);
        self.device_numbers.values_mut().for_each(|number| *number = numbers[*number as usize]);
        numbers
    }

    /// The number of the context with the labels that `value_of` gives.
    pub fn add_context<'a>(&mut self, value_of: impl Fn(&str) -> &'a str) -> u32 {
        let number_in = |column: &mut Column| column.number(value_of(&column.name));
        let (number, is_new) =
            self.contexts.insert_full(self.context_columns.iter_mut().map(number_in).collect());
        if is_new {
            for (column, value) in self.context_columns.iter_mut().zip(&self.contexts[number]) {
                column.cells.push(*value);
            }
        }
        number as u32
    }

    /// The device with this number.
    pub fn device(&self, number: u32) -> &Device {
        &self.devices[number as usize]
    }

    /// The number of the value that `label` has on this device or in this context.
    pub fn value(&self, label: Label, device: u32, context: u32) -> u32 {
        match label {
            Label::Device(column) => self.device_columns[column].cells[device as usize],
            Label::Context(column) => self.context_columns[column].cells[context as usize],
        }
    }

    /// The label of this dimension, if the table keeps it.
    pub fn label(&self, name: &str) -> Option<Label> {
        let find = |columns: &[Column]| columns.iter().position(|column| column.name == name);
        let of_device = find(&self.device_columns).map(Label::Device);
        of_device.or_else(|| find(&self.context_columns).map(Label::Context))
    }

    /// Whether any device is on the side of a gate's candidate.
    pub fn has_candidates(&self) -> bool {
        self.has_candidates
    }

    /// Whether any row has a value of `label`.
    pub fn has(&self, label: Label) -> bool {
        self.column(label).values.len() > 1
    }

    /// The name of a label's dimension.
    pub fn name(&self, label: Label) -> &str {
        &self.column(label).name
    }

    /// The text of a label's value; empty for [`MISSING`].
    pub fn text(&self, label: Label, value: u32) -> &str {
        &self.column(label).values[value as usize]
    }

    /// The number of a label's value, if it occurs.
    pub fn number(&self, label: Label, text: &str) -> Option<u32> {
        self.column(label).values.get_index_of(text).map(|number| number as u32)
    }

    fn column(&self, label: Label) -> &Column {
        match label {
            Label::Device(column) => &self.device_columns[column],
            Label::Context(column) => &self.context_columns[column],
        }
    }
}
