//! The dashboard's path and query for what is behind an insight.

use crate::answers::insights::{Evidence, Finding, Grown, Insight};
use crate::render::paths::{HANGS, RESOURCES, SIDES};
use crate::stats::table::Measure;

/// What it is about, unless that is memory or the typical latency of impostors.
fn measure(insight: &Insight) -> Option<Measure> {
    match insight.finding {
        Finding::Change { measure, .. } | Finding::Budget { measure, .. } => Some(measure),
        Finding::Impostor { .. } | Finding::Leak { .. } => None,
    }
}

/// Where its evidence is shown.
pub fn link(insight: &Insight) -> String {
    let Insight { evidence, signal, .. } = insight;
    match (&insight.finding, measure(insight), &insight.signatures[..]) {
        // These have no distribution to show.
        (Finding::Leak { .. }, ..)
        | (_, Some(Measure::Errors | Measure::Unclean | Measure::Gaps), _) => {
            format!("{RESOURCES}?{}", query(&later_side(evidence, |_| true)))
        }
        (_, Some(Measure::Blocked), [grown, ..]) => signature_link(insight, grown),
        (Finding::Impostor { .. }, ..) if evidence.has_sides() => {
            format!("{SIDES}?signal={signal}&{}&kind=impostor", query(evidence))
        }
        _ => format!("{SIDES}?signal={signal}&{}", query(evidence)),
    }
}

/// What [`link`] leads to.
pub fn link_text(insight: &Insight) -> &'static str {
    match (&insight.finding, measure(insight)) {
        (Finding::Leak { .. }, _) => "See the memory",
        (_, Some(Measure::Errors)) => "See the error rate",
        (_, Some(Measure::Unclean | Measure::Gaps)) => "See the resources",
        (_, Some(Measure::Blocked)) => "See the call stacks",
        _ if insight.evidence.has_sides() => "See the distributions",
        _ => "See the distribution",
    }
}

/// Where one of its signatures is shown. The page needs the other versions for the trend.
pub fn signature_link(insight: &Insight, grown: &Grown) -> String {
    let signature = form_urlencoded::Serializer::new(String::new())
        .append_pair("version", &grown.version)
        .append_pair("signature", &grown.name.id.to_string())
        .finish();
    let later = later_side(&insight.evidence, |condition| !condition.starts_with("version="));
    format!("{HANGS}?{signature}&{}", query(&later))
}

fn later_side(evidence: &Evidence, is_kept: impl Fn(&&String) -> bool) -> Evidence {
    let conditions =
        evidence.conditions.iter().chain(evidence.after.iter().filter(is_kept)).cloned().collect();
    Evidence {
        conditions,
        since: evidence.split.clone().or(evidence.since.clone()),
        until: evidence.until.clone(),
        ..Evidence::default()
    }
}

fn query(evidence: &Evidence) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    for (name, conditions) in
        [("where", &evidence.conditions), ("before", &evidence.before), ("after", &evidence.after)]
    {
        query.extend_pairs(conditions.iter().map(|condition| (name, condition)));
    }
    for (name, moment) in
        [("split", &evidence.split), ("since", &evidence.since), ("until", &evidence.until)]
    {
        query.extend_pairs(moment.iter().map(|moment| (name, moment)));
    }
    query.finish()
}
