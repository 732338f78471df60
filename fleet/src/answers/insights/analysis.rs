//! Searches the series of one scope for changes, one series after another.

use super::insight::{Insights, Note};
use super::problems::Symptom;
use super::scope::Scope;
use super::{changes, hangs};
use crate::answers::hangs::growth::{Blocking, Growth};
use crate::model::query::Dimension;
use crate::model::signal::Signal;
use crate::stats::changes::{Change, Subject, Test};
use crate::stats::comparison::{Alike, Held};
use crate::stats::significance::weight_of;
use crate::stats::table::{Catalog, Label, Measure, Series};

/// What has been found in one scope so far.
pub struct Analysis<'a> {
    scope: &'a Scope,
    alike: &'a [Dimension],
    /// Crashes and gaps.
    exits: &'a [Series],
    /// The chance of a false alarm for each unit of a measure's weight.
    rate_per_weight: f64,
    /// Bad days that one series shows clearly would mislead the others too.
    known: Held,
    found: Vec<(Change, Symptom)>,
}

impl<'a> Analysis<'a> {
    pub fn new(
        scope: &'a Scope,
        alike: &'a [Dimension],
        exits: &'a [Series],
        rate_per_weight: f64,
    ) -> Self {
        Self { scope, alike, exits, rate_per_weight, known: Held::default(), found: Vec::new() }
    }

    fn subject<'s>(&self, catalog: &'s Catalog, series: &'s Series) -> Subject<'s> {
        Subject {
            catalog,
            measure: series.measure,
            alike: Alike::new(catalog, series.measure, self.alike),
            rows: self.scope.select(catalog, &series.rows),
            versions: self.scope.versions(catalog),
        }
    }

    /// The changes that still stand. `peers` series share the weight of this one's measure.
    fn open_changes(&mut self, subject: &Subject, tests: &[Test], peers: usize) -> Vec<Change> {
        let rate = self.rate_per_weight * weight_of(subject.measure) / peers as f64;
        let all = subject.changes(tests, rate, self.known);
        let incident = all.iter().find_map(|change| change.factor.held().incident);
        self.known.incident = self.known.incident.or(incident);
        let is_open = |change: &&Change| !changes::is_undone(change, &all, &subject.versions);
        all.iter().filter(is_open).cloned().collect()
    }

    /// Keeps `changes`, but returns the improvements that came with more crashes or gaps. The
    /// slowest sets die first, and leave the rest looking fast.
    fn keep(&mut self, catalog: &Catalog, changes: Vec<Change>) -> Vec<Symptom> {
        let mut of_survivors = Vec::new();
        for change in changes {
            let symptom = changes::symptom(self.scope, catalog, &change, "");
            let Change { population, factor, held, .. } = &change;
            let rose =
                |exits| self.subject(catalog, exits).may_be_worse(population, *factor, *held);
            if !change.is_worse() && self.exits.iter().any(rose) {
                of_survivors.push(symptom);
            } else {
                self.found.push((change, symptom));
            }
        }
        of_survivors
    }

    /// Searches a series beside the main one.
    pub fn add(&mut self, catalog: &Catalog, series: &Series) {
        let subject = self.subject(catalog, series);
        let changes = self.open_changes(&subject, &subject.tests(false), 1);
        self.keep(catalog, changes);
    }

    /// Searches the main series if it `is_asked` for, and notes in `answer` what could be judged.
    pub fn add_main(
        &mut self,
        catalog: &Catalog,
        series: &Series,
        is_asked: bool,
        answer: &mut Insights,
    ) {
        let (scope, subject) = (self.scope, self.subject(catalog, series));
        let tests = subject.tests(true);
        let mut notes = Vec::new();
        if let Some(latest) = subject.versions.last().filter(|_| scope.env.is_none()) {
            let not_judged = subject.not_judged(&tests, *latest);
            let not_judged: Vec<_> = not_judged.iter().map(|each| each.labels(catalog)).collect();
            let named = not_judged.iter().filter(|_| !not_judged[0].is_empty());
            notes = scope.notes();
            notes.extend((!not_judged.is_empty()).then(|| Note::TooLittleData {
                version: catalog.text(Label::VERSION, *latest).into(),
                populations: named.flat_map(|labels| labels.values().cloned()).collect(),
            }));
            answer.too_little_data.extend(not_judged);
        }
        if is_asked {
            let changes = self.open_changes(&subject, &tests, 1);
            let of_survivors = self.keep(catalog, changes).into_iter();
            notes.extend(
                of_survivors.filter_map(|each| each.insight.details.version).map(Note::Survivors),
            );
        }
        answer.notes.extend(notes.into_iter().map(|note| scope.note(note)));
        if subject.thin(subject.rows.clone()).len() < subject.rows.len() {
            answer.add_once(Note::Sampled);
        }
    }

    /// Names the signatures behind each regression in `lag`, and searches them too if they
    /// `are_asked` for.
    pub fn add_signatures(&mut self, catalog: &Catalog, signatures: &[Blocking], are_asked: bool) {
        for (change, symptom) in &mut self.found {
            if change.is_worse() && change.measure == Measure::Latency(Signal::Lag) {
                hangs::explain(&mut symptom.insight, self.scope, catalog, change, signatures);
            }
        }
        for signature in signatures.iter().filter(|_| are_asked) {
            let subject = self.subject(catalog, &signature.series);
            let changes = self.open_changes(&subject, &subject.tests(false), signatures.len());
            for change in changes.into_iter().filter(hangs::is_told) {
                let (id, growth) =
                    (signature.name.id.to_string(), Growth::tested(change.shifts[0]));
                let mut symptom = changes::symptom(self.scope, catalog, &change, &id);
                symptom.insight.signatures =
                    vec![hangs::grown(catalog, signature, &change, &growth)];
                self.found.push((change, symptom));
            }
        }
    }

    pub fn into_symptoms(self) -> impl Iterator<Item = Symptom> {
        self.found.into_iter().map(|(_, symptom)| symptom)
    }
}
