//! Asks a fleet's summaries what the command's users would, and returns the JSON that they get.

use super::Run;
use super::fleet::{Fleet, Session};
use super::measure::Probe;
use super::store::Records;
use loopscope::answers::{compare, insights, report};
use loopscope::model::query::Selection;
use loopscope::model::record::Record;
use loopscope::model::time;
use loopscope::render;
use loopscope::store::Store;
use serde_json::{Value, json};

/// A fleet's summaries, in a store.
pub struct Data {
    store: Records,
    now_ms: i64,
}

impl Data {
    pub fn new(records: Vec<Record>, now_ms: i64) -> Self {
        Self { store: Records::new(records), now_ms }
    }

    pub fn measure(run: &mut Run, fleet: &Fleet, sessions: &[Session]) -> Self {
        let records = Probe::new(fleet).measure(&mut run.dice, sessions);
        Self::new(records, fleet.time_ms(fleet.days.into()))
    }

    pub fn records(&self) -> &[Record] {
        &self.store.records
    }

    /// The insights of `loopscope insights`.
    pub fn insights(&self) -> Vec<Value> {
        self.insights_at(self.now_ms)
    }

    /// The same, as it would have answered at an earlier time.
    pub fn insights_at(&self, now_ms: i64) -> Vec<Value> {
        let selection = Selection { until: Some(time::moment(now_ms)), ..Selection::default() };
        let request = insights::Request { selection, ..insights::Request::default() };
        let plan = request.plan(&self.store.label_names().unwrap(), now_ms).unwrap();
        let answer = json!(render::insights::json(&plan.run(&self.store).unwrap()));
        answer["insights"].as_array().unwrap().clone()
    }

    /// `loopscope compare BASE CANDIDATE`.
    pub fn compare(&self, base: &str, candidate: &str) -> Value {
        let request = compare::Request {
            base: base.into(),
            candidate: candidate.into(),
            signal: None,
            stat: None,
            threshold: 10.0,
            threshold_ms: None,
            min_runs: 5,
            alike: Vec::new(),
            selection: Selection::default(),
        };
        json!(render::compare::json(&request.run(&self.store, self.now_ms).unwrap()))
    }

    /// The one row of `loopscope report`.
    pub fn report(&self) -> Value {
        let known = self.store.label_names().unwrap();
        let plan = report::Request::default().plan(&known, self.now_ms).unwrap();
        json!(plan.run(&self.store).unwrap())["groups"][0].take()
    }
}
