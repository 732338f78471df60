//! Tells of hang signatures that a release added or made heavier, and names those behind a regression in `lag`.

use super::fleet::Fleet;
use super::impostors::Impostor;
use super::insight::{Details, Evidence, Finding, Insight, Kind};
use super::insight::{Grown, HANGS};
use super::scope::Scope;
use crate::answers::hangs::Hangs;
use crate::answers::hangs::growth::{Growth, Session, Sessions, Sides};
use crate::answers::hangs::signatures::Id;
use crate::model::query::{Condition, Dimension};
use crate::model::time::parse_moment;
use crate::stats::changes::Cause;
use crate::stats::significance::ELSEWHERE_P;
use anyhow::Result;
use loopscope_summary::Labels;
use std::collections::{BTreeMap, BTreeSet};

const MOST_NAMED: usize = 3;
/// A signature behind a regression is a lead and no discovery of its own, so it is held to a plain test.
const LEAD_P: f64 = 0.05;
/// One that gained less than this share of the greatest gain is not worth following.
const LEAST_LEAD_SHARE: f64 = 0.1;

fn grown(growth: &Growth) -> Grown {
    Grown {
        name: growth.name.clone(),
        before: growth.shift.before,
        after: growth.shift.after,
        is_tested: growth.shift.test.is_some(),
        version: growth.version.clone(),
    }
}

/// One signature in the latest version against the earlier ones.
pub struct Test {
    /// `None` for all devices.
    model: Option<String>,
    growth: Growth,
    pub p_value: f64,
}

/// One app's evidence, in the versions that are compared.
pub struct Watched<'a> {
    scope: &'a Scope<'a>,
    hangs: Hangs,
    /// The sessions of impostors.
    false_sessions: BTreeSet<String>,
    impostor_filters: BTreeMap<Labels, Vec<String>>,
}

impl<'a> Watched<'a> {
    pub fn load(scope: &'a Scope, fleet: &Fleet, impostors: &[Impostor]) -> Result<Self> {
        let compared = fleet.releases.compared();
        let versions =
            fleet.releases.names.get(compared.oldest as usize..=compared.latest as usize);
        let hangs = Hangs::of_versions(
            scope.store,
            &scope.filter,
            versions.unwrap_or_default(),
            &scope.plan.alike,
        )?;
        let markers = impostors.iter().filter_map(Impostor::dimension);
        let by: Vec<_> =
            ["model", "chipset"].map(Dimension::named).into_iter().chain(markers).collect();
        let is_false = |session: &&Session| {
            let key: Vec<_> =
                by.iter().map(|dimension| session.first.value(&dimension.0)).collect();
            impostors.iter().any(|impostor| impostor.includes(&by, &key))
        };
        let false_sessions = hangs
            .sessions()
            .all
            .iter()
            .filter(is_false)
            .map(|session| session.first.session.clone())
            .collect();
        Ok(Self { scope, hangs, false_sessions, impostor_filters: fleet.impostor_filters.clone() })
    }

    fn is_real(&self, session: &Session) -> bool {
        !self.false_sessions.contains(&session.first.session)
    }

    /// The latest version against the earlier ones, among the models that are wanted.
    fn release<'s, 'e>(
        &self,
        sessions: &'s Sessions<'e>,
        held: &[&str],
        is_wanted: impl Fn(&str) -> bool,
    ) -> Sides<'s, 'e> {
        sessions.sides(&[&["firmware"], held].concat(), |session| {
            (is_wanted(model_of(session)) && self.is_real(session))
                .then(|| sessions.is_chosen(session))
        })
    }

    /// Tests the signatures of each model, and of all devices. Code decides them, so chipsets would only repeat models.
    pub fn tests(&self) -> Vec<Test> {
        let sessions = self.hangs.sessions();
        let models: BTreeSet<_> =
            sessions.all.iter().map(model_of).filter(|model| !model.is_empty()).collect();
        let test = |model: Option<&str>| {
            let compared = self
                .release(&sessions, &[], |own| model.is_none_or(|model| model == own))
                .compare();
            let model = model.map(String::from);
            let test = move |growth: Growth| {
                Some(Test { model: model.clone(), p_value: growth.shift.test?.p_value, growth })
            };
            compared.into_iter().filter_map(test)
        };
        models.into_iter().map(Some).chain([None]).flat_map(test).collect()
    }

    /// Each signature that grew is told for all devices, or else for each of the few models that account for it.
    pub fn insights(&self, tests: &[Test], limit: f64) -> Vec<Insight> {
        let sessions = self.hangs.sessions();
        let has_grown =
            |growth: &Growth, limit| growth.shift.gain() > 0.0 && growth.shift.is_found(limit);
        let mut found = BTreeMap::<Id, Vec<&Test>>::new();
        for test in tests
            .iter()
            .filter(|test| has_grown(&test.growth, limit) && !self.follows_time(&sessions, test))
        {
            found.entry(test.growth.name.id).or_default().push(test);
        }
        let mut insights = Vec::new();
        for (id, found) in found {
            let (models, all): (Vec<_>, Vec<_>) =
                found.into_iter().partition(|test| test.model.is_some());
            let tested = tests
                .iter()
                .filter(|test| test.growth.name.id == id && test.model.is_some())
                .count();
            let is_untold =
                |own: &str| models.iter().all(|test| test.model.as_deref() != Some(own));
            let is_general = models.is_empty()
                || models.len() > 1 && models.len() * 2 > tested
                || (self.release(&sessions, &[], is_untold).compare_one(id))
                    .is_some_and(|elsewhere| has_grown(&elsewhere, ELSEWHERE_P));
            let told = if is_general && !all.is_empty() { all } else { models };
            insights.extend(told.into_iter().map(|test| self.insight(&sessions, test)));
        }
        insights
    }

