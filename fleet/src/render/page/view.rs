//! What every page is made with: what was asked for, what the store has, and how it is delivered.

use super::address::Address;
use crate::answers::directory::{App, Directory};
use crate::model::text::label;
use maud::{Markup, Render, html};
use std::sync::Arc;

/// How a page reaches its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// From `serve`, with links and forms.
    Served,
    /// As one file, which has no server to link to.
    File,
}

/// One page, apart from its data.
#[derive(Clone)]
pub struct View {
    /// What was asked for.
    pub address: Address,
    /// What else could be.
    pub directory: Arc<Directory>,
    /// How it reaches its reader.
    pub medium: Medium,
}

impl View {
    /// The page of the dashboard at `address`. Two apps can have a version of one name, so if the
    /// address leaves the choice open it is of the largest.
    pub fn served(mut address: Address, directory: Arc<Directory>) -> Self {
        let is_about_apps = |condition: &String| {
            let name = condition.split(['=', '!']).next().unwrap_or_default().trim();
            ["app", "app.name"].iter().any(|own| name.eq_ignore_ascii_case(own))
        };
        if address.app.is_none()
            && !address.selection.conditions.iter().any(is_about_apps)
            && let [largest, _, ..] = &directory.apps[..]
        {
            address.app = Some(label(&largest.name));
        }
        Self { address, directory, medium: Medium::Served }
    }

    /// The app that the page is of, unless it is of several or of one that the store lacks.
    pub fn app(&self) -> Option<&App> {
        match (self.address.app_label(), &self.directory.apps[..]) {
            (Some(name), apps) => apps.iter().find(|app| app.name == name),
            (None, [only]) => Some(only),
            (None, _) => None,
        }
    }

    /// The name of that app, for display.
    pub fn app_name(&self) -> String {
        let name = self.address.app_label().or(self.app().map(|app| &*app.name));
        name.map_or("All apps".into(), label)
    }

    pub(super) fn is_served(&self) -> bool {
        self.medium == Medium::Served
    }

    /// `content` as a link, or as it is in a file.
    pub(super) fn link(&self, to: &Address, content: impl Render) -> Markup {
        html! { @if self.is_served() { a href=(to.href()) { (content) } } @else { (content) } }
    }
}
