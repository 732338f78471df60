//! Looks for impostors in each model and chipset, and decides which population is the false one.

use super::insight::{Details, Evidence, Finding, Insight, Kind};
use super::scope::Scope;
use crate::model::query::{Condition, Dimension};
use crate::stats::changes::Cause;
use crate::stats::impostors::{Crowd, Marker, Split, split};
use crate::stats::significance::LeastEffect;
use crate::store::SessionGroup;
use anyhow::Result;
use loopscope_summary::Labels;
use std::collections::{BTreeMap, BTreeSet};

/// The sessions are sampled down to about this many.
const MOST_SESSIONS: u64 = 500_000;
/// What might tell two populations apart, the most telling first. The app's tags follow.
const MARKERS: [&str; 9] =
    ["model", "chipset", "version", "firmware", "platform", "browser", "brand", "env", "engine"];
const MODEL: usize = 0;
const CHIPSET: usize = 1;
const FIRST_IDENTITY: usize = 4;
/// A chipset's impostors are not told if this share of them is told under their models.
const ECHO_SHARE: f64 = 0.9;
/// Platforms that are no TV.
const NOT_TVS: [&str; 2] = ["desktop", "mobile"];

/// Two populations under one name.
pub struct Impostor {
    pub population: Labels,
    pub split: Split,
    /// Whether it is a chipset's, and only repeats what is told of its models.
    pub is_echo: bool,
    /// Which of the split's clusters is the false one.
    side: usize,
    /// The dimension that tells them apart, and the values of the false and of the true population.
    marker: Option<(Dimension, [Vec<String>; 2])>,
}

pub fn find(scope: &Scope) -> Result<Vec<Impostor>> {
    let tags = scope.plan.known.iter().filter(|name| name.starts_with("tags.")).map(String::as_str);
    let labels: Vec<_> = MARKERS.into_iter().chain(tags).map(Dimension::named).collect();
    let contexts = scope.plan.alike.iter().filter(|dimension| dimension.is_context());
    let query = scope.query(labels.iter().chain(contexts).cloned().collect());
    let groups = scope.store.sessions(&query, scope.sessions.div_ceil(MOST_SESSIONS).max(1))?;
    let mut populations = BTreeMap::<_, Vec<_>>::new();
    for group in &groups {
        let (own, context) = group.key.split_at(labels.len());
        for column in [MODEL, CHIPSET].into_iter().filter(|column| !own[*column].is_empty()) {
            populations.entry((column, &own[column])).or_default().push(Crowd {
                labels: own,
                context,
                sessions: &group.sessions,
            });
        }
    }
    let least = LeastEffect::of(scope.signal);
    let judge = |((column, name), crowds): ((usize, &String), Vec<Crowd>)| {
        let split = split(&crowds).filter(|split| {
            least.is_met(split.clusters[0].typical_ms, split.clusters[1].typical_ms, 0.0)
        })?;
        Impostor::judge([(MARKERS[column].into(), name.clone())].into(), split, &labels)
    };
    let mut found: Vec<_> = populations.into_iter().filter_map(judge).collect();
    let echoes: Vec<_> =
        found.iter().map(|impostor| impostor.repeats(&found, &labels, &groups)).collect();
    found.iter_mut().zip(echoes).for_each(|(impostor, is_echo)| impostor.is_echo = is_echo);
    Ok(found)
}

impl Impostor {
    /// `None` if the split has an ordinary explanation.
    fn judge(population: Labels, split: Split, labels: &[Dimension]) -> Option<Self> {
        let side_where = |marker: &Marker, is_odd: &dyn Fn(&str) -> bool| {
            marker.values.iter().position(|values| values.iter().all(|value| is_odd(value)))
        };
        let not_tv = split
            .markers
            .iter()
            .filter(|marker| labels[marker.dimension].0 == "platform")
            .find_map(|marker| {
                Some((marker, side_where(marker, &|value| NOT_TVS.contains(&value))?))
            });
        // Two models of one chipset may differ, and a release or a firmware that splits a model is a change.
        let is_ordinary = |marker: &Marker| {
            marker.dimension < FIRST_IDENTITY && side_where(marker, &str::is_empty).is_none()
        };
        if not_tv.is_none() && split.markers.iter().any(is_ordinary) {
            return None;
        }
        let smaller = usize::from(split.clusters[1].sessions < split.clusters[0].sessions);
        let telling = split
            .markers
            .iter()
            .find(|marker| marker.dimension >= FIRST_IDENTITY)
            .or(split.markers.first());
        let side = not_tv.map_or(smaller, |(_, side)| side);
        let marker =
            not_tv.map(|(marker, _)| marker).or(telling).map(|Marker { dimension, values }| {
                (labels[*dimension].clone(), [values[side].clone(), values[1 - side].clone()])
            });
        Some(Self { population, split, is_echo: false, side, marker })
    }

