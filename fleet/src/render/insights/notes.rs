//! What a reader must know beside the insights, as sentences.

use super::sentences::budget_subject;
use crate::answers::insights::{BudgetResult, BudgetStatus, Note};
use crate::model::text::{count, label, printable};
use crate::render::figures;
use crate::stats::significance::{LEAST_GROUPS, LEAST_SESSIONS};

/// What to say of data in which sets that came back cannot be recognised.
pub const NO_COHORTS: &str = "Some summaries have no cohort, so sets that come back count as \
                              different sets, and intervals may be too narrow.";
/// What to say where large groups were read in part.
pub const SAMPLED: &str =
    "Large groups were sampled, by whole sessions. Small groups were read in full.";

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
        Note::NoCohorts => NO_COHORTS.into(),
        Note::Sampled => SAMPLED.into(),
        Note::Survivors(version) => format!(
            "Version {version} looks faster, but that is not counted as an improvement: more of \
             its sessions crash or go silent, and the slowest sets do so first."
        ),
        Note::TooLittleData { version, populations } => too_little_data(version, populations),
        Note::Budget(result) => budget(result),
        Note::BudgetNotChecked(why) => format!("A standing budget is not checked: {why}."),
        Note::LeftOut(number) => {
            format!("Insights left out, with less affected time: {}.", count(*number as u64))
        }
        Note::OfApp(app, inner) => format!("{}: {}", label(app), note(inner)),
    })
}

fn budget(result: &BudgetResult) -> String {
    let app = result.is_one_of_many_apps.then(|| format!(" in {}", label(&result.app)));
    let what = budget_subject(result.measure, result.figure, &result.conditions);
    let what = what + &app.unwrap_or_default();
    let Some((value, interval)) = result.value.zip(result.interval) else {
        return format!("{TOO_LITTLE} to check the budget for {what}.");
    };
    let verdict = match result.status {
        BudgetStatus::Met => "is met",
        BudgetStatus::Broken => "is broken",
        BudgetStatus::Unsure | BudgetStatus::TooLittleData => "may be broken",
    };
    format!(
        "The budget of {} for {what} {verdict}: version {} has {} (probably {}).",
        figures::value(result.figure, result.limit),
        result.versions.join(" and "),
        figures::value(result.figure, value),
        figures::range(result.figure, interval),
    )
}

fn too_little_data(version: &str, populations: &[String]) -> String {
    let rule = format!(
        "A verdict needs {LEAST_SESSIONS} comparable sessions, of {LEAST_GROUPS} sets or more, on \
         each side."
    );
    if populations.is_empty() {
        return format!("{TOO_LITTLE} to compare version {version} with earlier ones. {rule}");
    }
    let mut names: Vec<_> = populations.iter().take(MOST_NAMED).map(|name| label(name)).collect();
    if populations.len() > MOST_NAMED {
        names.push(format!("{} more", count((populations.len() - MOST_NAMED) as u64)));
    }
    format!("{TOO_LITTLE} to judge version {version} on {}. {rule}", names.join(", "))
}
