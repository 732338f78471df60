//! Finds a model or chipset whose sessions fall into two populations, and the label that tells them
//! apart.

use super::significance::{LEAST_SESSIONS, LeastEffect};
use super::table::{Catalog, Label, MISSING, Measure, Row, divide, represented_ms};
use crate::model::histogram::top_ms;
use rayon::prelude::*;
use statrs::distribution::{Binomial, DiscreteCDF};
use std::collections::BTreeMap;

/// A shorter session's typical latency is mostly chance.
const LEAST_SAMPLES: f64 = 10.0;
/// The populations must be twice apart: 128 buckets.
const LEAST_GAP_BUCKETS: f64 = 128.0;
/// Ashman's D. Cutting one bell in two gives 2.7, and cutting a flat spread 3.5.
const LEAST_SEPARATION: f64 = 4.0;
/// Impostors are set aside before the other tests run, so they must be clear on their own.
const CLEAR_P: f64 = 1e-5;
/// A label separates if it finds this share of one population, and that population is this share
/// of what it finds.
const LEAST_AGREEMENT: f64 = 0.85;
/// More values than this are names of sessions, not of a population.
const MOST_VALUES: usize = 8;
/// With so many sessions on each side, a desktop under a TV's name is an impostor at any speed.
const LEAST_DESKTOP_SESSIONS: usize = 10;
/// Platforms that are no TV. Many TVs send a phone's user agent, so only the first is proof.
const NOT_TVS: [&str; 2] = ["desktop", "mobile"];
/// Two models of one chipset may differ, and a release or a firmware that splits a model is a
/// change.
const ORDINARY: [Label; 4] = [Label::MODEL, Label::CHIPSET, Label::VERSION, Label::FIRMWARE];
/// A chipset gets no insight of its own when those of its models cover this share of its impostors.
const COVERED_SHARE: f64 = 0.9;

/// One population of sessions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cluster {
    /// How many.
    pub sessions: u64,
    /// The typical latency of its middle session.
    pub typical_ms: f64,
    /// The range of 95% of its sessions.
    pub range_ms: [f64; 2],
}

/// A label that tells two populations apart.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// Which.
    pub label: Label,
    /// Its values in each of them.
    pub values: [Vec<u32>; 2],
}

/// Two populations under one name. The true one comes first in each pair.
#[derive(Clone, Debug)]
pub struct Impostor {
    /// The model or the chipset.
    pub name: (Label, u32),
    /// The two.
    pub clusters: [Cluster; 2],
    /// What tells them apart, if anything does.
    pub marker: Option<Marker>,
    /// The viewing time of the false one.
    pub affected_ms: u64,
    /// Whether it is a chipset's, and only repeats what is told of its models.
    pub is_already_reported: bool,
}

impl Impostor {
    /// Whether `row` must be set aside. With no label to find the false ones by, all of this name
    /// must: a shift in their mix would look like a change.
    pub fn includes(&self, catalog: &Catalog, row: &Row) -> bool {
        let is_marked =
            |marker: &Marker| marker.values[1].contains(&row.value(catalog, marker.label));
        row.value(catalog, self.name.0) == self.name.1 && self.marker.as_ref().is_none_or(is_marked)
    }
}

/// The impostors among `rows` of one app. `identities` are the labels that might mark them, the
/// most telling first.
pub fn find(
    catalog: &Catalog,
    measure: Measure,
    rows: &[&Row],
    identities: &[Label],
) -> Vec<Impostor> {
    let mut found: Vec<Impostor> = Vec::new();
    for label in [Label::MODEL, Label::CHIPSET] {
        let judge = |(value, rows): (u32, Vec<&Row>)| {
            let (sides, marker) = separate(catalog, measure, &speeds(&rows), identities)?;
            let is_reported = |session: &&Session| {
                found.iter().any(|of_model| of_model.includes(catalog, session.row))
            };
            let [real, odd] = sides.each_ref().map(|side| side.len() as f64);
            Some(Impostor {
                name: (label, value),
                clusters: sides.each_ref().map(|side| cluster(catalog, side)),
                marker,
                affected_ms: (represented_ms(rows.iter().copied()) as f64 * odd / (odd + real))
                    as u64,
                is_already_reported: sides[1].iter().filter(is_reported).count() as f64
                    >= COVERED_SHARE * odd,
            })
        };
        let mut own: Vec<_> =
            divide(catalog, rows, label).into_par_iter().filter_map(judge).collect();
        found.append(&mut own);
    }
    found
}

