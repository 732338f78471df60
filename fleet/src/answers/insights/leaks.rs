//! Tests each version and screen for a leak.

use super::insight::{Details, Evidence, Finding, Insight, Kind};
use super::insight::{LeakDetails, MEMORY};
use super::problems::Symptom;
use super::scope::{Scope, hash};
use crate::answers::memory::sessions::{self, SCREEN, Session, during_visits};
use crate::answers::memory::{Gauge, Source};
use crate::model::query::{Dimension, Filter};
use crate::stats::changes::Cause;
use crate::stats::leaks::{self, Growth, growth};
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
    affected_ms: f64,
}

pub fn test(store: &dyn Store, filter: &Filter) -> Result<Vec<Test>> {
    let loaded = sessions::load(store, filter, &[Dimension::named("version")])?;
    let mut tests = Vec::new();
    for ((key, browser), sessions) in &loaded.sessions {
        for source in Source::ALL {
            tests.extend(by_screen(sessions, source).into_iter().filter_map(
                |(screen, (judged, represented_ms))| {
                    Some(Test {
                        version: key[0].clone(),
                        screen: screen.map(String::from),
                        source,
                        browser: browser.clone(),
                        growth: growth(&judged)?,
                        affected_ms: represented_ms,
                    })
                },
            ));
        }
    }
    Ok(tests)
}

/// What the sessions show on each screen and, under `None`, as a whole; and the time that they
/// stand for.
fn by_screen(
    sessions: &[Session],
    source: Source,
) -> BTreeMap<Option<&str>, (Vec<leaks::Session>, f64)> {
    let mut places = BTreeMap::<_, (Vec<_>, f64)>::new();
    let mut add = |screen, judged, represented_ms| {
        let place = places.entry(screen).or_default();
        place.0.push(judged);
        place.1 += represented_ms;
    };
    for session in sessions {
        add(
            None,
            session.overall(source),
            session.represented_ms(session.points(Gauge::Used(source))),
        );
        for (screen, points) in
            session.screens(source).into_iter().filter(|(screen, _)| !screen.is_empty())
        {
            add(
                Some(screen),
                leaks::Session { cohort: session.cohort, ..during_visits([&points], source) },
                session.represented_ms(points.iter().copied()),
            );
        }
    }
    places
}

/// One insight for each version and screen that leaks. A version is named alone only if no screen
/// takes the blame.
pub fn insights(scope: &Scope, tests: &[Test], false_alarm_rate: f64) -> Vec<Symptom> {
    let limit = false_alarm_rate / tests.len() as f64;
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for test in tests.iter().filter(|test| test.growth.is_leak && test.growth.p_value <= limit) {
        found.entry((&test.version, &test.screen)).or_default().push(test);
    }
    let has_screen =
        |version| found.keys().any(|(other, screen)| *other == version && screen.is_some());
    let told =
        found.iter().filter(|((version, screen), _)| screen.is_some() || !has_screen(*version));
    told.filter_map(|(_, tests)| {
        // Rates from different sources and engines do not add up, so the most widely seen one
        // speaks for the rest.
        let widest = tests.iter().max_by(|a, b| a.affected_ms.total_cmp(&b.affected_ms))?;
        let same_source = tests.iter().filter(|test| test.source == widest.source);
        let affected_ms = same_source.clone().map(|test| test.affected_ms).sum::<f64>() as u64;
        let insight = Insight { affected_ms, ..widest.insight(scope, same_source.count() - 1) };
        // A leak stays one problem in each version that has it.
        Some(Symptom::of_problem(insight, &json!([scope.env, widest.screen])))
    })
    .collect()
}

impl Test {
    fn insight(&self, scope: &Scope, other_engines: usize) -> Insight {
        let mut population = Labels::from([("version".into(), self.version.clone())]);
        population.extend(self.screen.clone().map(|screen| (SCREEN.into(), screen)));
        let (finding, evidence) = (Finding::Leak { other_engines }, Evidence::default());
        let common = scope.insight(MEMORY, Kind::Leak, finding, population, evidence);
        Insight {
            id: hash(&json!([scope.app, Kind::Leak, common.population])),
            cause: Cause::App,
            stat: "rate".into(),
            after: self.growth.rate,
            interval: self.growth.interval,
            sessions: [0, self.growth.sessions as u64],
            details: Details {
                version: Some(self.version.clone()),
                unit: Some("MB/h"),
                leak: Some(LeakDetails { source: self.source, browser: self.browser.clone() }),
                ..Details::default()
            },
            ..common
        }
    }
}
