//! Says whether an answer is the right one, from its documented JSON fields alone.

use super::Outcome;
use serde_json::{Value, json};

fn describe(insight: &Value) -> String {
    let fields = ["problem", "kind", "cause", "signal", "stat", "population", "version", "date"];
    let fields = fields.map(|field| &insight[field]).into_iter().filter(|value| !value.is_null());
    let fields: Vec<_> = fields.map(|value| value.to_string().replace('"', "")).collect();
    format!("[{}] {}", fields.join(" "), insight["summary"].as_str().unwrap_or_default())
}

/// The outcome of a question about these insights.
pub fn of_insights(question: &str, is_right: bool, insights: &[Value]) -> Outcome {
    let lines: Vec<_> = insights.iter().map(describe).collect();
    let answer = if lines.is_empty() { "no insights".into() } else { lines.join("\n") };
    Outcome { question: question.into(), is_right, answer }
}

pub fn nothing(insights: &[Value]) -> Outcome {
    of_insights("nothing is told", insights.is_empty(), insights)
}

/// The problem that a case put in its fleet.
#[derive(Clone)]
pub struct Problem {
    cause: &'static str,
    /// What one of its symptoms must have.
    fields: Value,
}

impl Problem {
    /// One that has this cause, in the whole fleet.
    pub fn caused_by(cause: &'static str) -> Self {
        Self { cause, fields: json!({ "population": {} }) }
    }

    /// One that this version brought to the whole fleet.
    pub fn of_release(version: &str) -> Self {
        Self::caused_by("app").with("version", version)
    }

    pub fn with(mut self, field: &str, value: &str) -> Self {
        self.fields[field] = value.into();
        self
    }

    pub fn only_in(mut self, dimension: &str, value: &str) -> Self {
        self.fields["population"][dimension] = value.into();
        self
    }

    /// For a problem that does not follow any label.
    pub fn in_any_population(mut self) -> Self {
        self.fields.as_object_mut().unwrap().remove("population");
        self
    }

    fn is_told_by(&self, insight: &Value) -> bool {
        // To name the `env` that viewers use makes a population no narrower.
        let mut insight = insight.clone();
        let population = insight["population"].as_object_mut().unwrap();
        population.retain(|name, value| name != "env" || value != "production");
        self.fields.as_object().unwrap().iter().all(|(field, value)| insight[field] == *value)
    }

    /// Right if all insights are symptoms of one problem, and that is this one.
    pub fn judge(&self, question: &str, insights: &[Value]) -> Outcome {
        let is_symptom = |insight: &Value| {
            insight["problem"] == insights[0]["problem"]
                && insight["kind"] == "regression"
                && insight["cause"] == self.cause
        };
        let is_right = insights.iter().all(is_symptom)
            && insights.iter().any(|insight| self.is_told_by(insight));
        of_insights(question, is_right, insights)
    }
}

fn of_gate(question: &str, comparison: &Value, right: &[&str]) -> Outcome {
    Outcome {
        question: question.into(),
        is_right: right.iter().any(|verdict| comparison["verdict"] == *verdict),
        answer: comparison["summary"].as_str().unwrap_or_default().into(),
    }
}

pub fn gate_passes(comparison: &Value) -> Outcome {
    of_gate("the gate passes", comparison, &["no-regression"])
}

pub fn gate_fails(comparison: &Value) -> Outcome {
    of_gate("the gate fails", comparison, &["regression"])
}

pub fn gate_does_not_pass(comparison: &Value) -> Outcome {
    of_gate("the gate does not pass", comparison, &["regression", "too-little-data"])
}

pub fn gate_does_not_fail(comparison: &Value) -> Outcome {
    of_gate("the gate does not fail", comparison, &["no-regression", "too-little-data"])
}
