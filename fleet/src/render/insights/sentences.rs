//! The sentence of each kind of insight.

use crate::answers::insights::{Details, Finding, Insight, When};
use crate::answers::memory::Source;
use crate::answers::memory::sessions::SCREEN;
use crate::model::signal::Signal;
use crate::model::text::{count, excerpt, figure, label, printable};
use crate::render::figures;
use crate::stats::changes::Cause;
use crate::stats::comparison::{Figure, TimeMatch};
use crate::stats::leaks::LEAST_FIELD_SESSIONS;
use crate::stats::table::Measure;

/// What `insight` says, in one sentence.
pub fn summary(insight: &Insight) -> String {
    let sentence = match &insight.finding {
        Finding::Change { measure: Measure::Blocked, .. } => hang(insight),
        Finding::Change { measure, figure, when, time } => {
            format!("{}; {}", change(insight, *measure, *figure, *when), why(insight, *time))
        }
        Finding::Budget { measure, figure, conditions } => {
            budget(insight, &budget_subject(*measure, *figure, conditions), *figure)
        }
        Finding::Impostor { values } => impostor(insight, values),
        Finding::Leak { other_engines } => leak(insight, *other_engines),
    };
    let lead = insight.signatures.first().filter(|_| insight.has_leading_signature);
    let lead =
        lead.map(|lead| format!("; blocked time grew most in {}", excerpt(&lead.name.signature)));
    printable(&format!("{sentence}{}.", lead.unwrap_or_default()))
}

/// Such as "model A" or "screen home of platform webos".
pub(super) fn population(insight: &Insight) -> String {
    let named = |dimension: &str| {
        let value = insight.population.get(dimension)?;
        let has_own_name = value.to_lowercase().starts_with(dimension);
        Some(if has_own_name { label(value) } else { format!("{dimension} {}", label(value)) })
    };
    let parts = ["screen", "model", "family", "chipset", "platform"].map(named);
    let mut name = parts.into_iter().flatten().collect::<Vec<_>>().join(" of ");
    if name.is_empty() {
        name = "all devices".into();
    }
    let app = insight.is_one_of_many_apps.then(|| label(&insight.app));
    app.into_iter().chain(named("env")).fold(name, |name, wider| format!("{name} in {wider}"))
}

/// Before, after, and the two ends of the interval.
fn figures(insight: &Insight) -> [f64; 4] {
    [insight.before, insight.after, insight.interval[0], insight.interval[1]]
}

pub(super) fn version(insight: &Insight) -> &str {
    insight.details.version.as_deref().unwrap_or_default()
}

/// Such as "in version 2.0" or "on 2026-03-08".
pub(super) fn when(insight: &Insight, when: When) -> String {
    let Details { firmware, date, last_date, reference_versions, .. } = &insight.details;
    let [firmware, date, last] =
        [firmware, date, last_date].map(|own| own.clone().unwrap_or_default());
    let (version, earlier) = (version(insight), reference_versions.concat());
    match when {
        When::WithRelease => format!("in version {version}"),
        When::OverSeveralReleases => {
            format!("little by little from version {earlier} to {version}")
        }
        When::WithFirmware => format!("on firmware {firmware}"),
        When::FromDate => format!("from {date}"),
        When::AroundDate => format!("gradually, around {date}"),
        When::OnDates if date == last => format!("on {date}"),
        When::OnDates => format!("from {date} to {last}"),
    }
}

/// What a percentile of `value` ms means, for a reader who does not think in percentiles.
fn meaning(measure: Measure, which: Figure, value: f64) -> String {
    let Figure::Percentile(share) = which else { return String::new() };
    let what = match measure {
        Measure::Latency(Signal::Lag) => "moment",
        Measure::Latency(Signal::Input) => "key press",
        Measure::Latency(Signal::Launch) => "launch",
        _ => "sample",
    };
    let verb = if what == "moment" { "has a wait of" } else { "takes" };
    format!(", so one {what} in {:.0} {verb} over {} ms", 1.0 / (1.0 - share), figure(value))
}

fn change(insight: &Insight, measure: Measure, which: Figure, moment: When) -> String {
    let Insight { before, after, interval, details, .. } = insight;
    let reference = match moment {
        When::WithRelease => details.reference_versions.first(),
        When::WithFirmware => details.reference_firmware.as_ref(),
        _ => None,
    };
    let relative = figures::relative_change(which, *before, *after).map(|text| text + "; ");
    format!(
        "On {}, {} {} from {} ({}probably {}) {}{}{}",
        population(insight),
        figures::description(measure, which),
        if after > before { "rose" } else { "fell" },
        figures::range(which, [*before, *after]),
        relative.unwrap_or_default(),
        figures::range(which, *interval),
        when(insight, moment),
        reference.map(|name| format!(", against {name}")).unwrap_or_default(),
        meaning(measure, which, *after),
    )
}

fn why(insight: &Insight, time: TimeMatch) -> String {
    let has_version = insight.details.version.is_some();
    let why = match (insight.cause, &insight.details.firmware) {
        (Cause::App, _) => "the change follows the app",
        (Cause::Firmware, _) => "the change follows the firmware, not the app",
        (Cause::Unknown, _) => return "neither a release nor a firmware explains it".into(),
        (Cause::Confounded, Some(firmware)) if has_version => {
            return format!("firmware {firmware} arrived with it, so the two cannot be told apart");
        }
        (Cause::Confounded, _) => {
            "one ran only at weekends and the other only on weekdays, so the update and the time \
             cannot be told apart"
        }
    };
    match time {
        TimeMatch::SameKindOfDay => format!("{why}, unless something else changed on the same day"),
        _ => why.into(),
    }
}

fn hang(insight: &Insight) -> String {
    let [before, after, low, high] = figures(insight).map(figure);
    let earlier = match insight.before {
        0.0 => "it is new".into(),
        _ => format!("version {} had {before}", insight.details.reference_versions.concat()),
    };
    format!(
        "On {}, {} blocks the main thread for {after} s an hour (probably {low} to {high}) in \
         version {}; {earlier}",
        population(insight),
        excerpt(insight.signatures.first().map_or("", |grown| &grown.name.signature)),
        version(insight),
    )
}

/// Such as "p90 lag with screen=home".
pub(super) fn budget_subject(measure: Measure, which: Figure, conditions: &[String]) -> String {
    let name = figures::name(measure, which);
    match conditions.join(" and ").replace("context.", "").as_str() {
        "" => name,
        place => format!("{name} with {place}"),
    }
}

fn budget(insight: &Insight, subject: &str, which: Figure) -> String {
    let version = insight.details.version.as_ref().map(|name| format!(" in version {name}"));
    format!(
        "On {}, {subject} is {} (probably {}){}, over its budget of {}",
        population(insight),
        figures::value(which, insight.after),
        figures::range(which, insight.interval),
        version.unwrap_or_default(),
        figures::value(which, insight.before),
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
         {real} sessions but {odd_ms} ms (nearly all from {low} to {high} ms) in {odd}; {advice}",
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
    let earlier = insight.details.reference_versions.first().map_or(String::new(), |version| {
        let rate = figure(insight.before.max(0.0));
        format!(", against {rate} MB an hour in version {} on the same hardware", label(version))
    });
    format!(
        "Version {}{app} leaks memory{screen}: the floor of {what} rises by {rate} MB an hour \
         (probably {low} to {high}) in {sessions} on {browser}{earlier}{others}",
        label(version(insight))
    )
}
