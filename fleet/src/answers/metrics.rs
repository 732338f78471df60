//! An app's metrics by device and version, after the resources of Apple's Power and Performance
//! API.

use super::datasets::{Device, Measure, Metric};
use super::{apps, served_insights};
use crate::answers::insights::{self, Insight, Kind, Note};
use crate::model::group::Group;
use crate::model::query::{
    Condition, Detail, Dimension, Filter, Query, Selection, comparable_within,
};
use crate::model::query::{NotFound, Parameters, bad_request};
use crate::model::signal::Signal;
use crate::model::text::excerpt;
use crate::store::Store;
use anyhow::{Result, anyhow, ensure};
use std::collections::{BTreeMap, BTreeSet};

const METRIC_TYPE: &str = "filter[metricType]";
const DEVICE_TYPE: &str = "filter[deviceType]";
/// The most models in one metric.
const MOST_DEVICES: usize = 200;
const DEFAULT_DEVICES: usize = 50;
/// The device that stands for the whole fleet.
const ALL_DEVICES: &str = "all_devices";

/// What was asked for, as the user wrote it.
pub struct Request {
    /// The app's name.
    pub app: String,
    /// The metrics' identifiers; all of them if empty.
    pub metric_types: Vec<String>,
    /// Models, or `all_devices`; all of them if empty.
    pub devices: BTreeSet<String>,
    /// How many models.
    pub limit: Option<usize>,
    /// Which data.
    pub selection: Selection,
}

/// The answer.
#[derive(Default)]
#[allow(missing_docs, reason = "docs/read-api.md defines each field")]
pub struct Metrics {
    pub app: String,
    pub latest_version: Option<String>,
    pub versions: Vec<String>,
    pub synthetic: bool,
    pub insights: Option<Findings>,
    pub omitted_devices: usize,
    pub metrics: Vec<Metric>,
}

/// The insights about the metrics.
#[derive(Default)]
#[allow(missing_docs, reason = "as in Metrics")]
pub struct Findings {
    pub regressions: Vec<Insight>,
    pub trending_up: Vec<Insight>,
    pub others: Vec<Insight>,
    /// Those of each signal's analysis, so some repeat.
    pub notes: Vec<Note>,
}

impl Request {
    /// What a URL can give, beside the selection.
    pub const PARAMETERS: &[&str] = &[METRIC_TYPE, DEVICE_TYPE, "limit"];

    /// The request about `app` in a URL.
    pub fn from_parameters(app: String, given: &Parameters) -> Result<Self> {
        let limit = given.number("limit").ok().filter(|limit| *limit <= Some(MOST_DEVICES));
        let limit = limit.ok_or_else(|| {
            bad_request(anyhow!("limit must be a whole number up to {MOST_DEVICES}"))
        })?;
        Ok(Self {
            app,
            metric_types: given.list(METRIC_TYPE),
            // A model's name can have a comma in it, so each value also counts as a whole.
            devices: given.list(DEVICE_TYPE).into_iter().chain(given.all(DEVICE_TYPE)).collect(),
            limit,
            selection: given.selection(),
        })
    }

    /// The metrics of the latest version and those before it, with insights.
    pub fn of_recent_versions(
        &self,
        store: &dyn Store,
        budgets: &[String],
        now_ms: i64,
    ) -> Result<Metrics> {
        let (measures, filter) = self.check(store, now_ms)?;
        // The first signal that has samples decides, so that the versions do not depend on the
        // metrics asked for.
        let found = store.signal_names()?.into_iter().find_map(|signal| {
            apps::load(store, &filter, signal).map(|mut all| all.pop()).transpose()
        });
        let (latest_version, versions) = match found.transpose()? {
            Some(app) => (Some(app.latest_version), app.versions),
            None => self.ensure_known(store, None).map(|()| (None, Vec::new()))?,
        };
        let insights = Some(self.findings(store, &measures, budgets, now_ms)?);
        Ok(Metrics {
            latest_version,
            insights,
            ..self.metrics(store, &filter, &measures, versions)?
        })
    }

    /// The metrics of any one version.
    pub fn of_version(&self, store: &dyn Store, version: String, now_ms: i64) -> Result<Metrics> {
        let (measures, filter) = self.check(store, now_ms)?;
        let answer = self.metrics(
            store,
            &filter.and(is("version", &version)),
            &measures,
            vec![version.clone()],
        )?;
        if answer.metrics.is_empty() {
            self.ensure_known(store, None)?;
            self.ensure_known(store, Some(&version))?;
        }
        Ok(answer)
    }

    fn check(&self, store: &dyn Store, now_ms: i64) -> Result<(Vec<Measure>, Filter)> {
        let named = self
            .metric_types
            .iter()
            .map(|name| Measure::parse(name))
            .collect::<Result<BTreeSet<_>>>()?;
        let measures =
            if named.is_empty() { Measure::all().collect() } else { Vec::from_iter(named) };
        let filter = self.selection.resolve(&store.label_names()?, now_ms)?;
        Ok((measures, filter.and(is("app", &self.app))))
    }