    /// Whether the gain is gone between sessions of the same day: then something else came during the roll-out.
    fn follows_time(&self, sessions: &Sessions, test: &Test) -> bool {
        let same_day = self
            .release(sessions, &["day"], |own| test.covers(own))
            .compare_one(test.growth.name.id);
        same_day.is_some_and(|Growth { shift, .. }| {
            let is_smaller = |high: f64| high - shift.before < test.growth.shift.gain();
            !(shift.gain() > 0.0 && shift.is_found(ELSEWHERE_P))
                && shift.test.is_some_and(|own| is_smaller(own.interval[1]))
        })
    }

    fn insight(&self, sessions: &Sessions, test: &Test) -> Insight {
        let Growth { name, version, shift } = &test.growth;
        let population: Labels =
            test.model.iter().map(|model| ("model".into(), model.clone())).collect();
        let interval = shift.test.map_or([shift.after; 2], |test| test.interval);
        let conditions = self.impostor_filters.get(&population).cloned().unwrap_or_default();
        let evidence = Evidence { conditions, ..Evidence::of_release(version) };
        let subject = format!("{version} {}", name.id);
        let common = self.scope.insight_about(
            HANGS,
            Kind::Regression,
            Cause::App,
            population,
            &subject,
            evidence,
        );
        let represented_ms = self.release(sessions, &[], |own| test.covers(own)).represented_ms();
        Insight {
            stat: "rate".into(),
            before: shift.before,
            after: shift.after,
            interval,
            finding: Finding::Hang,
            sessions: shift.sessions.map(|sessions| sessions as u64),
            affected_ms: (represented_ms * self.hangs.one_in as f64) as u64,
            signatures: vec![grown(&test.growth)],
            details: Details {
                version: Some(version.clone()),
                unit: Some("s/h"),
                ..Details::default()
            },
            ..common
        }
    }

    /// Adds to a regression in `lag` the signatures that grew most between its two sides.
    pub fn explain(&self, insight: &mut Insight) -> Result<()> {
        let evidence = &insight.evidence;
        let parse = |texts: &[String]| -> Result<Vec<_>> {
            texts.iter().map(|text| Condition::parse(text, &self.scope.plan.known)).collect()
        };
        let (earlier, later) = (parse(&evidence.before)?, parse(&evidence.after)?);
        let split_ms = evidence.split.as_deref().map(|day| parse_moment(day, 0)).transpose()?;
        let is_after = |session: &Session| {
            let holds = |all: &[Condition]| {
                all.iter().all(|each| each.accepts(&session.first.value(&each.dimension.0)))
            };
            let is_member =
                insight.population.iter().all(|(name, value)| session.first.value(name) == *value);
            let by_labels = || (holds(&earlier) != holds(&later)).then(|| holds(&later));
            let side =
                split_ms.map(|split_ms| session.first.time_ms >= split_ms).or_else(by_labels);
            side.filter(|_| is_member && self.is_real(session))
        };
        let held: &[_] = match insight.cause {
            Cause::App => &["firmware"],
            Cause::Firmware => &["version"],
            Cause::Confounded => &[],
            Cause::Unknown => &["version", "firmware"],
        };
        let mut leads = self.hangs.sessions().sides(held, is_after).compare();
        let greatest = leads.iter().map(|lead| lead.shift.gain()).fold(0.0, f64::max);
        leads.retain(|Growth { shift, .. }| {
            shift.gain() > 0.0
                && if shift.has_enough_sessions() {
                    shift.is_found(LEAD_P)
                } else {
                    shift.is_large()
                }
        });
        leads.sort_by(|a, b| b.shift.gain().total_cmp(&a.shift.gain()));
        let worthwhile =
            leads.iter().filter(|lead| lead.shift.gain() >= LEAST_LEAD_SHARE * greatest);
        insight.signatures = worthwhile.take(MOST_NAMED).map(grown).collect();
        // A greater gain that failed its test may still be the real one, and then the sentence names none.
        insight.has_leading_signature =
            leads.first().is_some_and(|first| first.shift.gain() == greatest);
        Ok(())
    }
}

impl Test {
    fn covers(&self, model: &str) -> bool {
        self.model.as_ref().is_none_or(|own| own == model)
    }
}

fn model_of<'a>(session: &'a Session) -> &'a str {
    session.first.labels.get("model").map_or("", String::as_str)
}
