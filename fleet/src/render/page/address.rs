//! What a page shows, as its URL holds it. Every link is made from the address of the page that it
//! is on, which is how the app, the period and the filters carry over.

use crate::answers::{insights, report};
use crate::model::query::{BadRequest, Condition, Dimension, Parameters, Selection};
use crate::model::text::NONE;
use crate::model::time::{moment, parse_moment};
use crate::render::paths::{OVERVIEW, PROBLEM, relative};
use anyhow::{Result, ensure};
use regex::Regex;
use std::sync::LazyLock;

/// A page and its parameters.
#[derive(Clone, Debug)]
pub struct Address {
    /// Which page.
    pub path: &'static str,
    /// Without it, the page is of whichever app the store has. [`NONE`] is data that names no app.
    pub app: Option<String>,
    /// The period and the filters.
    pub selection: Selection,
    /// The parameters that not every page has.
    own: Vec<(&'static str, String)>,
}

/// The conditions in `text`, which can be flags that were pasted from a command or from a finding.
fn conditions_in(text: &str) -> Vec<String> {
    static FLAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"--where[\s=]+((?:'[^']*'|"[^"]*"|\\.|\S)+)"#).expect("it is valid")
    });
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"'([^']*)'|"([^"]*)"|\\(')"#).expect("it is valid"));
    let unquoted = |word: &str| QUOTED.replace_all(word, "$1$2$3").into_owned();
    let text = text.trim();
    // After the first `=`, anything can be part of a label.
    if FLAG.find(text).is_some_and(|flag| !text[..flag.start()].contains('=')) {
        FLAG.captures_iter(text).map(|flag| unquoted(&flag[1])).collect()
    } else if text.starts_with(['\'', '"']) {
        vec![unquoted(text)]
    } else {
        vec![text.into()]
    }
}

impl Address {
    /// The page at `path`, without parameters.
    pub fn at(path: &'static str) -> Self {
        Self { path, app: None, selection: Selection::default(), own: Vec::new() }
    }

    /// The page at `path`, as a URL asks for it.
    pub fn from_parameters(path: &'static str, given: &Parameters) -> Self {
        let Selection { since, until, conditions } = given.selection();
        let shared = ["app", "since", "until", "where", "only", "add"];
        let mut address = Self {
            path,
            app: given.get("app"),
            selection: Selection { since, until, conditions: Vec::new() },
            own: given.iter().filter(|(name, _)| !shared.contains(name)).cloned().collect(),
        };
        // An empty `only` is the group without the label, so the box for a further one is `add`.
        for value in given.all_with_empty("only").into_iter().chain(given.all("add")) {
            address = address.and("only", value);
        }
        address.narrowed(conditions.iter().flat_map(|text| conditions_in(text)))
    }

    /// The last value of one of the page's own parameters.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.own.iter().rfind(|(own, _)| *own == name).map(|(_, value)| &**value)
    }

    /// Every value of one that can repeat.
    pub fn all(&self, name: &str) -> Vec<String> {
        self.own.iter().filter(|(own, _)| *own == name).map(|(_, value)| value.clone()).collect()
    }

    /// With `value` as the only one of `name`.
    pub fn with(&self, name: &'static str, value: impl ToString) -> Self {
        self.without(&[name]).and(name, value)
    }

    /// With `value` as one more of `name`.
    pub fn and(mut self, name: &'static str, value: impl ToString) -> Self {
        let pair = (name, value.to_string());
        if !self.own.contains(&pair) {
            self.own.push(pair);
        }
        self
    }

    /// Without these parameters of its own.
    pub fn without(&self, names: &[&str]) -> Self {
        let own = self.own.iter().filter(|(name, _)| !names.contains(name)).cloned().collect();
        Self { own, ..self.clone() }
    }

    /// Without one value of a parameter, whether its own or of the selection.
    pub fn without_value(&self, name: &str, value: &str) -> Self {
        let mut next = self.without(&["page"]);
        match name {
            "since" => next.selection.since = None,
            "until" => next.selection.until = None,
            "where" => next.selection.conditions.retain(|condition| condition != value),
            _ => next.own.retain(|pair| (pair.0, &*pair.1) != (name, value)),
        }
        next
    }

    /// The same data, on the page at `path`. What problems were sought with stays too, if that page
    /// shows problems.
    pub fn to(&self, path: &'static str) -> Self {
        let shows_problems = |path| [OVERVIEW, PROBLEM].contains(&path);
        let is_kept = |(name, _): &&(&str, String)| {
            shows_problems(self.path)
                && shows_problems(path)
                && insights::Request::PARAMETERS.contains(name)
        };
        Self { path, own: self.own.iter().filter(is_kept).cloned().collect(), ..self.clone() }
    }

    /// With further conditions. One that names an app chooses it.
    pub fn narrowed(&self, conditions: impl IntoIterator<Item = impl ToString>) -> Self {
        let mut next = self.clone();
        for condition in conditions.into_iter().map(|condition| condition.to_string()) {
            match condition.strip_prefix("app=").map(str::trim) {
                Some("") => next.app = Some(NONE.into()),
                Some(app) if !app.contains('*') => next.app = Some(app.into()),
                _ if next.selection.conditions.contains(&condition) => {}
                _ => next.selection.conditions.push(condition),
            }
        }
        next
    }

    /// With the conditions of `part`, and its period where it has one.
    pub fn within(&self, part: Selection) -> Self {
        let mut next = self.narrowed(part.conditions);
        next.selection.since = part.since.or(next.selection.since);
        next.selection.until = part.until.or(next.selection.until);
        next
    }

    /// With dates in place of times such as `7d`, for a file that is read later.
    pub fn with_absolute_times(mut self, now_ms: i64) -> Self {
        for time in [&mut self.selection.since, &mut self.selection.until].into_iter().flatten() {
            if let Ok(time_ms) = parse_moment(time, now_ms) {
                *time = moment(time_ms).replace("T00:00:00Z", "");
            }
        }
        self
    }

    /// The chosen app as the store names it.
    pub fn app_label(&self) -> Option<&str> {
        self.app.as_deref().map(|app| if app == NONE { "" } else { app })
    }

    /// The selection, with the app as its first condition.
    pub fn data(&self) -> Selection {
        let app = self.app_label().map(|app| Condition::equals(Dimension::named("app"), app));
        let mut data = self.selection.clone();
        data.conditions.splice(..0, app.map(|condition| condition.to_string()));
        data
    }

    /// Its own parameters.
    pub fn own_parameters(&self) -> Result<Parameters> {
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.own).finish();
        Parameters::parse(&query, &self.own.iter().map(|(name, _)| *name).collect::<Vec<_>>())
    }

    /// What it asks for, as a report.
    pub fn report_request(&self) -> Result<report::Request> {
        let scale = self.get("scale").unwrap_or("log");
        ensure!(
            ["log", "linear"].contains(&scale),
            BadRequest("scale must be log or linear".into())
        );
        let request = report::Request::from_parameters(&self.own_parameters()?)?;
        Ok(report::Request { selection: self.data(), ..request })
    }

    /// What it asks for, as a search for problems. That is of every app, so that one result serves
    /// them all and the API too.
    pub fn insights_request(&self) -> Result<insights::Request> {
        let request = insights::Request::from_parameters(&self.own_parameters()?);
        Ok(insights::Request { selection: self.selection.clone(), ..request })
    }

    /// The number of the page of a list, from 1.
    pub fn page(&self) -> Result<usize> {
        Ok(self.own_parameters()?.number("page")?.unwrap_or(1).max(1))
    }

    /// Whether the heights of histograms are linear, not logarithmic.
    pub fn is_linear(&self) -> bool {
        self.get("scale") == Some("linear")
    }

    /// The names and values of the URL's query.
    pub fn parameters(&self) -> Vec<(&'static str, String)> {
        let Selection { since, until, conditions } = &self.selection;
        let single = [("app", &self.app), ("since", since), ("until", until)];
        let single = single.into_iter().filter_map(|(name, value)| Some((name, value.clone()?)));
        let conditions = conditions.iter().map(|condition| ("where", condition.clone()));
        let mut own = self.own.clone();
        own.sort_by_key(|(name, _)| *name);
        own.into_iter().chain(single).chain(conditions).collect()
    }

    /// For a link. It is the same for the same view, so it also names a result that is kept.
    pub fn href(&self) -> String {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.parameters())
            .finish();
        let path = relative(self.path);
        if query.is_empty() { path.into() } else { format!("{path}?{query}") }
    }
}

#[cfg(test)]
mod tests {
    use super::conditions_in;

    #[test]
    fn pasted_flags_are_conditions_and_a_label_that_looks_like_one_is_not() {
        let cases: [(&str, &[&str]); 6] = [
            ("--where 'platform!=desktop'", &["platform!=desktop"]),
            ("and --where 'a!=b c' --where=\"d=e\" leaves them out", &["a!=b c", "d=e"]),
            (r"--where 'model!=it'\''s'", &["model!=it's"]),
            (" 'model=Model A' ", &["model=Model A"]),
            ("model=it's 'new'", &["model=it's 'new'"]),
            ("model=x --where y=z", &["model=x --where y=z"]),
        ];
        for (text, conditions) in cases {
            assert_eq!(conditions_in(text), conditions);
        }
    }
}
