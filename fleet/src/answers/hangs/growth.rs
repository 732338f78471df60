//! Lays the evidence out by session, so that each signature can be compared between any two sides.

use super::id::Id;
use super::load::Hangs;
use super::past::Past;
use super::stacks::{Name, Stack, label};
use crate::model::query::Dimension;
use crate::stats::blocking::{self, Shift};
use crate::stats::contrast::Place;
use crate::store::Attachment;
use std::collections::BTreeMap;

/// Only the heaviest signatures of both sides together are compared. Each further one would cost the others power.
const MOST_COMPARED: usize = 100;
/// Always alike in a comparison. The browser decides what kind of evidence there is.
const DEVICE: [&str; 5] = ["model", "chipset", "platform", "env", "browser"];

/// One session that the plugin watched.
pub struct Session<'a> {
    /// Its first window, which has its labels.
    pub first: &'a Attachment,
    /// Above 0.
    pub watched_ms: u64,
    /// An index into [`Sessions::versions`].
    version: usize,
    /// The blocked time of each signature, under the chosen version's mix of contexts, and one of its stacks.
    blocked: BTreeMap<Id, (f64, &'a Stack)>,
}

/// The sessions of the chosen version and of those before it.
pub struct Sessions<'a> {
    /// The oldest version's first.
    pub all: Vec<Session<'a>>,
    versions: Vec<Past<'a>>,
    alike: Vec<Dimension>,
}

/// How one signature differs between two sides.
#[derive(Clone)]
pub struct Growth {
    /// Which signature.
    pub name: Name,
    /// The newest version in which it occurs, on the later side if it does there.
    pub version: String,
    /// Its rates.
    pub shift: Shift,
}

impl Hangs {
    /// Its evidence by session.
    pub fn sessions(&self) -> Sessions<'_> {
        let versions: Vec<_> = self.earlier.iter().chain([&self.chosen]).collect();
        let mut all = Vec::<Session>::new();
        for (number, version) in versions.iter().enumerate() {
            let mut owners = Vec::new();
            for windows in version.windows.chunk_by(|a, b| a.session == b.session) {
                owners.extend(windows.iter().map(|_| all.len()));
                let watched_ms = windows.iter().map(|window| window.duration_ms).sum();
                all.push(Session {
                    first: &windows[0],
                    watched_ms,
                    version: number,
                    blocked: BTreeMap::new(),
                });
            }
            for stack in &version.stacks {
                let session = &mut all[owners[stack.window]];
                let habits = [&*version.name, &self.chosen.name];
                let factor = self.mix.factor(label(session.first, "model"), &stack.context, habits);
                session.blocked.entry(stack.signature).or_insert((0.0, stack)).0 +=
                    stack.blocked_ms as f64 * factor;
            }
        }
        all.retain(|session| session.watched_ms > 0);
        let own = self.alike.iter().filter(|dimension| !dimension.is_context()).cloned();
        let alike = DEVICE.map(Dimension::named).into_iter().chain(own).collect();
        Sessions { all, versions: versions.into_iter().map(Past::new).collect(), alike }
    }
}

impl<'a> Sessions<'a> {
    /// Whether `session` is of the chosen version.
    pub fn is_chosen(&self, session: &Session) -> bool {
        session.version + 1 == self.versions.len()
    }

    /// Divides the sessions for which `is_after` has an answer, within one device and one value of each of `held`.
    pub fn sides(
        &self,
        held: &[&str],
        is_after: impl Fn(&Session) -> Option<bool>,
    ) -> Sides<'_, 'a> {
        let mut strata = BTreeMap::new();
        let members = self.all.iter().filter_map(|session| {
            let is_after = is_after(session)?;
            let names =
                self.alike.iter().map(|dimension| &*dimension.0).chain(held.iter().copied());
            let next = strata.len() as u32;
            let stratum = *strata
                .entry(names.map(|name| session.first.value(name)).collect::<Vec<_>>())
                .or_insert(next);
            let group = session.first.jackknife_group();
            Some((Place { stratum: [stratum, 0, 0, 0], is_after }, group, session))
        });
        Sides { members: members.collect(), versions: &self.versions }
    }
}

/// Sessions before and after something.
pub struct Sides<'s, 'a> {
    members: Vec<(Place, u8, &'s Session<'a>)>,
    versions: &'s [Past<'a>],
}

impl Sides<'_, '_> {
    /// The heaviest signatures, of those that both sides could have shown.
    pub fn compare(&self) -> Vec<Growth> {
        let mut totals = BTreeMap::<Id, f64>::new();
        for (id, (blocked_ms, _)) in self.members.iter().flat_map(|(.., session)| &session.blocked)
        {
            *totals.entry(*id).or_default() += blocked_ms;
        }
        let mut heaviest: Vec<_> = totals.into_iter().collect();
        heaviest.sort_by(|a, b| b.1.total_cmp(&a.1));
        heaviest
            .into_iter()
            .take(MOST_COMPARED)
            .filter_map(|(id, _)| self.compare_one(id))
            .collect()
    }

    /// `None` if no session has it, or the sides have nothing in common. A version in which it could go by another
    /// name is left out.
    pub fn compare_one(&self, id: Id) -> Option<Growth> {
        let having = self.members.iter().filter_map(|(place, _, session)| {
            Some(((place.is_after, session.version), session.blocked.get(&id)?.1))
        });
        let ((_, version), stack) = having.max_by_key(|(order, _)| *order)?;
        let would_show: Vec<_> = self.versions.iter().map(|past| past.would_show(stack)).collect();
        let comparable = self.members.iter().filter(|(.., session)| would_show[session.version]);
        let sessions = comparable.map(|&(place, group, session)| blocking::Session {
            place,
            group,
            watched_ms: session.watched_ms as f64,
            blocked_ms: session.blocked.get(&id).map_or(0.0, |(blocked_ms, _)| *blocked_ms),
        });
        let shift = blocking::compare(&sessions.collect::<Vec<_>>())?;
        Some(Growth {
            name: Name::of(stack),
            version: self.versions[version].version.name.clone(),
            shift,
        })
    }

    /// The time that the later side was watched, for all the sessions that its own stand for.
    pub fn represented_ms(&self) -> f64 {
        let later = self.members.iter().filter(|(place, ..)| place.is_after);
        later.map(|(.., session)| session.watched_ms as f64 / session.first.sample_rate).sum()
    }
}
