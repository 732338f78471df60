//! The page of hangs: a version's signatures, or one signature's call stacks and logs.

use super::frame::{Frame, Medium, link, synthetic_badge};
use super::notice;
use crate::answers::hangs::signatures::Signature;
use crate::answers::hangs::tree::{self, Node};
use crate::answers::hangs::{Hangs, Request};
use crate::model::query::{BadRequest, Selection};
use crate::model::text::{excerpt, printable};
use crate::render::hangs::{flame, sources, text};
use crate::render::paths::HANGS;
use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

const MOST_ROWS: usize = 50;

/// What the page shows, as its URL holds it.
#[derive(Default)]
pub struct View {
    /// Whose hangs.
    pub request: Request,
    /// The one to show in detail.
    pub signature: Option<String>,
}

/// As an image, in which nothing can run, and whose own style the page's policy does not forbid.
fn flame_graph(tree: &[Node]) -> Result<Markup> {
    let svg = BASE64_STANDARD.encode(flame::draw(tree, "Blocked time", false)?);
    Ok(html! {
        section.card.hangs {
            h2 { "Flame graph" }
            img src={ "data:image/svg+xml;base64," (svg) }
                alt="Call stacks, as wide as their blocked time";
        }
    })
}

/// How the functions of `signatures` begin, where that is known.
fn source_card(signatures: &[Signature]) -> Markup {
    let known: Vec<_> = signatures
        .iter()
        .filter_map(|each| Some((&each.symbol, each.source_lines.as_ref()?)))
        .collect();
    html! {
        @if !known.is_empty() {
            section.card.hangs id="source" {
                h2 { "Source" }
                @for (symbol, lines) in known {
                    h3 { (symbol) }
                    pre { (sources::listing(lines, "")) }
                }
            }
        }
    }
}

fn table(columns: &[&str], rows: Markup) -> Markup {
    html! {
        div.scroll {
            table { thead { tr { @for name in columns { th { (name) } } } } tbody { (rows) } }
        }
    }
}

impl View {
    fn href(&self, version: &str, signature: Option<&Signature>) -> String {
        let Selection { since, until, conditions } = &self.request.selection;
        let id = signature.map(|signature| signature.id.to_string());
        let optional =
            [("app", &self.request.app), ("since", since), ("until", until), ("signature", &id)];
        let query = form_urlencoded::Serializer::new(String::new())
            .append_pair("version", version)
            .extend_pairs(
                optional.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?))),
            )
            .extend_pairs(conditions.iter().map(|condition| ("where", condition)))
            .finish();
        format!("{HANGS}?{query}")
    }

    fn around(&self, versions: &[String], is_synthetic: bool, content: Markup) -> String {
        let Request { app, version, selection } = &self.request;
        Frame { title: "Hangs", path: HANGS, medium: Medium::Served, is_synthetic }.around(html! {
            form.filters action=(HANGS) {
                label { "App" input name="app" value=[app]; }
                label {
                    "Version"
                    input name="version" value=[version] placeholder="latest" list="versions";
                }
                datalist #versions {
                    @for version in versions.iter().rev().take(MOST_ROWS) {
                        option value=(version) {}
                    }
                }
                label {
                    "Since"
                    input name="since" value=[&selection.since] placeholder="7d or 2026-03-01";
                }
                label { "Until" input name="until" value=[&selection.until] placeholder="now"; }
                @for condition in &selection.conditions {
                    label { "Where" input name="where" value=(condition); }
                }
                label.wide { "Where" input name="where" placeholder="model=UN55*"; }
                button { "Apply" }
            }
            (content)
        })
    }

    /// The page for a request that is wrong.
    pub fn mistake(&self, message: &str) -> String {
        self.around(&[], false, notice::mistake(message, HANGS))
    }

    /// The whole document.
    pub fn render(&self, hangs: &Hangs) -> Result<String> {
        let content = match &self.signature {
            None => self.list(hangs)?,
            Some(wanted) => match hangs.find(wanted)? {
                Some(signature) => self.detail(hangs, signature)?,
                None => bail!(BadRequest(format!(
                    "this version has no signature {:?}",
                    excerpt(wanted)
                ))),
            },
        };
        Ok(self.around(&hangs.versions, hangs.chosen.is_synthetic(), content))
    }

    fn signature_table(&self, version: &str, signatures: &[Signature]) -> Markup {
        let rows = html! {
            @for signature in signatures {
                tr {
                    @for (column, cell) in text::signature_row(signature).into_iter().enumerate() {
                        @let href = (column == 1).then(|| self.href(version, Some(signature)));
                        td { (link(href, html! { (cell) })) }
                    }
                }
            }
        };
        table(&text::SIGNATURE_COLUMNS, rows)
    }

    fn list(&self, hangs: &Hangs) -> Result<Markup> {
        let ranking = hangs.ranking(MOST_ROWS);
        let heaviest = &ranking.signatures[..ranking.signatures.len().min(text::MOST_WITH_SOURCE)];
        let has_stacks = !ranking.signatures.is_empty();
        Ok(html! {
            section.card.hangs {
                h1 { "Hangs" (synthetic_badge(ranking.synthetic)) }
                p { (text::headline(&ranking)) }
                @if has_stacks { (self.signature_table(&ranking.version, &ranking.signatures)) }
                @for note in text::notes(&ranking) { p.note { (note) } }
            }
            (source_card(heaviest))
            @if has_stacks { (flame_graph(&tree::merge(&hangs.chosen.stacks))?) }
        })
    }

    fn detail(&self, hangs: &Hangs, signature: Signature) -> Result<Markup> {
        let detail = hangs.detail(signature, MOST_ROWS);
        let logs = html! {
            @for log in &detail.logs { tr { @for cell in text::log_row(log) { td { (cell) } } } }
        };
        Ok(html! {
            section.card.hangs {
                h1 { (detail.signature.signature) (synthetic_badge(detail.synthetic)) }
                p {
                    a href=(self.href(&detail.version, None)) {
                        "All signatures of " (printable(&detail.version))
                    }
                }
                (self.signature_table(&detail.version, std::slice::from_ref(&detail.signature)))
                @for note in sources::map_notes(&detail.scripts, &detail.unused_maps) {
                    p.note { (note) }
                }
            }
            (source_card(std::slice::from_ref(&detail.signature)))
            section.card.hangs { h2 { "Call stacks" } pre { (text::render_tree(&detail.tree)) } }
            (flame_graph(&detail.tree)?)
            section.card.hangs {
                h2 { "Logs, the heaviest " (detail.logs.len()) " of " (detail.total_logs) }
                (table(&text::LOG_COLUMNS, logs))
            }
        })
    }
}
