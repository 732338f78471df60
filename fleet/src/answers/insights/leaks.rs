//! Tests each version and screen for a leak.

use super::insight::{Details, Evidence, Finding, Insight, Kind};
use super::insight::{LeakDetails, MEMORY};
use super::problems::Symptom;
use super::scope::{Scope, hash};
use crate::answers::memory::sessions::{self, SCREEN, Session, during_visits};
use crate::answers::memory::{Gauge, Source};
use crate::answers::table::row_of_attachment;
use crate::model::query::{Dimension, Filter};
use crate::model::time::{self, HOUR_MS};
use crate::stats::changes::{Cause, Factor};
use crate::stats::comparison::{Alike, Figure, Held, Sample};
use crate::stats::leaks::{self, Growth, growth};
use crate::stats::table::{Catalog, Label, Measure, Reading, Row, Series, count_sessions};
use crate::store::Store;
use anyhow::Result;
use loopscope_summary::Labels;
use serde_json::json;
use std::collections::BTreeMap;

/// The sessions of one version, source and browser engine.
pub struct Test {
    version: String,
    /// `None` for whole sessions.
    screen: Option<String>,
    source: Source,
    browser: String,
    growth: Growth,
    /// One for each session that has a trend.
    rows: Vec<Row>,
    affected_ms: f64,
}

/// What some sessions show in one place.
#[derive(Default)]
struct Place {
    judged: Vec<leaks::Session>,
    rows: Vec<Row>,
    represented_ms: f64,
}

pub fn test(store: &dyn Store, filter: &Filter, catalog: &mut Catalog) -> Result<Vec<Test>> {
    let loaded = sessions::load(store, filter, &[Dimension::named("version")])?;
    let mut tests = Vec::new();
    for ((key, browser), sessions) in &loaded.sessions {
        for source in Source::ALL {
            for (screen, place) in by_screen(sessions, source, catalog) {
                tests.extend(growth(&place.judged).map(|growth| Test {
                    version: key[0].clone(),
                    screen: screen.map(String::from),
                    source,
                    browser: browser.clone(),
                    growth,
                    rows: place.rows,
                    affected_ms: place.represented_ms,
                }));
            }
        }
    }
    Ok(tests)
}

/// What the sessions show on each screen and, under `None`, as a whole.
fn by_screen<'a>(
    sessions: &'a [Session],
    source: Source,
    catalog: &mut Catalog,
) -> BTreeMap<Option<&'a str>, Place> {
    let mut places = BTreeMap::<_, Place>::new();
    for session in sessions {
        let mut add = |screen, judged: leaks::Session, represented_ms| {
            let (place, (rise_mb, hours)) = (places.entry(screen).or_default(), judged.rise());
            place.rows.extend((hours > 0.0).then(|| Row {
                whole: hours as f32,
                reading: Reading::Part(rise_mb as f32),
                ..row_of_attachment(&session.window, catalog)
            }));
            place.judged.push(judged);
            place.represented_ms += represented_ms;
        };
        let all_ms = session.represented_ms(session.points(Gauge::Used(source)));
        add(None, session.overall(source), all_ms);
        let screens = session.screens(source).into_iter();
        for (screen, points) in screens.filter(|(screen, _)| !screen.is_empty()) {
            let cohort = session.window.cohort;
            let judged = leaks::Session { cohort, ..during_visits([&points], source) };
            add(Some(screen), judged, session.represented_ms(points.iter().copied()));
        }
    }
    places
}

/// One insight for each version and screen that leaks. A version is named alone only if no screen
/// takes the blame.
pub fn insights(
    scope: &Scope,
    catalog: &Catalog,
    tests: &[Test],
    false_alarm_rate: f64,
) -> Vec<Symptom> {
    let limit = false_alarm_rate / tests.len() as f64;
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for test in tests.iter().filter(|test| test.growth.is_leak && test.growth.p_value <= limit) {
        found.entry((&test.version, &test.screen)).or_default().push(test);
    }
    let has_screen =
        |version| found.keys().any(|(other, screen)| *other == version && screen.is_some());
    let told =
        found.iter().filter(|((version, screen), _)| screen.is_some() || !has_screen(*version));
    told.filter_map(|(_, own)| {
        // Rates from different sources and engines do not add up, so the most widely seen one
        // speaks for the rest.
        let widest = own.iter().max_by(|a, b| a.affected_ms.total_cmp(&b.affected_ms))?;
        let same_source = own.iter().filter(|test| test.source == widest.source);
        let affected_ms = same_source.clone().map(|test| test.affected_ms).sum::<f64>() as u64;
        let mut insight = Insight { affected_ms, ..widest.insight(scope, same_source.count() - 1) };
        if let Some((version, rate, sessions)) = widest.before(scope, catalog, tests) {
            (insight.before, insight.sessions[0]) = (rate, sessions);
            insight.details.reference_versions = vec![version.into()];
        }
        // A leak stays one problem in each version that has it.
        Some(Symptom::of_problem(insight, &json!([scope.env, widest.screen])))
    })
    .collect()
}

impl Test {
    /// The newest earlier version among `all` that can be compared like for like, with its MB an
    /// hour and its sessions. It shows whether this version brought the leak.
    fn before<'a>(
        &self,
        scope: &Scope,
        catalog: &Catalog,
        all: &'a [Self],
    ) -> Option<(&'a str, f64, u64)> {
        let alike = Alike::new(catalog, Measure::Memory, &[]);
        let compare = |version: &String| {
            let key = (version, &self.screen, self.source, &self.browser);
            let earlier =
                all.iter().find(|it| (&it.version, &it.screen, it.source, &it.browser) == key)?;
            let series = Series::new(Measure::Memory, [&earlier.rows[..], &self.rows].concat());
            let rows = series.rows.iter().collect();
            let sample = Sample::new(catalog, series.measure, &alike, rows, vec![Figure::Rate]);
            let number = |test: &Self| catalog.number(Label::VERSION, &test.version);
            let release = Factor::Release { before: number(earlier)?, after: number(self)? };
            let estimate = release.tests(&sample, Held { firmware: true, ..Held::default() })[0]?;
            let rate = (estimate.before * 1e3).round() / 1e3;
            Some((&*earlier.version, rate, count_sessions(catalog, &earlier.rows)))
        };
        let names = scope.releases.names.iter().rev();
        names.skip_while(|name| **name != self.version).skip(1).find_map(compare)
    }

    fn insight(&self, scope: &Scope, other_engines: usize) -> Insight {
        let mut population = Labels::from([("version".into(), self.version.clone())]);
        population.extend(self.screen.clone().map(|screen| (SCREEN.into(), screen)));
        let (finding, evidence) = (Finding::Leak { other_engines }, Evidence::default());
        let common = scope.insight(MEMORY, Kind::Leak, finding, population, evidence);
        let first_hour = self.rows.iter().map(|row| i64::from(row.hour)).min();
        Insight {
            id: hash(&json!([scope.app, Kind::Leak, common.population])),
            cause: Cause::App,
            stat: "rate".into(),
            after: self.growth.rate,
            interval: self.growth.interval,
            sessions: [0, self.growth.sessions as u64],
            details: Details {
                version: Some(self.version.clone()),
                since: first_hour.map(|hour| time::day(hour * HOUR_MS)),
                unit: Some("MB/h"),
                leak: Some(LeakDetails { source: self.source, browser: self.browser.clone() }),
                ..Details::default()
            },
            ..common
        }
    }
}
