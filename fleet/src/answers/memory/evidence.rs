//! Reads what the memory plugin put in one summary. It comes from strangers, so whatever has a
//! wrong shape is skipped.

use crate::model::query::CONTEXT;
use loopscope_summary::Labels;
use serde::Serialize;
use serde_json::Value;

/// A year, and a terabyte: past these a figure is no measurement.
const MOST_MS: f64 = 3.2e10;
const MOST_VALUE: f64 = 1e12;

/// Where a figure for the memory in use comes from. Each counts other things, so they are never
/// compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    /// `performance.measureUserAgentSpecificMemory()`.
    Agent,
    /// `performance.memory`.
    Heap,
    /// `performance.memory` where the engine rounds and caches it.
    CoarseHeap,
    /// The app's own reader.
    App,
}

impl Source {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Agent, Self::Heap, Self::CoarseHeap, Self::App];

    /// Whether each reading is taken after a garbage collection.
    pub fn is_collected(self) -> bool {
        self == Self::Agent
    }

    /// As in the evidence and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Heap => "heap",
            Self::CoarseHeap => "coarseHeap",
            Self::App => "app",
        }
    }
}

/// What a series of readings measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gauge {
    Used(Source),
    Nodes,
    Available,
    CpuLoad,
}

impl Gauge {
    fn named(name: &str) -> Option<Self> {
        match name {
            "nodes" => Some(Self::Nodes),
            "available" => Some(Self::Available),
            "cpuLoad" => Some(Self::CpuLoad),
            _ => Source::ALL.into_iter().find(|source| source.name() == name).map(Self::Used),
        }
    }

    fn allows(self, value: f64) -> bool {
        match self {
            Self::CpuLoad => (0.0..=1.0).contains(&value),
            _ => (1.0..=MOST_VALUE).contains(&value),
        }
    }
}

pub struct Sample {
    pub gauge: Gauge,
    pub ms: f64,
    /// A valid index of [`Evidence::contexts`].
    pub context: usize,
    pub value: f64,
}

pub struct Evidence {
    /// By dimension name: `context.screen`.
    pub contexts: Vec<Labels>,
    pub samples: Vec<Sample>,
    pub heap_limit: Option<f64>,
    pub is_frozen: bool,
}

pub fn read(json: &str) -> Option<Evidence> {
    let evidence: Value = serde_json::from_str(json).ok()?;
    let contexts: Vec<_> = evidence["contexts"].as_array()?.iter().map(context).collect();
    let mut samples = Vec::new();
    for (name, points) in evidence["series"].as_object()? {
        let (Some(gauge), Some(points)) = (Gauge::named(name), points.as_array()) else { continue };
        samples.extend(points.iter().filter_map(|point| {
            Some(Sample {
                gauge,
                ms: point[0].as_f64().filter(|ms| (0.0..=MOST_MS).contains(ms))?,
                context: usize::try_from(point[1].as_u64()?)
                    .ok()
                    .filter(|index| *index < contexts.len())?,
                value: point[2].as_f64().filter(|value| gauge.allows(*value))?,
            })
        }));
    }
    let heap_limit =
        evidence["heapLimit"].as_f64().filter(|limit| (1.0..=MOST_VALUE).contains(limit));
    Some(Evidence { contexts, samples, heap_limit, is_frozen: evidence["frozen"] == true })
}

/// As the labels of a slice are stored, so that one condition finds both.
fn context(labels: &Value) -> Labels {
    let entries = labels.as_object().into_iter().flatten();
    entries
        .filter_map(|(key, value)| Some((format!("{CONTEXT}{key}"), value.as_str()?.trim().into())))
        .collect()
}
