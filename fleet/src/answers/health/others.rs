//! Compares a population's `cpu` with that of the rest of its app, over the same time.

use super::loader::{Sampled, loader};
use crate::model::query::Filter;
use crate::model::signal::Signal;
use crate::stats::changes::Factor;
use crate::stats::comparison::{Alike, Figure, Held, Sample, Shift};
use crate::stats::significance::LeastEffect;
use crate::stats::table::{Label, Measure, Row};
use crate::store::Store;
use anyhow::Result;
use rustc_hash::FxHashSet;

const CPU: Measure = Measure::Latency(Signal::Cpu);
/// With fewer `cpu` samples than this, here or elsewhere, there is no comparing.
const LEAST_SAMPLES: f32 = 20.0;

/// The median of the others, and then of what `filter` accepts. `None` if there are too few others.
pub fn compare_cpu(store: &dyn Store, filter: &Filter) -> Result<Sampled<Option<Shift>>> {
    if filter.conditions.is_empty() {
        return Ok(Sampled { value: None, one_in: 1 });
    }
    let everyone = Filter { conditions: Vec::new(), ..filter.clone() };
    let own = loader(&[CPU], &[]).read_side(store, filter, true)?;
    let table = own.read_side(store, &everyone, false)?.finish();
    let (catalog, all) = (&table.catalog, &table.series[0].rows);

    // The second scan met the population's own rows again.
    let is_own = |row: &Row| catalog.device(row.device).is_candidate;
    let identity = |row: &Row| (row.session, row.hour, row.age, row.context);
    let own: FxHashSet<_> = all.iter().filter(|row| is_own(row)).map(identity).collect();
    let rows = all.iter().filter(|row| is_own(row) || !own.contains(&identity(row))).collect();

    // The hardware is what is being asked about, so it is not held alike.
    let labels = vec![Label::APP, Label::ENV, Label::ENGINE, Label::BROWSER];
    let alike = Alike { labels, age: false, time_of_week: false, day: false, cohort: false };
    let sample = Sample::new(catalog, CPU, &alike, rows, vec![Figure::Percentile(0.5)]);
    let matched = Factor::Candidate.matched(&sample, Held::default());
    let is_enough =
        |side: &Vec<&Row>| side.iter().map(|row| row.whole).sum::<f32>() >= LEAST_SAMPLES;
    let shifts =
        matched.sides.iter().all(is_enough).then(|| sample.shifts(&matched, LeastEffect::of(CPU)));
    Ok(Sampled { value: shifts.and_then(|mut shifts| shifts.pop()), one_in: table.one_in })
}
