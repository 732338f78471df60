//! The plain explanation of each figure. A page has a button beside the figure, and the text once.

use crate::stats::comparison::Figure;
use crate::stats::table::Measure;
use maud::{Markup, html};

/// Something that a reader may not know.
#[derive(Clone, Copy)]
pub struct Term {
    id: &'static str,
    title: &'static str,
    text: &'static str,
}

macro_rules! terms {
    ($($name:ident: $title:literal, $text:literal;)*) => {
        $(pub const $name: Term = Term { id: stringify!($name), title: $title, text: $text };)*
        const ALL: &[Term] = &[$($name),*];
    };
}

terms! {
    BUSY: "Busy",
        "The share of the time in which the main thread was so busy that new work, such as a key \
        press, would have waited over 50 ms. Lower is better. The command calls it the busy \
        share.";
    FREEZES: "Freezes",
        "The seconds in each hour of viewing in which new work would have waited over 250 ms, so \
        that the app seemed stuck. The command calls it the hang rate.";
    TYPICAL_WAIT: "Typical wait",
        "How long new work usually waits when the page is not idle, which is when it waits over \
        5 ms. It does not depend on how often that happens, so it shows slower code early.";
    FROZE: "Sessions that froze",
        "The share of sessions in which work waited over 250 ms at least once.";
    CRASHES: "Crashes",
        "The share of sessions that ended without warning: the app crashed, the system killed it, \
        or the power was cut. A set reports that at its next launch, so the newest days read low. \
        The command calls it the unclean share.";
    GAPS: "Silences",
        "The share of sessions in which the page fell silent for over 30 s with no sign that it \
        was running. That is a standby that the set did not announce, or a very long freeze. The \
        command calls them gaps.";
    ERRORS: "Uncaught errors",
        "Exceptions that the app did not catch. They are counted in each window, which is the few \
        minutes that one summary covers.";
    LAUNCH: "Launch",
        "The time from the start of the page until the app said that it was ready. Nine launches \
        in ten were quicker than the figure shown (p90).";
    SCREEN_CHANGES: "Screen changes",
        "The time from a key press until the new screen had finished drawing. Nine changes in ten \
        were quicker than the figure shown (p90). It needs the plugin in loopscope/interactions.";
    LATE: "Late frames",
        "The share of frames that took over 25 ms, and so missed their turn at 50 or 60 Hz. \
        Viewers see them as stutter.";
    PERCENTILES: "Percentiles",
        "p50 is the typical value: half of the samples were quicker. p90 is a bad moment: one in \
        ten was slower. p99 is a very bad one: one in a hundred was slower.";
    RANGE: "Likely range",
        "The sets that were measured are a sample, and other sets would give a slightly different \
        figure. The true one lies in this range 19 times out of 20: it is the 95% interval.";
    SESSION: "Session",
        "One run of the app on one set, from its launch until it is closed.";
    WINDOW: "Window",
        "The stretch of a session that one summary covers: five minutes by default, or less if the \
        app was hidden or closed.";
    CONTEXT: "Context",
        "What the viewer was doing, such as the screen that was open. The app sets it with \
        setContext, or the plugin in loopscope/context does.";
    PEAKS: "Peaks",
        "A peak is a time that many samples are close to. Several peaks usually mean several kinds \
        of work or of device. Where one context stands out in a peak, it is named.";
    LIKE_FOR_LIKE: "Like for like",
        "Each side is compared only with the same kind of set doing the same thing. So a release \
        is not blamed because its first users have slower sets, or stay longer on a heavy screen. \
        The figures as measured have no such correction, and can differ.";
    IMPOSTORS: "Impostors",
        "Devices that report a model's name but behave nothing like it, such as desktop browsers \
        in a test lab. They are left out of the search for other problems.";
    BLOCKED: "Blocked time",
        "How long a function held up the main thread, in stalls of 50 ms or more, as seconds in \
        each hour of viewing (s/h). It needs the plugin in loopscope/hangs.";
    CALL_STACKS: "Call stacks",
        "The chain of calls that was running during the stalls, from the outermost caller down to \
        the function that is blamed. A longer bar is more blocked time.";
    FLOOR: "Memory floor",
        "Memory rises and falls as garbage is made and collected. The floor is the level that it \
        falls back to. A floor that keeps rising is a leak. It needs the plugin in \
        loopscope/memory.";
    PROCESSOR: "Processor speed",
        "The probe times the same small piece of arithmetic on every set. If that is slow, the set \
        is slow, hot or busy with something else, whatever the app does.";
    RESOURCES: "In use, waiting, failing",
        "Three questions for each resource: how much of it is used, how much work has to wait for \
        it, and what goes wrong. They are also known as utilisation, saturation and errors.";
    RATINGS: "Ratings and trends",
        "Responsiveness and freezes are rated by Loopscope's own limits, which loopscope tiers \
        uses too. Samsung asks for the first page within 10 s, and ideally 5. Roku, which is no \
        HTML5 platform, asks for a change of screen within 3 s. Android vitals allows crashes for \
        1.09% of users; here it is sessions that count. The other limits are our own. Trends are \
        as measured, so a change in who is watching moves them too.";
}

impl Term {
    /// The one that explains `figure`.
    pub fn of(measure: Measure, figure: Figure) -> Self {
        match (figure, measure) {
            (Figure::Percentile(_), _) => PERCENTILES,
            (Figure::BusyShare, _) => BUSY,
            (Figure::HangRate, _) => FREEZES,
            (Figure::TypicalWait, _) => TYPICAL_WAIT,
            (Figure::Share, Measure::Unclean) => CRASHES,
            (Figure::Share, Measure::Gaps) => GAPS,
            (Figure::Share, _) => ERRORS,
            (Figure::Rate, _) => BLOCKED,
        }
    }

    fn anchor(self) -> String {
        format!("about-{}", self.id.to_lowercase())
    }

    /// The button that shows it. Its mark is drawn by the style, so it is no part of copied text.
    pub fn help(self) -> Markup {
        html! {
            button.help type="button" popovertarget=(self.anchor())
                aria-label={ "Explain: " (self.title) } {}
        }
    }
}

/// The texts that the buttons in `content` show.
pub fn explanations(content: &Markup) -> Markup {
    let is_used = |term: &&Term| content.0.contains(&format!("target=\"{}\"", term.anchor()));
    html! {
        @for term in ALL.iter().filter(is_used) {
            div.explanation id=(term.anchor()) popover { b { (term.title) } p { (term.text) } }
        }
    }
}
