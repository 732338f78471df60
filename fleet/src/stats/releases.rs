//! Puts the app's versions in order and says which is the latest.

use super::order;
use super::significance::LEAST_SESSIONS;
use std::collections::BTreeMap;

/// How many releases before the latest are judged too.
const MOST_EARLIER: usize = 8;
/// A version was rolled back if its share of the last days is under this much of its best day's.
const ROLLED_BACK_SHARE: f64 = 0.2;
const LAST_DAYS: usize = 2;

/// An app's versions.
#[derive(Debug, Default, PartialEq)]
pub struct Releases {
    /// Oldest first.
    pub names: Vec<String>,
    /// The place of the latest: the newest that has enough sessions and was not rolled back.
    pub latest: usize,
    /// Newer versions that were rolled back.
    pub rolled_back: Vec<String>,
    /// Newer versions with too few sessions, and how many they have.
    pub too_new: Vec<(String, u64)>,
}

/// `1.2`, `v3` or `2026.03-rc1`, but not a commit's hash.
fn is_numbered(version: &str) -> bool {
    let first = version
        .trim_start_matches(['v', 'V'])
        .split(['.', '-', '+', '_', ' '])
        .next()
        .unwrap_or_default();
    !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_digit())
}

impl Releases {
    /// From the sessions of each version on each day.
    pub fn new<'a>(usage: impl Iterator<Item = (&'a str, u32, f64)>) -> Self {
        let (mut by_version, mut by_day) =
            (BTreeMap::<&str, BTreeMap<u32, f64>>::new(), BTreeMap::<u32, f64>::new());
        for (version, day, sessions) in usage {
            *by_version.entry(version).or_default().entry(day).or_default() += sessions;
            *by_day.entry(day).or_default() += sessions;
        }
        let sessions_of = |version: &str| by_version[version].values().sum::<f64>();
        let mut names: Vec<&str> = by_version.keys().copied().collect();
        // A stray `dev` beside numbered releases is older than all of them. Without numbers, only
        // time gives an order.
        if names.iter().filter(|name| is_numbered(name)).count() * 2 > names.len() {
            names.sort_by(|a, b| is_numbered(a).cmp(&is_numbered(b)).then(order::compare(a, b)));
        } else {
            names.sort_by(|a, b| {
                by_version[a]
                    .keys()
                    .next()
                    .cmp(&by_version[b].keys().next())
                    .then(order::compare(a, b))
            });
        }

        // A day with a few sessions says nothing of shares.
        let mean_day = by_day.values().sum::<f64>() / by_day.len() as f64;
        by_day.retain(|_, sessions| *sessions >= mean_day / 10.0);
        let is_rolled_back = |version: &str| {
            let shares: Vec<_> = by_day
                .iter()
                .map(|(day, all)| by_version[version].get(day).unwrap_or(&0.0) / all)
                .collect();
            let peak = |shares: &[f64]| shares.iter().copied().fold(0.0, f64::max);
            peak(&shares[shares.len().saturating_sub(LAST_DAYS)..])
                < ROLLED_BACK_SHARE * peak(&shares)
        };
        let mut releases = Self::default();
        let latest = names.iter().rposition(|name| {
            let sessions = sessions_of(name).round();
            if sessions < LEAST_SESSIONS {
                releases.too_new.push((name.to_string(), sessions as u64));
            } else if is_rolled_back(name) {
                releases.rolled_back.push(name.to_string());
            } else {
                return true;
            }
            false
        });
        releases.latest = latest.unwrap_or(names.len().saturating_sub(1));
        releases.names = names.into_iter().map(String::from).collect();
        releases
    }

    /// The latest and the earlier ones that are compared, oldest first.
    pub fn compared(&self) -> &[String] {
        self.names.get(self.latest.saturating_sub(MOST_EARLIER)..=self.latest).unwrap_or_default()
    }
}
