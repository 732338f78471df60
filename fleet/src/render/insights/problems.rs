//! What is said of a problem as a whole. Its symptoms come main one first.

use super::sentences::{budget_subject, population, version, when};
use crate::answers::insights::{Finding, Insight, Kind};
use crate::answers::memory::sessions::SCREEN;
use crate::model::signal::Signal;
use crate::model::text::{count, excerpt, figure, label, printable};
use crate::model::time::HOUR_MS;
use crate::stats::table::Measure;

const MOST_NAMED: usize = 3;

/// The symptoms that are like the main one, each in a population of its own.
fn main_symptoms(symptoms: &[Insight]) -> impl Iterator<Item = &Insight> {
    let function = |insight: &Insight| match insight.finding {
        Finding::Change { measure: Measure::Blocked, .. } => Some(insight.signatures[0].name.id),
        _ => None,
    };
    let main = &symptoms[0];
    // The populations that break a budget lie inside each other.
    let most = if main.kind == Kind::Budget { 1 } else { symptoms.len() };
    let is_like =
        move |each: &&Insight| each.signal == main.signal && function(each) == function(main);
    symptoms.iter().filter(is_like).take(most)
}

/// How many sessions have it.
pub(super) fn sessions(symptoms: &[Insight]) -> u64 {
    main_symptoms(symptoms).map(|symptom| symptom.sessions[1]).sum()
}

/// The viewing time that has it.
pub(super) fn affected_ms(symptoms: &[Insight]) -> u64 {
    main_symptoms(symptoms).map(|symptom| symptom.affected_ms).sum()
}

/// Such as "since 2026-03-08, 1,200 sessions, 54.6 hours affected".
pub fn extent(symptoms: &[Insight]) -> String {
    let parts = [
        symptoms[0].details.since.as_ref().map(|day| format!("since {day}")),
        Some(format!("{} sessions", count(sessions(symptoms)))),
        Some(format!("{} hours affected", figure(affected_ms(symptoms) as f64 / HOUR_MS as f64))),
        symptoms[0].synthetic.then(|| "synthetic".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn populations(symptoms: &[Insight]) -> String {
    let mut names: Vec<_> = main_symptoms(symptoms).map(population).collect();
    let more = names.split_off(names.len().min(MOST_NAMED)).len();
    names.extend((more > 0).then(|| format!("{more} more")));
    names.join(", ")
}

fn harm(insight: &Insight, measure: Measure) -> String {
    let is_worse = insight.kind != Kind::Improvement;
    let (speed, number) = if is_worse { ("slower", "More") } else { ("faster", "Fewer") };
    match measure {
        Measure::Latency(Signal::Lag) => format!("The app got {speed}"),
        Measure::Latency(Signal::Input) => format!("Key presses got {speed}"),
        Measure::Latency(Signal::Launch) => format!("Launches got {speed}"),
        Measure::Latency(Signal::Cpu) => format!("The processor got {speed}"),
        Measure::Latency(signal) => format!("{signal} got {speed}"),
        Measure::Unclean => format!("{number} sessions crash"),
        Measure::Gaps => format!("{number} sessions go silent"),
        Measure::Errors => format!("{number} uncaught errors"),
        Measure::Memory => format!("Memory grows {}", if is_worse { "faster" } else { "slower" }),
        Measure::Blocked => {
            format!("{} blocks more", excerpt(&insight.signatures[0].name.signature))
        }
    }
}

/// The problem in a few words, with no figures.
pub fn title(symptoms: &[Insight]) -> String {
    let (main, whose) = (&symptoms[0], populations(symptoms));
    printable(&match &main.finding {
        Finding::Change { measure, when: moment, .. } => {
            format!("{} {}, on {whose}", harm(main, *measure), when(main, *moment))
        }
        Finding::Budget { measure, figure, conditions } => {
            let subject = budget_subject(*measure, *figure, conditions);
            format!("The budget for {subject} is broken on {whose}")
        }
        Finding::Impostor { .. } => format!("Other devices pass for {whose}"),
        Finding::Leak { .. } => {
            let screen =
                main.population.get(SCREEN).map(|name| format!(" on screen {}", label(name)));
            format!("Memory leaks in version {}{}", version(main), screen.unwrap_or_default())
        }
    })
}
