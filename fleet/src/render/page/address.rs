//! What a page shows, as its URL holds it.

use crate::answers::report::Request;
use crate::model::query::{BadRequest, Condition, Parameters};
use crate::model::signal::Signal;
use crate::render::paths::DISTRIBUTIONS;
use anyhow::{Result, bail};

/// A page and its parameters.
#[derive(Clone, Debug)]
pub struct Address {
    /// Which page.
    pub path: &'static str,
    /// The parameters that are also flags of `report`.
    pub request: Request,
    /// The values of the one `by` dimension to overlay. An empty one is the group that lacks the
    /// label.
    pub only: Vec<String>,
    /// Whether the heights of histograms are linear, not logarithmic.
    pub is_linear: bool,
    /// The parameters that only this page has, in order.
    pub own: Vec<(&'static str, String)>,
    /// The signals that its form offers. They are not in the URL.
    pub signals: Vec<Signal>,
}

impl Address {
    /// The page at `path`, as a URL asks for it.
    pub fn from_parameters(path: &'static str, given: &Parameters) -> Result<Self> {
        let is_linear = match given.get("scale").as_deref() {
            None | Some("log") => false,
            Some("linear") => true,
            Some(_) => bail!(BadRequest("scale must be log or linear".into())),
        };
        let (mut only, mut seen) =
            (given.all_with_empty("only"), std::collections::BTreeSet::new());
        only.retain(|value| seen.insert(value.clone()));
        let shared = [Request::PARAMETERS, &["since", "until", "where", "only", "scale"]].concat();
        let own = given.iter().filter(|(name, _)| !shared.contains(name)).cloned().collect();
        Ok(Self {
            path,
            request: Request::from_parameters(given)?,
            only,
            is_linear,
            own,
            ..Self::at(path)
        })
    }

    /// The page of distributions for `request`.
    pub fn distributions(request: Request) -> Self {
        Self { request, ..Self::at(DISTRIBUTIONS) }
    }

    /// The page at `path`, without parameters.
    pub fn at(path: &'static str) -> Self {
        Self {
            path,
            request: Request::default(),
            only: Vec::new(),
            is_linear: false,
            own: Vec::new(),
            signals: Signal::ALL.into(),
        }
    }

    /// The same data, on the page at `path`.
    pub fn same_data_at(&self, path: &'static str) -> Self {
        Self::at(path).with(|next| next.request.selection = self.request.selection.clone())
    }

    /// Every value of one of the page's own parameters.
    pub fn values(&self, name: &str) -> Vec<String> {
        self.own.iter().filter(|(each, _)| *each == name).map(|(_, value)| value.clone()).collect()
    }

    /// A copy with one thing changed.
    pub fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    /// The same data, divided in another way.
    pub fn by(&self, dimension: &str) -> Self {
        self.with(|next| (next.request.by, next.only) = (vec![dimension.into()], Vec::new()))
    }

    /// The page of one group, which chooses for itself how to divide it further.
    pub fn narrowed(&self, conditions: impl IntoIterator<Item = Condition>) -> Self {
        let mut next = self.with(|next| (next.request.by, next.only) = (Vec::new(), Vec::new()));
        let written = &mut next.request.selection.conditions;
        for condition in conditions.into_iter().map(|condition| condition.to_string()) {
            if !written.contains(&condition) {
                written.push(condition);
            }
        }
        next
    }

    /// The names and values of the URL's query.
    pub fn parameters(&self) -> Vec<(&'static str, String)> {
        let Request { by, signal, min_sessions, sort, limit, selection } = &self.request;
        let single = [
            ("signal", signal.clone()),
            ("since", selection.since.clone()),
            ("until", selection.until.clone()),
            ("sort", sort.clone()),
            ("min-sessions", (*min_sessions > 0).then(|| min_sessions.to_string())),
            ("limit", limit.map(|limit| limit.to_string())),
            ("scale", self.is_linear.then(|| "linear".into())),
        ];
        let repeated = [("where", &selection.conditions), ("by", by), ("only", &self.only)];
        let repeated = repeated
            .into_iter()
            .flat_map(|(name, all)| all.iter().map(move |value| (name, value.clone())));
        repeated
            .chain(self.own.iter().cloned())
            .chain(single.into_iter().filter_map(|(name, value)| Some((name, value?))))
            .collect()
    }

    /// For a link.
    pub fn href(&self) -> String {
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.parameters())
            .finish();
        if query.is_empty() { self.path.into() } else { format!("{}?{query}", self.path) }
    }
}
