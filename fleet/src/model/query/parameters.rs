//! The parameters in a URL's query. They have the names of the command's flags.

use super::mistake::BadRequest;
use super::parse::Selection;
use crate::model::text::excerpt;
use anyhow::{Result, anyhow, bail};
use std::str::FromStr;

/// Every route takes these.
const OF_SELECTION: [&str; 3] = ["since", "until", "where"];

/// Names and values, in order. An empty value counts as not given, since a form sends its empty
/// fields. Any error here is a `BadRequest`.
#[derive(Clone, Debug, Default)]
pub struct Parameters(Vec<(&'static str, String)>);

impl Parameters {
    /// Reads `query`, which may have `since`, `until`, `where` and those that are `allowed`.
    pub fn parse(query: &str, allowed: &[&'static str]) -> Result<Self> {
        let mut pairs = Vec::new();
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            match allowed.iter().chain(&OF_SELECTION).find(|known| **known == name) {
                Some(known) => pairs.push((*known, value.into_owned())),
                None if value.trim().is_empty() => {}
                None => {
                    let choices = [allowed, &["since", "until and where"]].concat().join(", ");
                    let name = excerpt(&name);
                    bail!(BadRequest(format!("there is no parameter {name:?}; use {choices}")))
                }
            }
        }
        Ok(Self(pairs))
    }

    /// Those that have a value.
    pub fn iter(&self) -> impl Iterator<Item = &(&'static str, String)> {
        self.0.iter().filter(|(_, value)| !value.trim().is_empty())
    }

    /// Every value of one that can repeat.
    pub fn all(&self, name: &str) -> Vec<String> {
        self.iter().filter(|pair| pair.0 == name).map(|pair| pair.1.clone()).collect()
    }

    /// Likewise, for one whose empty value stands for a missing label.
    pub fn all_with_empty(&self, name: &str) -> Vec<String> {
        self.0.iter().filter(|pair| pair.0 == name).map(|pair| pair.1.clone()).collect()
    }

    /// The last value.
    pub fn get(&self, name: &str) -> Option<String> {
        self.all(name).pop()
    }

    /// The items of one that can repeat, or hold a list with commas.
    pub fn list(&self, name: &str) -> Vec<String> {
        let lists = self.all(name);
        lists.iter().flat_map(|list| list.split(',')).map(|item| item.trim().into()).collect()
    }

    /// The last value, as a whole number.
    pub fn number<T: FromStr<Err: std::fmt::Display>>(&self, name: &str) -> Result<Option<T>> {
        let number = self.get(name).map(|text| text.parse()).transpose();
        number.map_err(|why| anyhow!(BadRequest(format!("{name} must be a whole number: {why}"))))
    }

    /// Equal for URLs that differ only in the order of different parameters.
    pub fn key(&self) -> String {
        let mut pairs = self.0.clone();
        pairs.sort_by_key(|pair| pair.0);
        format!("{pairs:?}")
    }

    /// Which data they select.
    pub fn selection(&self) -> Selection {
        Selection {
            since: self.get("since"),
            until: self.get("until"),
            conditions: self.all("where"),
        }
    }
}
