//! The data that one analysis looks at, and what its insights have in common.

use super::insight::{Details, Evidence, Finding, Insight, Kind, Note};
use super::request::Plan;
use crate::answers::table::{Impostors, Table, identity_dimensions};
use crate::model::query::{BadRequest, Condition, Dimension, Filter};
use crate::stats::changes::{Cause, Population};
use crate::stats::releases::Releases;
use crate::stats::table::{Catalog, Label, MISSING, Row, Series, divide_all};
use anyhow::{Result, ensure};
use loopscope_summary::Labels;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Summaries without an `env` belong with those that have one of these.
const PRODUCTION: [&str; 3] = ["production", "prod", "live"];

/// One app in one `env`.
pub struct Scope {
    pub app: String,
    /// `None` for the app's largest.
    pub env: Option<String>,
    /// The values of `env` that it has.
    envs: Vec<String>,
    /// The plan's filter, and what selects this app and `env`.
    pub filter: Filter,
    /// Whether the store has other apps, so that this one must be named.
    pub is_one_of_many: bool,
    is_synthetic: bool,
    /// Those of the whole app.
    pub impostors: Impostors,
    pub releases: Releases,
    is_latest_given: bool,
    asked: Vec<(&'static str, String)>,
}

/// An id that stays the same for the same `identity`.
pub fn hash(identity: &Value) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(identity.to_string().as_bytes()))
}

pub fn is(dimension: &str, value: &str) -> Condition {
    Condition::equals(Dimension::named(dimension), value)
}

