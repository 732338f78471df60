//! Points as OTLP messages.

use super::figures::{OVERFLOW, Point, TIMES, describe};
use super::plan::{Plan, Temporality};
use loopscope_summary::Labels;
use opentelemetry_proto::tonic::common::v1::{AnyValue, InstrumentationScope, KeyValue, any_value};
use opentelemetry_proto::tonic::metrics::v1::exponential_histogram_data_point::Buckets;
use opentelemetry_proto::tonic::metrics::v1::metric::Data;
use opentelemetry_proto::tonic::metrics::v1::{
    AggregationTemporality, ExponentialHistogram, ExponentialHistogramDataPoint, Metric,
    NumberDataPoint, ResourceMetrics, ScopeMetrics, Sum, number_data_point,
};
use opentelemetry_proto::tonic::resource::v1::Resource;
use prost::Message;

/// The content of one request.
pub struct Batch {
    /// As OTLP has it.
    pub message: ResourceMetrics,
    /// How many of the given points it holds.
    pub taken: usize,
    /// How many data points those are to a receiver.
    pub data_points: u64,
}

fn attributes(labels: &Labels) -> Vec<KeyValue> {
    let attribute = |(key, text): (&String, &String)| {
        let value = if key == OVERFLOW {
            any_value::Value::BoolValue(true)
        } else {
            any_value::Value::StringValue(text.clone())
        };
        KeyValue {
            key: key.clone(),
            value: Some(AnyValue { value: Some(value) }),
            ..KeyValue::default()
        }
    };
    labels.iter().map(attribute).collect()
}

/// One metric for each of the point's figures.
fn metrics_of(point: &Point, plan: &Plan) -> Vec<Metric> {
    let aggregation_temporality = match plan.temporality {
        Temporality::Delta => AggregationTemporality::Delta,
        Temporality::Cumulative => AggregationTemporality::Cumulative,
    } as i32;
    let [start_time_unix_nano, time_unix_nano] =
        [point.start_ms, point.end_ms].map(|ms| ms as u64 * 1_000_000);
    let metric = |name: &str, description: String, data| {
        let name = format!("{}.{name}", plan.prefix);
        Metric { name, description, unit: "ms".into(), data: Some(data), ..Metric::default() }
    };
    let histogram = &point.figures.histogram;
    let ends = histogram.buckets.keys().next().zip(histogram.buckets.keys().next_back());
    let positive = ends.map(|(&offset, &last)| Buckets {
        offset,
        bucket_counts: (offset..=last)
            .map(|index| histogram.buckets.get(&index).copied().unwrap_or(0))
            .collect(),
    });
    let data_points = vec![ExponentialHistogramDataPoint {
        attributes: attributes(&point.labels),
        start_time_unix_nano,
        time_unix_nano,
        count: histogram.count(),
        sum: Some(histogram.sum_ms()),
        scale: plan.scale.into(),
        zero_count: histogram.zeros,
        positive,
        min: histogram.range_micros.map(|(least, _)| f64::from(least) / 1000.0),
        max: histogram.range_micros.map(|(_, greatest)| f64::from(greatest) / 1000.0),
        ..ExponentialHistogramDataPoint::default()
    }];
    let data =
        Data::ExponentialHistogram(ExponentialHistogram { data_points, aggregation_temporality });
    let times = TIMES.into_iter().zip(point.figures.times_ms).filter(|_| point.has_times());
    let counters = times.map(|((name, description), ms)| {
        let data_points = vec![NumberDataPoint {
            attributes: attributes(&point.labels),
            start_time_unix_nano,
            time_unix_nano,
            value: Some(number_data_point::Value::AsInt(ms.try_into().unwrap_or(i64::MAX))),
            ..NumberDataPoint::default()
        }];
        metric(
            name,
            description.into(),
            Data::Sum(Sum { data_points, aggregation_temporality, is_monotonic: true }),
        )
    });
    [metric(&point.signal, describe(&point.signal), data)].into_iter().chain(counters).collect()
}

fn merge(metrics: &mut Vec<Metric>, mut new: Metric) {
    match (
        metrics.iter_mut().find(|metric| metric.name == new.name).and_then(|it| it.data.as_mut()),
        &mut new.data,
    ) {
        (Some(Data::Sum(all)), Some(Data::Sum(one))) => {
            all.data_points.append(&mut one.data_points)
        }
        (Some(Data::ExponentialHistogram(all)), Some(Data::ExponentialHistogram(one))) => {
            all.data_points.append(&mut one.data_points);
        }
        _ => metrics.push(new),
    }
}

/// As many of `points`, from the first, as fit in `most_bytes`, and at least one.
pub fn batch(points: &[Point], plan: &Plan, resource: &Labels, most_bytes: usize) -> Batch {
    /// For the scope, and for the lengths of the enclosing messages.
    const FRAME_BYTES: usize = 100;
    let resource = Resource { attributes: attributes(resource), ..Resource::default() };
    let (mut metrics, mut bytes, mut taken, mut data_points) =
        (Vec::new(), resource.encoded_len() + FRAME_BYTES, 0, 0);
    for own in points.iter().map(|point| metrics_of(point, plan)) {
        // Too much, since merged metrics share their names.
        bytes += own.iter().map(Metric::encoded_len).sum::<usize>();
        if bytes > most_bytes && taken > 0 {
            break;
        }
        (taken, data_points) = (taken + 1, data_points + own.len() as u64);
        own.into_iter().for_each(|metric| merge(&mut metrics, metric));
    }
    // With no version, which some receivers would make a label, so that an upgrade would end every
    // series.
    let scope =
        Some(InstrumentationScope { name: "loopscope".into(), ..InstrumentationScope::default() });
    let scope_metrics = vec![ScopeMetrics { scope, metrics, ..ScopeMetrics::default() }];
    let message =
        ResourceMetrics { resource: Some(resource), scope_metrics, ..ResourceMetrics::default() };
    Batch { message, taken, data_points }
}
