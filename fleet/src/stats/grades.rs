//! How much waiting is too much. Tiers and "the app or the device?" go by the same limits.

use super::comparison::Figure;
use crate::model::histogram::Histogram;

/// Each figure of `lag`, with its greatest value in the best grade and in the middle one. A page
/// that is idle most of the time has a good p90 however long it freezes, so p90 alone would not do.
/// The device grades itself by the same limits of p90.
const LIMITS: [(Figure, [f64; 2]); 3] = [
    (Figure::Percentile(0.9), [30.0, 100.0]),
    (Figure::BusyShare, [0.05, 0.4]),
    (Figure::HangRate, [36.0, 144.0]),
];

/// The greatest value of `figure` in the best grade and in the middle one, if it is graded.
pub fn limits(figure: Figure) -> Option<[f64; 2]> {
    LIMITS.iter().find(|(own, _)| *own == figure).map(|(_, limits)| *limits)
}

/// From 0, the best, to 2.
pub fn grade(figure: Figure, lag: &Histogram) -> usize {
    limits(figure).into_iter().flatten().filter(|limit| figure.of(lag) > *limit).count()
}

/// The worst grade of any figure, and the first figure that has it.
pub fn worst_grade(lag: &Histogram) -> (usize, Figure) {
    let grades = LIMITS.map(|(figure, _)| (grade(figure, lag), figure));
    grades.into_iter().rev().max_by_key(|(grade, _)| *grade).expect("there are three")
}
