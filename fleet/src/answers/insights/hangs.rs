//! Tells of hang signatures that a release added or made heavier, and names those behind a regression in `lag`.

use super::fleet::Fleet;
use super::impostors::Impostor;
use super::{Details, Evidence, Insight, Kind, Scope};
use crate::answers::hangs::Hangs;
use crate::answers::hangs::growth::{Growth, Session, Sessions, Sides};
use crate::answers::hangs::signatures::{Id, Name};
use crate::model::query::{Condition, Dimension};
use crate::model::text::{excerpt, figure, printable};
use crate::model::time::parse_moment;
use crate::stats::changes::Cause;
use crate::stats::significance::ELSEWHERE_P;
use anyhow::Result;
use loopscope_summary::Labels;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// In an insight's `signal`.
pub const SIGNAL: &str = "hangs";
const MOST_NAMED: usize = 3;
/// A signature behind a regression is a lead and no discovery of its own, so it is held to a plain test.
const LEAD_P: f64 = 0.05;
/// One that gained less than this share of the greatest gain is not worth following.
const LEAST_LEAD_SHARE: f64 = 0.1;

/// A signature that grew. Rates are blocked seconds an hour.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs, reason = "docs/insights.md defines each field")]
pub struct Grown {
    #[serde(flatten)]
    pub name: Name,
    pub before: f64,
    pub after: f64,
    pub is_tested: bool,
    pub link: String,
}

impl Grown {
    fn new(growth: &Growth, evidence: &Evidence) -> Self {
        Self {
            name: growth.name.clone(),
            before: growth.shift.before,
            after: growth.shift.after,
            is_tested: growth.shift.test.is_some(),
            link: evidence.signature_link(&growth.version, &growth.name.id.to_string()),
        }
    }

    /// How it changed, in words.
    pub fn change(&self) -> String {
        let from = if self.before == 0.0 {
            "new, ".into()
        } else {
            format!("{} → ", figure(self.before))
        };
        format!(
            "{from}{} s/h{}",
            figure(self.after),
            if self.is_tested { "" } else { ", too few sessions to test" }
        )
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
        let [before, after, low, high] =
            [shift.before, shift.after, interval[0], interval[1]].map(figure);
        let earlier = if shift.before == 0.0 {
            "it is new".into()
        } else {
            format!("earlier versions had {before}")
        };
        let summary = format!(
            "On {}, {} blocks the main thread for {after} s an hour (95% interval {low} to {high}) in version \
             {version}; {earlier}.",
            self.scope.name(&population),
            excerpt(&name.signature),
        );
        let conditions = self.impostor_filters.get(&population).cloned().unwrap_or_default();
        let evidence = Evidence { conditions, ..Evidence::of_release(version) };
        let subject = format!("{version} {}", name.id);
        let common = self.scope.insight_about(
            SIGNAL,
            Kind::Regression,
            Cause::App,
            population,
            &subject,
            evidence,
        );
        let grown = Grown::new(&test.growth, &common.evidence);
        let represented_ms = self.release(sessions, &[], |own| test.covers(own)).represented_ms();
        Insight {
            stat: "rate".into(),
            before: shift.before,
            after: shift.after,
            interval,
            summary: printable(&summary),
            sessions: shift.sessions.map(|sessions| sessions as u64),
            affected_ms: (represented_ms * self.hangs.one_in as f64) as u64,
            link: grown.link.clone(),
            details: Details {
                version: Some(version.clone()),
                unit: Some("s/h"),
                signatures: vec![grown],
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
        insight.details.signatures =
            worthwhile.take(MOST_NAMED).map(|lead| Grown::new(lead, evidence)).collect();
        // A greater gain that failed its test may still be the real one, and then the sentence names none.
        if let Some(first) = leads.first().filter(|first| first.shift.gain() == greatest) {
            let sentence = insight.summary.trim_end_matches('.');
            insight.summary = format!(
                "{sentence}; blocked time grew most in {}.",
                excerpt(&first.name.signature)
            );
        }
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
