//! Makes an insight of a change.

use super::fleet::Fleet;
use super::insight::{Details, Evidence, Finding, Insight, Kind, OtherStat, When};
use super::scope::Scope;
use crate::model::query::{Condition, Dimension};
use crate::stats::changes::{Cause, Change, Factor};
use crate::stats::contrast::Shift;

fn is(dimension: &str, value: &str) -> Condition {
    Condition::equals(Dimension::named(dimension), value)
}

pub fn insight(scope: &Scope, fleet: &Fleet, change: &Change) -> Insight {
    let names = &fleet.releases.names;
    let compared = fleet.releases.compared();
    let [older, newest] = change.firmwares.each_ref().map(|side| {
        side.iter().map(|number| &fleet.firmwares.0[*number as usize]).collect::<Vec<_>>()
    });
    let firmware = if let [only] = newest[..] { Some(only.clone()) } else { None };
    let mut details = Details::default();
    let mut evidence = Evidence {
        conditions: fleet.impostor_filter(&fleet.labels_of(change.population)),
        ..Evidence::default()
    };
    let mut compare_versions = |details: &mut Details,
                                earlier: std::ops::Range<u32>,
                                later: u32| {
        let others = (0..).zip(names).filter(|(number, _)| !earlier.contains(number));
        evidence.before =
            others.map(|(_, name)| is("version", name).negated().to_string()).collect();
        evidence.after = vec![is("version", &names[later as usize]).to_string()];
        details.reference_versions = names[earlier.start as usize..earlier.end as usize].to_vec();
        details.version = Some(names[later as usize].clone());
        names[later as usize].clone()
    };

    // A day that is estimated can move a little as data arrives, so only its month is part of the identity.
    let (subject, when) = match change.factor {
        Factor::Release => {
            let latest =
                compare_versions(&mut details, compared.oldest..compared.latest, compared.latest);
            (latest, When::WithRelease)
        }
        Factor::Trend { early, late } => {
            let last = compare_versions(&mut details, early..early + 1, late);
            (last, When::OverSeveralReleases)
        }
        Factor::Firmware => {
            let without = |names: &[&String]| {
                names.iter().map(|name| is("firmware", name).negated().to_string()).collect()
            };
            (evidence.before, evidence.after) = (without(&newest), without(&older));
            (firmware.clone().unwrap_or_default(), When::WithFirmware)
        }
        Factor::Step(day) => {
            let date = fleet.days.0[day as usize].clone();
            (details.date, evidence.split) = (Some(date.clone()), Some(date.clone()));
            (date[..7].into(), if change.is_drift { When::AroundDate } else { When::FromDate })
        }
    };
    details.firmware =
        firmware.clone().filter(|_| matches!(change.cause, Cause::Firmware | Cause::Confounded));
    let other = |&(stat, shift): &(&'static str, Shift)| OtherStat {
        stat,
        before: shift.before_ms,
        after: shift.after_ms,
        interval: shift.interval_ms,
    };
    details.also = change.shifts[1..].iter().map(other).collect();

    let kind = match change.factor {
        Factor::Trend { .. } => Kind::Trend,
        _ if change.is_slower() => Kind::Regression,
        _ => Kind::Improvement,
    };
    let population = fleet.labels_of(change.population);
    let (stat, shift) = change.shifts[0];
    Insight {
        stat: stat.into(),
        before: shift.before_ms,
        after: shift.after_ms,
        interval: shift.interval_ms,
        finding: Finding::Change { when, is_slower: change.is_slower(), firmware },
        sessions: change.sessions.map(|sessions| sessions.round() as u64),
        affected_ms: change.affected_ms,
        details,
        ..scope.insight(kind, change.cause, population, &subject, evidence)
    }
}