    /// Whether this is a chipset whose false sessions are, all but a few, those of models among `all`.
    fn repeats(&self, all: &[Self], labels: &[Dimension], groups: &[SessionGroup]) -> bool {
        let is_model = |impostor: &&Self| impostor.population.contains_key(MARKERS[MODEL]);
        if is_model(&self) {
            return false;
        }
        let sessions_where = |is_wanted: &dyn Fn(&[String]) -> bool| {
            let wanted = groups
                .iter()
                .filter(|group| self.includes(labels, &group.key) && is_wanted(&group.key));
            wanted
                .flat_map(|group| &group.sessions)
                .map(|each| each.session)
                .collect::<BTreeSet<_>>()
                .len() as f64
        };
        let told = sessions_where(&|key| {
            all.iter().filter(is_model).any(|model| model.includes(labels, key))
        });
        told >= ECHO_SHARE * sessions_where(&|_| true)
    }

    /// The dimension that tells the two apart.
    pub fn dimension(&self) -> Option<Dimension> {
        self.marker.as_ref().map(|(dimension, _)| dimension.clone())
    }

    /// Whether the group with this `key`, grouped `by` these dimensions, is of the false population.
    pub fn includes(&self, by: &[Dimension], key: &[String]) -> bool {
        let value_of = |name: &str| {
            by.iter().position(|dimension| dimension.0 == name).map(|column| &key[column])
        };
        let is_member = self.population.iter().all(|(name, value)| value_of(name) == Some(value));
        // With no label to find them by, the whole population is set aside: a shift in its mix would look like a change.
        is_member
            && self.marker.as_ref().is_none_or(|(dimension, values)| {
                value_of(&dimension.0).is_some_and(|value| values[0].contains(value))
            })
    }

    /// The conditions that leave out the false population (side 0) or the true one (side 1).
    pub fn without(&self, side: usize) -> Vec<String> {
        let Some((dimension, values)) = &self.marker else { return Vec::new() };
        values[side]
            .iter()
            .map(|value| Condition::equals(dimension.clone(), value).negated().to_string())
            .collect()
    }

    /// `represented_ms` is the viewing time of each population, with its impostors.
    pub fn insight(&self, scope: &Scope, represented_ms: &BTreeMap<Labels, u64>) -> Insight {
        let [odd, rest] = [self.side, 1 - self.side].map(|side| self.split.clusters[side]);
        let filter = self.without(0);
        let values = self.marker.iter().flat_map(|(_, [values, _])| values.clone()).collect();
        let odd_share = odd.sessions as f64 / (odd.sessions + rest.sessions) as f64;
        let evidence =
            Evidence { before: filter.clone(), after: self.without(1), ..Evidence::default() };
        let common =
            scope.insight(Kind::Impostor, Cause::Unknown, self.population.clone(), "", evidence);
        Insight {
            stat: "p50".into(),
            before: rest.typical_ms,
            after: odd.typical_ms,
            interval: odd.range_ms,
            finding: Finding::Impostor { values },
            sessions: [rest.sessions as u64, odd.sessions as u64],
            affected_ms: (*represented_ms.get(&self.population).unwrap_or(&0) as f64 * odd_share)
                as u64,
            details: Details {
                separated_by: self.dimension().map(|dimension| dimension.0),
                filter,
                ..Details::default()
            },
            ..common
        }
    }
}
