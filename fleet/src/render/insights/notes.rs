//! What a reader must know beside the insights, as sentences.

use super::sentences::budget_subject;
use crate::answers::insights::Note;
use crate::model::text::{count, label, printable};
use crate::stats::significance::LEAST_SESSIONS;

const MOST_NAMED: usize = 5;
const TOO_LITTLE: &str = "There is too little data";

/// One note.
pub fn note(about: &Note) -> String {
    printable(&match about {
        Note::NoSamples { signal } => format!("{TOO_LITTLE}: no {signal} samples match."),
        Note::NoSessions => {
            format!("{TOO_LITTLE}: raw samples need a session column for insights.")
        }
        Note::LatestVersion(version) => format!("The latest version is {version}."),
        Note::RolledBack(version) => {
            format!("Version {version} was rolled back; judge it with --latest.")
        }
        Note::TooNew { version, sessions } => {
            format!("{TOO_LITTLE} to judge version {version}: {sessions} sessions.")
        }
        Note::DatesNotTested => "There are too many groups to look at dates, so a change in time \
                                 may be put down to a release: narrow --since or --alike."
            .into(),
        Note::TooLittleData { version, populations } => too_little_data(version, populations),
        Note::TooLittleDataForBudget { stat, signal, conditions, app } => {
            let what = budget_subject(stat, signal.name(), conditions);
            let app = app.as_ref().map(|app| format!(" in {}", label(app))).unwrap_or_default();
            format!("{TOO_LITTLE} to check the budget for {what} on all devices{app}.")
        }
        Note::BudgetNotChecked(why) => format!("A standing budget is not checked: {why}."),
        Note::LeftOut(number) => {
            format!("Insights left out, with less affected time: {}.", count(*number as u64))
        }
        Note::OfApp(app, inner) => format!("{}: {}", label(app), note(inner)),
    })
}

fn too_little_data(version: &str, populations: &[String]) -> String {
    let rule = format!("A verdict needs {LEAST_SESSIONS} comparable sessions on each side.");
    if populations.is_empty() {
        return format!("{TOO_LITTLE} to compare version {version} with earlier ones. {rule}");
    }
    let mut names: Vec<_> = populations.iter().take(MOST_NAMED).map(|name| label(name)).collect();
    if populations.len() > MOST_NAMED {
        names.push(format!("{} more", count((populations.len() - MOST_NAMED) as u64)));
    }
    format!("{TOO_LITTLE} to judge version {version} on {}. {rule}", names.join(", "))
}