    /// Looks past the request's filters: what they leave out is empty, not unknown.
    fn ensure_known(&self, store: &dyn Store, version: Option<&str>) -> Result<()> {
        let conditions = [is("app", &self.app)]
            .into_iter()
            .chain(version.map(|name| is("version", name)))
            .collect();
        let filter = Filter { conditions, ..Filter::default() };
        let mut scans =
            store.signal_names()?.into_iter().map(|signal| scan(store, &filter, signal, &[]));
        let found = scans.find(|groups| !groups.as_ref().is_ok_and(Vec::is_empty)).transpose()?;
        let app = excerpt(&self.app);
        ensure!(
            found.is_some(),
            NotFound(match version {
                Some(version) => format!("app {app:?} has no version {:?}", excerpt(version)),
                None => format!("there is no app {app:?}; see /v1/apps"),
            })
        );
        Ok(())
    }

    fn wants(&self, device: &str) -> bool {
        self.devices.is_empty() || self.devices.contains(device)
    }

    fn metrics(
        &self,
        store: &dyn Store,
        filter: &Filter,
        measures: &[Measure],
        versions: Vec<String>,
    ) -> Result<Metrics> {
        let mut answer = Metrics { app: self.app.clone(), ..Metrics::default() };
        let place = |group: &Group| versions.iter().position(|version| *version == group.key[0]);
        for signal in measures.iter().map(|each| each.signal()).collect::<BTreeSet<_>>() {
            let recent = |by| {
                let mut groups = scan(store, filter, signal, by)?;
                groups.retain(|group| place(group).is_some());
                groups.sort_by_key(place);
                anyhow::Ok(groups)
            };
            let whole = recent(&["version"][..])?;
            if whole.is_empty() {
                continue;
            }
            answer.synthetic |= whole.iter().any(|group| group.has_synthetic);
            let by_model = recent(&["version", "model"])?;
            let mut devices = self.models(&by_model);
            let limit = self.limit.unwrap_or(DEFAULT_DEVICES);
            answer.omitted_devices =
                answer.omitted_devices.max(devices.len().saturating_sub(limit));
            devices.truncate(limit);
            devices.splice(
                ..0,
                self.wants(ALL_DEVICES).then(|| (ALL_DEVICES, whole.iter().collect())),
            );
            let metrics = measures
                .iter()
                .filter(|each| each.signal() == signal)
                .map(|each| each.metric(&devices));
            answer.metrics.extend(metrics.filter(|metric| !metric.datasets.is_empty()));
        }
        Ok(Metrics { versions, ..answer })
    }

    /// The models that are wanted, those with the most sessions first.
    fn models<'a>(&self, groups: &'a [Group]) -> Vec<Device<'a>> {
        let mut models = BTreeMap::<&str, Vec<_>>::new();
        groups.iter().for_each(|group| models.entry(&group.key[1]).or_default().push(group));
        // A device must not be able to pass for the whole fleet.
        models.retain(|model, _| !["", ALL_DEVICES].contains(model) && self.wants(model));
        let mut models: Vec<_> = models.into_iter().collect();
        models.sort_by_key(|(_, groups)| {
            std::cmp::Reverse(groups.iter().map(|group| group.sessions).sum::<u64>())
        });
        models
    }

    fn findings(
        &self,
        store: &dyn Store,
        measures: &[Measure],
        budgets: &[String],
        now_ms: i64,
    ) -> Result<Findings> {
        // Each signal is an analysis of its own, too costly to run unasked.
        let asked = measures.iter().filter(|measure| {
            !self.metric_types.is_empty() || **measure == Measure::Latency(Signal::Lag)
        });
        let signals: BTreeSet<_> = asked.flat_map(|measure| measure.analyses()).collect();
        let mut selection = self.selection.clone();
        selection.conditions.push(is("app", &self.app).to_string());
        let (mut findings, mut seen) = (Findings::default(), BTreeSet::new());
        for signal in signals {
            let request = insights::Request {
                signal: Some(signal.into()),
                selection: selection.clone(),
                ..Default::default()
            };
            let answer = served_insights::find(store, request, budgets, now_ms)?;
            findings.notes.extend(answer.notes);
            for insight in answer.insights {
                let is_wanted =
                    insight.population.get("model").is_none_or(|model| self.wants(model));
                let list = match insight.kind {
                    Kind::Regression => &mut findings.regressions,
                    Kind::Trend if insight.after > insight.before => &mut findings.trending_up,
                    _ => &mut findings.others,
                };
                list.extend((is_wanted && seen.insert(insight.id.clone())).then_some(insight));
            }
        }
        Ok(findings)
    }
}

fn is(dimension: &str, value: &str) -> Condition {
    Condition::equals(Dimension::named(dimension), value)
}

/// The groups that have samples.
fn scan(store: &dyn Store, filter: &Filter, signal: Signal, by: &[&str]) -> Result<Vec<Group>> {
    let by =
        by.iter().map(|name| Dimension::named(name)).chain(comparable_within(signal)).collect();
    let mut groups = store.groups(&Query::new(filter.clone(), by, signal, Detail::Cohorts))?;
    groups.retain(|group| group.samples > 0);
    Ok(groups)
}
