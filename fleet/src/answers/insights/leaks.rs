//! Tests each version and screen for a leak.

use super::insight::{Details, Evidence, Finding, Insight, Kind};
use super::insight::{LeakDetails, MEMORY};
use super::scope::Scope;
use crate::answers::memory::sessions::{self, SCREEN, Session, during_visits};
use crate::answers::memory::{Gauge, Source};
use crate::model::query::Dimension;
use crate::stats::changes::Cause;
use crate::stats::leaks::{self, Growth, growth};
use anyhow::Result;
use loopscope_summary::Labels;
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

impl Test {
    pub fn p_value(&self) -> f64 {
        self.growth.p_value
    }
}

pub fn test(scope: &Scope) -> Result<Vec<Test>> {
    let loaded = sessions::load(scope.store, &scope.filter, &[Dimension::named("version")])?;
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
                        affected_ms: represented_ms * loaded.one_in as f64,
                    })
                },
            ));
        }
    }
    Ok(tests)
}

/// What the sessions show on each screen and, under `None`, as a whole; and the time that they stand for.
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
                during_visits([&points], source),
                session.represented_ms(points.iter().copied()),
            );
        }
    }
    places
}

/// One insight for each version and screen that leaks. A version is named alone only if no screen takes the blame.
pub fn insights(scope: &Scope, tests: &[Test], limit: f64) -> Vec<Insight> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for test in tests.iter().filter(|test| test.growth.is_leak && test.p_value() <= limit) {
        found.entry((&test.version, &test.screen)).or_default().push(test);
    }
    let has_screen =
        |version| found.keys().any(|(other, screen)| *other == version && screen.is_some());
    let told =
        found.iter().filter(|((version, screen), _)| screen.is_some() || !has_screen(*version));
    told.filter_map(|(_, tests)| {
        // Rates from different sources and engines do not add up, so the most widely seen one speaks for the rest.
        let widest = tests.iter().max_by(|a, b| a.affected_ms.total_cmp(&b.affected_ms))?;
        let same_source = tests.iter().filter(|test| test.source == widest.source);
        let affected_ms = same_source.clone().map(|test| test.affected_ms).sum::<f64>() as u64;
        Some(Insight { affected_ms, ..widest.insight(scope, same_source.count() - 1) })
    })
    .collect()
}

impl Test {
    fn insight(&self, scope: &Scope, other_engines: usize) -> Insight {
        let mut population = Labels::from([("version".into(), self.version.clone())]);
        population.extend(self.screen.clone().map(|screen| (SCREEN.into(), screen)));
        // Not the common id, which varies with the signal that was asked for.
        let identity = serde_json::json!([scope.app, Kind::Leak, population]).to_string();
        let common = scope.insight(Kind::Leak, Cause::App, population, "", Evidence::default());
        Insight {
            id: format!("{:016x}", xxhash_rust::xxh3::xxh3_64(identity.as_bytes())),
            signal: MEMORY.into(),
            stat: "rate".into(),
            after: self.growth.rate,
            interval: self.growth.interval,
            finding: Finding::Leak { other_engines },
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