#[derive(Clone, Copy)]
struct Session<'a> {
    /// Its mean bucket, as if all sessions spent their time in the same contexts.
    speed: f64,
    /// One of its rows.
    row: &'a Row,
}

/// The sessions that are long enough, the fastest first.
fn speeds<'a>(rows: &[&'a Row]) -> Vec<Session<'a>> {
    let bucket_sum = |row: &Row| -> f64 {
        let products = row.reading.buckets().map(|(at, count)| u64::from(at) * u64::from(count));
        products.sum::<u64>() as f64
    };
    let sums: Vec<_> = rows.iter().map(|row| (*row, bucket_sum(row))).collect();
    let (mut contexts, mut overall) = (BTreeMap::<_, (f64, f64)>::new(), (0.0, 0.0));
    for (row, sum) in &sums {
        for total in [contexts.entry(row.context).or_default(), &mut overall] {
            *total = (total.0 + sum, total.1 + f64::from(row.whole));
        }
    }
    let session = |own: &[(&'a Row, f64)]| {
        let (mut adjusted, mut samples) = (0.0, 0.0);
        for (row, sum) in own {
            let context = contexts[&row.context];
            let excess = context.0 / context.1 - overall.0 / overall.1;
            adjusted += sum - excess * f64::from(row.whole);
            samples += f64::from(row.whole);
        }
        (samples >= LEAST_SAMPLES).then(|| Session { speed: adjusted / samples, row: own[0].0 })
    };
    let mut sessions: Vec<_> =
        sums.chunk_by(|a, b| a.0.session == b.0.session).filter_map(session).collect();
    sessions.sort_by(|a, b| a.speed.total_cmp(&b.speed));
    sessions
}

/// The true and the false sessions, and what marks them. `None` if all are alike, or differ for an
/// ordinary reason.
fn separate<'a>(
    catalog: &Catalog,
    measure: Measure,
    sessions: &[Session<'a>],
    identities: &[Label],
) -> Option<([Vec<Session<'a>>; 2], Option<Marker>)> {
    if (sessions.len() as f64) < LEAST_SESSIONS {
        return None;
    }
    let platform = |session: &Session| {
        catalog.text(Label::PLATFORM, session.row.value(catalog, Label::PLATFORM))
    };
    let (desktops, others): (Vec<_>, Vec<_>) =
        sessions.iter().partition(|session| platform(session) == NOT_TVS[0]);
    if desktops.len().min(others.len()) >= LEAST_DESKTOP_SESSIONS {
        let sides = [others, desktops];
        let by_platform = marker(catalog, &sides, Label::PLATFORM);
        return Some((sides, by_platform));
    }

    let (fast, slow) = sessions.split_at(clear_cut(sessions)?);
    let [fast_ms, slow_ms] = [fast, slow].map(|side| cluster(catalog, side).typical_ms);
    if !LeastEffect::of(measure).is_met(fast_ms, slow_ms, 0.0) {
        return None;
    }
    let mut sides = [fast.to_vec(), slow.to_vec()];
    let is_no_tv = |side: &[Session]| {
        side.iter().filter(|each| NOT_TVS.contains(&platform(each))).count() * 2 > side.len()
    };
    sides.sort_by_key(|side| (is_no_tv(side), std::cmp::Reverse(side.len())));
    let by_platform = marker(catalog, &sides, Label::PLATFORM).filter(|_| is_no_tv(&sides[1]));
    if by_platform.is_some() {
        return Some((sides, by_platform));
    }
    let markers = |labels: &[Label]| -> Vec<_> {
        labels.iter().filter_map(|label| marker(catalog, &sides, *label)).collect()
    };
    let ordinary = markers(&ORDINARY);
    let is_only_missing = |marker: &Marker| marker.values.iter().any(|side| *side == [MISSING]);
    let is_unexplained = ordinary.iter().all(is_only_missing);
    let telling = markers(identities).into_iter().chain(ordinary).next();
    is_unexplained.then_some((sides, telling))
}

fn cluster(catalog: &Catalog, sessions: &[Session]) -> Cluster {
    let ms_at = |share: f64| {
        let speed = sessions[(sessions.len() as f64 * share) as usize].speed;
        top_ms(speed.clamp(0.0, 2500.0) as u16)
    };
    let stand_for = sessions.iter().map(|each| u64::from(catalog.device(each.row.device).one_in));
    Cluster {
        sessions: stand_for.sum(),
        typical_ms: ms_at(0.5),
        range_ms: [0.025, 0.975].map(ms_at),
    }
}

fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64)
}

