//! Registers the figures that a long-running command keeps about itself.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::{Metric, Registry};

/// A new metric that `registry` shows.
pub fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

/// A counter for each of `values`. They all exist from the start, so that a rate sees the first
/// increase.
pub fn add_each<const N: usize>(
    registry: &mut Registry,
    name: &str,
    help: &str,
    label: &'static str,
    values: [&'static str; N],
) -> [Counter; N] {
    let family: Family<[(&str, &str); 1], Counter> = add(registry, name, help);
    values.map(|value| family.get_or_create(&[(label, value)]).clone())
}

/// All that `registry` shows, in Prometheus's text format.
pub fn exposition(registry: &Registry) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    prometheus_client::encoding::prometheus_text::encode(&mut text, registry).map(|()| text)
}
