//! The sentence of each kind of insight.

use crate::answers::insights::{Finding, Insight, When};
use crate::answers::memory::Source;
use crate::answers::memory::sessions::SCREEN;
use crate::model::text::{count, excerpt, figure, label, percent, printable};
use crate::stats::changes::Cause;
use crate::stats::leaks::LEAST_FIELD_SESSIONS;

/// What `insight` says, in one sentence.
pub fn summary(insight: &Insight) -> String {
    let sentence = match &insight.finding {
        Finding::Change { when, is_slower, firmware } => {
            change(insight, *when, *is_slower, firmware.as_deref())
        }
        Finding::Errors => errors(insight),
        Finding::Hang => hang(insight),
        Finding::Budget { conditions } => budget(insight, conditions),
        Finding::Impostor { values } => impostor(insight, values),
        Finding::Leak { other_engines } => leak(insight, *other_engines),
    };
    let lead = insight.signatures.first().filter(|_| insight.has_leading_signature);
    let lead =
        lead.map(|lead| format!("; blocked time grew most in {}", excerpt(&lead.name.signature)));
    printable(&format!("{sentence}{}.", lead.unwrap_or_default()))
}

fn population(insight: &Insight) -> String {
    let name = match insight.population.iter().next() {
        Some((dimension, value)) if value.to_lowercase().starts_with(dimension) => label(value),
        Some((dimension, value)) => format!("{dimension} {}", label(value)),
        None => "all devices".into(),
    };
    if insight.is_one_of_many_apps { format!("{name} in {}", label(&insight.app)) } else { name }
}

/// Before, after, and the two ends of the interval.
fn figures(insight: &Insight) -> [f64; 4] {
    [insight.before, insight.after, insight.interval[0], insight.interval[1]]
}

fn version(insight: &Insight) -> &str {
    insight.details.version.as_deref().unwrap_or_default()
}

fn change(insight: &Insight, when: When, is_slower: bool, firmware: Option<&str>) -> String {
    let Insight { stat, signal, details, .. } = insight;
    let firmware =
        firmware.map_or("each model's newest firmware".into(), |name| format!("firmware {name}"));
    let (version, date) = (version(insight), details.date.as_deref().unwrap_or_default());
    let earlier = match &details.reference_versions[..] {
        [first, .., last] => format!("{first} to {last}"),
        only => only.concat(),
    };
    let when = match when {
        When::WithRelease => format!("in version {version}, against {earlier}"),
        When::OverSeveralReleases => {
            format!("little by little from version {earlier} to {version}")
        }
        When::WithFirmware => format!("on {firmware}"),
        When::FromDate => format!("from {date}"),
        When::AroundDate => format!("gradually, around {date}"),
    };
    let why = match insight.cause {
        Cause::App => "the change follows the app".into(),
        Cause::Firmware => "the change follows the firmware, not the app".into(),
        Cause::Confounded => format!("{firmware} arrived with it, so the two cannot be told apart"),
        Cause::Unknown => "neither a release nor a firmware explains it".into(),
    };
    let [before, after, low, high] = figures(insight).map(figure);
    format!(
        "On {}, {stat} {signal} {} from {before} to {after} ms ({:+.0}%; 95% interval {low} to \
         {high} ms) {when}; {why}",
        population(insight),
        if is_slower { "rose" } else { "fell" },
        (insight.after / insight.before - 1.0) * 100.0,
    )
}

fn errors(insight: &Insight) -> String {
    let [before, after, low, high] = figures(insight).map(percent);
    format!(
        "On {}, the share of windows with an uncaught error {} from {before} to {after} (95% \
         interval {low} to {high}) in version {}, on the same firmware",
        population(insight),
        if insight.after > insight.before { "rose" } else { "fell" },
        version(insight),
    )
}

fn hang(insight: &Insight) -> String {
    let [before, after, low, high] = figures(insight).map(figure);
    let earlier = if insight.before == 0.0 {
        "it is new".into()
    } else {
        format!("earlier versions had {before}")
    };
    format!(
        "On {}, {} blocks the main thread for {after} s an hour (95% interval {low} to {high}) in \
         version {}; {earlier}",
        population(insight),
        excerpt(insight.signatures.first().map_or("", |grown| &grown.name.signature)),
        version(insight),
    )
}

/// Such as "p90 lag with screen=home".
pub fn budget_subject(stat: &str, signal: &str, conditions: &[String]) -> String {
    match conditions.join(" and ").replace("context.", "").as_str() {
        "" => format!("{stat} {signal}"),
        place => format!("{stat} {signal} with {place}"),
    }
}

fn budget(insight: &Insight, conditions: &[String]) -> String {
    let [limit, measured, low, high] = figures(insight).map(figure);
    format!(
        "On {}, {} is {measured} ms (95% interval {low} to {high} ms), over its budget of \
         {limit} ms",
        population(insight),
        budget_subject(&insight.stat, &insight.signal, conditions),
    )
}

/// `text` as one word of a shell command.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn impostor(insight: &Insight, values: &[String]) -> String {
    let advice = match &insight.details.separated_by {
        Some(dimension) => {
            let flag = |condition: &String| format!("--where {}", quoted(condition));
            let flags = insight.details.filter.iter().map(flag).collect::<Vec<_>>().join(" ");
            let values = values.iter().map(|value| label(value)).collect::<Vec<_>>().join(" or ");
            format!("those have {dimension} {values}, and {flags} leaves them out")
        }
        None => "no label tells them apart, so it is left out of the other insights".into(),
    };
    let [real_ms, odd_ms, low, high] = figures(insight).map(figure);
    let [real, odd] = insight.sessions.map(count);
    format!(
        "Two populations report {}: the typical {} of the median session is {real_ms} ms in \
         {real} sessions but {odd_ms} ms (95% between {low} and {high} ms) in {odd}; {advice}",
        population(insight),
        insight.signal,
    )
}

fn leak(insight: &Insight, other_engines: usize) -> String {
    let app = if insight.is_one_of_many_apps {
        format!(" of {}", label(&insight.app))
    } else {
        String::new()
    };
    let screen = insight.population.get(SCREEN);
    let screen = screen.map(|screen| format!(" on screen {}", label(screen))).unwrap_or_default();
    let leak = insight.details.leak.as_ref();
    let what = match leak.map(|leak| leak.source) {
        Some(Source::Heap | Source::CoarseHeap) => "the JavaScript heap",
        Some(Source::App) => "the app's own reading",
        Some(Source::Agent) | None => "the page's memory",
    };
    let sessions = match insight.sessions[1] as usize {
        1 => "a single session".into(),
        few @ ..LEAST_FIELD_SESSIONS => format!("only {few} sessions"),
        many => format!("{} sessions", count(many as u64)),
    };
    let browser = match leak.map_or("", |leak| &leak.browser) {
        "" => "an unknown engine".into(),
        browser => label(browser),
    };
    let others = match other_engines {
        0 => String::new(),
        1 => "; it also leaks on one other engine".into(),
        many => format!("; it also leaks on {many} other engines"),
    };
    let [_, rate, low, high] = figures(insight).map(figure);
    format!(
        "Version {}{app} leaks memory{screen}: the floor of {what} rises by {rate} MB an hour \
         (95% between {low} and {high}) in {sessions} on {browser}{others}",
        label(version(insight))
    )
}