/// The cut of sorted `values` that leaves the least variance on its two sides (Otsu).
fn best_cut(values: &[f64]) -> usize {
    let (count, total) = (values.len() as f64, values.iter().sum::<f64>());
    let mut below = 0.0;
    let explained = (1..values.len()).map(|cut| {
        below += values[cut - 1];
        let size = cut as f64;
        (cut, size * (count - size) * (below / size - (total - below) / (count - size)).powi(2))
    });
    explained.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(cut, _)| cut)
}

/// Where `sessions` fall apart into two populations, if they clearly do.
fn clear_cut(sessions: &[Session]) -> Option<usize> {
    let values: Vec<_> = sessions.iter().map(|session| session.speed).collect();
    let cut = best_cut(&values);
    let [fast, slow] = [&values[..cut], &values[cut..]].map(mean_and_variance);
    let gap = slow.0 - fast.0;
    if gap < LEAST_GAP_BUCKETS || gap < LEAST_SEPARATION * ((fast.1 + slow.1) / 2.0).sqrt() {
        return None;
    }
    // With one peak, the middle is at least as crowded as the emptier of the two ends.
    let near = |centre: f64| {
        values.iter().filter(|value| (**value - centre).abs() <= gap / 4.0).count() as u64
    };
    let (valley, end) = (near(fast.0 + gap / 2.0), near(fast.0).min(near(slow.0)));
    (Binomial::new(0.5, valley + end).ok()?.cdf(valley) <= CLEAR_P).then_some(cut)
}

/// The values of `label` on each of `sides`, if it tells them apart.
fn marker(catalog: &Catalog, sides: &[Vec<Session>; 2], label: Label) -> Option<Marker> {
    let mut counts = BTreeMap::<_, [f64; 2]>::new();
    for (side, sessions) in sides.iter().enumerate() {
        for value in sessions.iter().map(|session| session.row.value(catalog, label)) {
            counts.entry((catalog.text(label, value), value)).or_default()[side] += 1.0;
        }
    }
    let mut values = [Vec::new(), Vec::new()];
    // By the side that the value points to, then by the side that the session is on.
    let mut found = [[0.0; 2]; 2];
    for ((_, value), [first, second]) in counts {
        let side = usize::from(second > first);
        values[side].push(value);
        found[side] = [found[side][0] + first, found[side][1] + second];
    }
    let agrees = |side: usize| {
        let (right, wrong) = (found[side][side], found[side][1 - side].max(found[1 - side][side]));
        right >= LEAST_AGREEMENT * (right + wrong)
    };
    let is_few = values.iter().any(|side| side.len() <= MOST_VALUES);
    (agrees(0) && agrees(1) && is_few).then_some(Marker { label, values })
}
