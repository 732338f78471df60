//! Makes an insight of a change.

use super::insight::{Details, Evidence, Finding, Insight, Kind, OtherStat, When};
use super::problems::{Event, Harm, Symptom};
use super::scope::{Scope, is};
use crate::model::signal::Signal;
use crate::model::time::{self, DAY_MS};
use crate::stats::changes::{Change, Factor};
use crate::stats::comparison::Shift;
use crate::stats::significance::LeastEffect;
use crate::stats::table::{Catalog, Label, Measure};
use loopscope_summary::Labels;

/// The estimates of one step's day, from different signals, can be this many days apart.
const STEP_DOUBT_DAYS: u32 = 2;

fn date(day: u32) -> String {
    time::day(i64::from(day) * DAY_MS)
}

/// Whether a later release took back `change` on all the models that had it.
pub fn is_undone(change: &Change, all: &[Change], versions: &[u32]) -> bool {
    let place = |change: &Change| match change.factor {
        Factor::Release { after, .. } => versions.iter().position(|version| *version == after),
        _ => None,
    };
    let is_taken_back = |later: &Change, worse: &Shift| {
        let better = later.shifts.iter().find(|shift| shift.figure == worse.figure);
        let bearable = worse.before * (1.0 + LeastEffect::of(change.measure).share);
        better.is_some_and(|better| worse.after * better.after / better.before <= bearable)
    };
    let undoes = |later: &Change| {
        place(change).zip(place(later)).is_some_and(|(own, other)| own < other)
            && later.models.is_superset(&change.models)
            && change.shifts.iter().any(|shift| is_taken_back(later, shift))
    };
    change.is_worse() && all.iter().filter(|later| !later.is_worse()).any(undoes)
}

/// When `change` came, what selects its two sides, and the details that name them.
fn sides(catalog: &Catalog, change: &Change) -> (When, Evidence, Details) {
    let mut details = Details { since: Some(date(change.first_day)), ..Details::default() };
    let mut evidence = Evidence::default();
    let mut select = |label, before, after| {
        let [before, after] = [before, after].map(|value| catalog.text(label, value).to_owned());
        evidence.before = vec![is(catalog.name(label), &before).to_string()];
        evidence.after = vec![is(catalog.name(label), &after).to_string()];
        (before, Some(after))
    };
    let when = match change.factor {
        Factor::Release { before, after } | Factor::Trend { before, after } => {
            let (reference, version) = select(Label::VERSION, before, after);
            (details.reference_versions, details.version) = (vec![reference], version);
            let is_trend = matches!(change.factor, Factor::Trend { .. });
            if is_trend { When::OverSeveralReleases } else { When::WithRelease }
        }
        Factor::Firmware { before, after } => {
            let (reference, firmware) = select(Label::FIRMWARE, before, after);
            (details.reference_firmware, details.firmware) = (Some(reference), firmware);
            When::WithFirmware
        }
        Factor::Step(day) => {
            details.date = Some(date(day));
            if change.is_drift { When::AroundDate } else { When::FromDate }
        }
        Factor::Incident { first, last } => {
            (details.date, details.last_date) = (Some(date(first)), Some(date(last)));
            evidence.until = Some(date(last + 1));
            When::OnDates
        }
        Factor::Candidate => unreachable!("only a gate has a candidate"),
    };
    evidence.split = details.date.clone();
    if let Some(Factor::Firmware { after, .. }) = change.tied_with {
        details.firmware = Some(catalog.text(Label::FIRMWARE, after).into());
    }
    (when, evidence, details)
}

fn event(scope: &Scope, catalog: &Catalog, change: &Change, details: &Details) -> Event {
    let place = |version| {
        let name = catalog.text(Label::VERSION, version);
        scope.releases.names.iter().position(|each| each == name).unwrap_or_default() as u32
    };
    let (axis, span, name) = match change.factor {
        Factor::Release { before, after } | Factor::Trend { before, after } => {
            ("version", place(before)..place(after), &details.version)
        }
        Factor::Firmware { after, .. } => ("firmware", after..after + 1, &details.firmware),
        Factor::Step(day) => ("day", day..day + STEP_DOUBT_DAYS + 1, &details.date),
        Factor::Incident { first, last } => ("day", first..last + 1, &details.date),
        Factor::Candidate => unreachable!("only a gate has a candidate"),
    };
    let mut name = name.clone().unwrap_or_default();
    if change.is_drift {
        name = month(&name).into();
    }
    let harm = match change.measure {
        Measure::Latency(_) | Measure::Blocked | Measure::Memory => Harm::Slowness,
        Measure::Unclean | Measure::Gaps => Harm::Crashes,
        Measure::Errors => Harm::Errors,
    };
    Event { axis, span, name, harm, models: change.models.clone() }
}

/// A day that is estimated can move a little as data arrives, so ids often have only its month.
fn month(date: &str) -> &str {
    date.rsplit_once('-').map_or(date, |(month, _)| month)
}

/// `change` as a symptom. For a hang, `signature` is the id of the function.
pub fn symptom(scope: &Scope, catalog: &Catalog, change: &Change, signature: &str) -> Symptom {
    let (when, mut evidence, mut details) = sides(catalog, change);
    evidence.conditions = scope.impostor_filter(catalog, &change.population);
    let Shift { figure, before, after, interval, .. } = change.shifts[0];
    let other = |&Shift { figure, before, after, interval, .. }: &Shift| OtherStat {
        figure,
        stat: figure.name(),
        before,
        after,
        interval,
        unit: figure.unit(),
    };
    (details.unit, details.also) = (figure.unit(), change.shifts[1..].iter().map(other).collect());
    let kind = match when {
        When::OverSeveralReleases => Kind::Trend,
        _ if change.is_worse() => Kind::Regression,
        _ => Kind::Improvement,
    };
    let (measure, event) = (change.measure, event(scope, catalog, change, &details));
    let finding = Finding::Change { measure, figure, when, time: change.time };
    let population = change.population.labels(catalog);
    let mut insight = Insight {
        cause: change.cause,
        stat: figure.name(),
        before,
        after,
        interval,
        sessions: change.sessions,
        affected_ms: change.affected_ms,
        details,
        ..scope.insight(measure.name(), kind, finding, population, evidence)
    };

    let subject = if when == When::FromDate { month(&event.name) } else { &event.name };
    let (signal, subject) = match measure {
        Measure::Errors => (Signal::Lag.name(), format!("errors {subject}")),
        Measure::Blocked => (measure.name(), format!("{subject} {signature}")),
        _ => (measure.name(), subject.into()),
    };
    insight.id = insight.id_for(signal, &insight.population, &subject);
    if scope.env.is_none() {
        let of_model = |model: &u32| [("model".into(), catalog.text(Label::MODEL, *model).into())];
        let populations = change.models.iter().map(of_model).map(Labels::from).chain([[].into()]);
        insight.other_ids =
            populations.map(|each| insight.id_for(signal, &each, &subject)).collect();
    }
    let rank = match measure {
        Measure::Latency(Signal::Lag) | Measure::Unclean => 0,
        Measure::Blocked => 2,
        _ => 1,
    };
    Symptom::of_change(insight, rank, event)
}
