//! The headline figures, with the limits by which each is rated and where those come from.

use super::glossary::{self, Term};
use super::wording::amount;
use crate::answers::overview::SCREEN_CHANGE;
use crate::model::signal::Signal;
use crate::stats::comparison::Figure;
use crate::stats::grades;
use crate::stats::table::Measure;
use maud::{Markup, html};

const P90: Figure = Figure::Percentile(0.9);

/// One headline figure.
pub struct Vital {
    pub name: &'static str,
    /// What follows its value.
    pub meaning: &'static str,
    pub term: Term,
    pub measure: Measure,
    pub figure: Figure,
    /// The greatest value that is good and the greatest that is fair, each with its source.
    limits: [(f64, &'static str); 2],
}

/// Responsiveness, freezes, crashes, launch and screen changes.
pub fn vitals() -> [Vital; 5] {
    const OWN: &str = "Loopscope";
    let graded = |figure| grades::limits(figure).expect("it is graded").map(|limit| (limit, OWN));
    let lag = Measure::Latency(Signal::Lag);
    [
        Vital {
            name: "Responsiveness",
            meaning: "of the time busy",
            term: glossary::BUSY,
            measure: lag,
            figure: Figure::BusyShare,
            limits: graded(Figure::BusyShare),
        },
        Vital {
            name: "Freezes",
            meaning: "seconds frozen an hour",
            term: glossary::FREEZES,
            measure: lag,
            figure: Figure::HangRate,
            limits: graded(Figure::HangRate),
        },
        Vital {
            name: "Crashes",
            meaning: "of sessions",
            term: glossary::CRASHES,
            measure: Measure::Unclean,
            figure: Figure::Share,
            limits: [(0.0109, "Android vitals"), (0.05, OWN)],
        },
        Vital {
            name: "Launch",
            meaning: "or less, 9 times in 10",
            term: glossary::LAUNCH,
            measure: Measure::Latency(Signal::Launch),
            figure: P90,
            limits: [(5000.0, "Samsung"), (10_000.0, "Samsung")],
        },
        Vital {
            name: "Screen changes",
            meaning: "or less, 9 times in 10",
            term: glossary::SCREEN_CHANGES,
            measure: Measure::Latency(Signal::from_name(SCREEN_CHANGE).expect("it is a name")),
            figure: P90,
            limits: [(1000.0, OWN), (3000.0, "Roku")],
        },
    ]
}

impl Vital {
    /// Good, fair or poor, as a word in that colour.
    pub fn rating(&self, value: f64) -> Markup {
        let grade = self.limits.iter().filter(|(limit, _)| value > *limit).count();
        let word = ["Good", "Fair", "Poor"][grade];
        html! { span class={ "pill " (word.to_lowercase()) } { (word) } }
    }

    /// Its limits, and whose they are.
    pub fn source(&self) -> String {
        let [(good, first), (fair, second)] = self.limits;
        let [good, fair] = [good, fair].map(|limit| match self.figure.unit() {
            None => format!("{} s", limit / 1000.0),
            Some("share") => format!("{}%", (limit * 1e4).round() / 100.0),
            unit => amount(unit, limit).replace(".0 ", " "),
        });
        if first == second {
            format!("Good up to {good}, poor over {fair} ({first})")
        } else {
            format!("Good up to {good} ({first}), poor over {fair} ({second})")
        }
    }
}