/// The values of `env` that belong together, those with the most rows first.
fn environments(catalog: &Catalog, rows: &[&Row]) -> Vec<Vec<String>> {
    let mut sizes = BTreeMap::<_, usize>::new();
    rows.iter().for_each(|row| *sizes.entry(row.value(catalog, Label::ENV)).or_default() += 1);
    let mut groups = BTreeMap::<_, (usize, Vec<String>)>::new();
    for (env, size) in sizes {
        let name = catalog.text(Label::ENV, env);
        let is_production = env == MISSING || PRODUCTION.contains(&&*name.to_lowercase());
        let group = groups.entry(if is_production { "" } else { name }).or_default();
        group.0 += size;
        group.1.push(name.into());
        group.1.sort();
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
    groups.into_iter().map(|(_, names)| names).collect()
}

impl Scope {
    /// One for each app and `env`. Impostors are found in the table's first series, and versions
    /// are counted in `sessions`, which has a row for each.
    pub fn all(plan: &Plan, table: &Table, sessions: &Series) -> Result<Vec<Self>> {
        let (catalog, main) = (&table.catalog, &table.series[0]);
        let mut of_apps = divide_all(catalog, &main.rows.iter().collect::<Vec<_>>(), Label::APP);
        let apps = divide_all(catalog, &sessions.rows.iter().collect::<Vec<_>>(), Label::APP);
        let mut scopes = Vec::new();
        for (number, sessions) in &apps {
            let app = catalog.text(Label::APP, *number);
            let rows = of_apps.remove(number).unwrap_or_default();
            let identities = identity_dimensions(&plan.known);
            let impostors = Impostors::find(catalog, main.measure, &rows, &identities);
            let groups = environments(catalog, sessions);
            for (place, envs) in groups.iter().enumerate() {
                let mut filter = plan.filter.and(is("app", app));
                let others = groups.iter().filter(|group| *group != envs).flatten();
                filter.conditions.extend(others.map(|env| is("env", env).negated()));
                let mut scope = Self {
                    app: app.into(),
                    env: envs.last().filter(|_| place > 0).cloned(),
                    envs: envs.clone(),
                    filter,
                    is_one_of_many: apps.len() > 1,
                    is_synthetic: table.is_synthetic,
                    impostors: impostors.clone(),
                    releases: Releases::default(),
                    is_latest_given: false,
                    asked: plan.asked.clone(),
                };
                scope.order_versions(catalog, sessions, plan.latest.as_deref());
                scopes.push(scope);
            }
        }
        if let Some(latest) = plan.latest.as_ref().filter(|_| apps.len() == 1) {
            let is_found = scopes.iter().any(|scope| scope.is_latest_given);
            ensure!(is_found, BadRequest(format!("no data that matches has version {latest:?}")));
        }
        scopes.sort_by(|a, b| a.app.cmp(&b.app));
        Ok(scopes)
    }

    fn order_versions(&mut self, catalog: &Catalog, sessions: &[&Row], latest: Option<&str>) {
        let usage = self.select(catalog, sessions.iter().copied()).into_iter().map(|row| {
            let version = catalog.text(Label::VERSION, row.value(catalog, Label::VERSION));
            (version, row.day(), f64::from(row.weight))
        });
        self.releases = Releases::new(usage);
        let names = &self.releases.names;
        if let Some(latest) = names.iter().position(|name| Some(&**name) == latest) {
            self.releases = Releases { names: names.clone(), latest, ..Releases::default() };
            self.is_latest_given = true;
        }
    }

    /// Those of `rows` that are its own, without impostors.
    pub fn select<'a>(
        &self,
        catalog: &Catalog,
        rows: impl IntoIterator<Item = &'a Row>,
    ) -> Vec<&'a Row> {
        let app = catalog.number(Label::APP, &self.app);
        let envs: Vec<_> =
            self.envs.iter().filter_map(|env| catalog.number(Label::ENV, env)).collect();
        let is_own = |row: &&Row| {
            Some(row.value(catalog, Label::APP)) == app
                && envs.contains(&row.value(catalog, Label::ENV))
                && self.impostors.including(catalog, row).is_none()
        };
        // All of that depends on the device, which the rows of a session share.
        let mut last = None;
        let remembered = |row: &&Row| {
            let known = last.filter(|(device, _)| *device == row.device);
            last.insert(known.unwrap_or_else(|| (row.device, is_own(row)))).1
        };
        rows.into_iter().filter(remembered).collect()
    }

    /// The numbers of the versions that are compared, oldest first.
    pub fn versions(&self, catalog: &Catalog) -> Vec<u32> {
        let number = |name: &String| catalog.number(Label::VERSION, name);
        self.releases.compared().iter().filter_map(number).collect()
    }

    /// The conditions that leave out the impostors of `population`.
    pub fn impostor_filter(&self, catalog: &Catalog, population: &Population) -> Vec<String> {
        let impostors = population.0.iter().filter_map(|name| self.impostors.of(*name));
        impostors.flat_map(|impostor| Impostors::without(catalog, impostor, 1)).collect()
    }

    /// What a reader must know about the choice of versions.
    pub fn notes(&self) -> Vec<Note> {
        const MOST_TOO_NEW: usize = 3;
        let Releases { names, latest, rolled_back, too_new } = &self.releases;
        let Some(latest) = names.get(*latest) else { return Vec::new() };
        let waiting = too_new.iter().filter(|(name, _)| name != latest).take(MOST_TOO_NEW);
        let mut notes = Vec::new();
        notes.extend((!self.is_latest_given).then(|| Note::LatestVersion(latest.clone())));
        notes.extend(rolled_back.iter().cloned().map(Note::RolledBack));
        notes
            .extend(waiting.cloned().map(|(version, sessions)| Note::TooNew { version, sessions }));
        notes
    }

    /// `note`, with the app's name if there are several.
    pub fn note(&self, note: Note) -> Note {
        if self.is_one_of_many { Note::OfApp(self.app.clone(), note.into()) } else { note }
    }

    /// An insight with what all have in common, but no id yet.
    pub fn insight(
        &self,
        signal: &str,
        kind: Kind,
        finding: Finding,
        mut population: Labels,
        mut evidence: Evidence,
    ) -> Insight {
        let members = population.iter().map(|(dimension, value)| is(dimension, value));
        let shared = self.filter.conditions.iter().cloned().chain(members);
        evidence.conditions.splice(..0, shared.map(|condition| condition.to_string()));
        let moment = |time_ms: Option<i64>| {
            Some(jiff::Timestamp::from_millisecond(time_ms?).ok()?.to_string())
        };
        evidence.since = moment(self.filter.since_ms);
        evidence.until = evidence.until.or(moment(self.filter.until_ms));
        population.extend(self.env.clone().map(|env| ("env".into(), env)));
        Insight {
            id: String::new(),
            problem: String::new(),
            other_ids: Vec::new(),
            kind,
            cause: Cause::Unknown,
            app: self.app.clone(),
            is_one_of_many_apps: self.is_one_of_many,
            signal: signal.into(),
            stat: String::new(),
            population,
            before: 0.0,
            after: 0.0,
            interval: [0.0; 2],
            finding,
            sessions: [0; 2],
            affected_ms: 0,
            details: Details::default(),
            signatures: Vec::new(),
            has_leading_signature: false,
            synthetic: self.is_synthetic,
            evidence,
            asked: self.asked.clone(),
        }
    }
}

impl Insight {
    /// Its id if it were about `population`. `subject` is what sets it apart from a later one of
    /// its kind. Webhooks remember ids, so this must never change.
    pub(super) fn id_for(&self, signal: &str, population: &Labels, subject: &str) -> String {
        hash(&json!([self.app, self.kind, self.cause, signal, population, subject]))
    }
}
