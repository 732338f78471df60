//! All that the pages of one version's hangs show, as plain data that a server can keep. Reading
//! the evidence is most of the work, so the list and each function's page share one reading.

use super::load::Request;
use super::logs::Detail;
use super::signatures::Ranking;
use super::source_maps::SourceMaps;
use super::tree::{self, Node};
use crate::answers::no_match::{self, NoMatch};
use crate::model::query::{Condition, Dimension};
use crate::store::Store;
use anyhow::Result;

/// Of signatures, and of each one's logs.
const MOST_ROWS: usize = 50;

/// One version's hangs.
pub struct Digest {
    /// Every version that has evidence, oldest first.
    pub versions: Vec<String>,
    /// The heaviest signatures.
    pub ranking: Ranking,
    /// All call stacks.
    pub tree: Vec<Node>,
    /// Of each signature in `ranking`, or else of the one that was wanted, if there is one.
    pub details: Vec<Detail>,
    /// Why the selection has no sessions, if it has none.
    pub no_match: Option<NoMatch>,
}

impl Digest {
    /// Answers `request`. `wanted` is a signature's id, the start of that, or its name.
    pub fn load(
        store: &dyn Store,
        request: &Request,
        wanted: Option<&str>,
        now_ms: i64,
    ) -> Result<Self> {
        let hangs = request.load(store, &SourceMaps::default(), now_ms)?;
        let ranking = hangs.ranking(MOST_ROWS);
        let signatures = match wanted {
            Some(wanted) => Vec::from_iter(hangs.find(wanted)?),
            None => ranking.signatures.clone(),
        };
        // A stall can be in a context that no sample is in, which then cannot be looked up.
        let no_match = match request.selection.resolve(&store.label_names()?, now_ms) {
            Ok(mut filter) if hangs.chosen.stacks.is_empty() => {
                let is_app = |app: &String| Condition::equals(Dimension::named("app"), app);
                filter.conditions.splice(..0, request.app.iter().map(is_app));
                no_match::explain(store, &filter)?
            }
            _ => None,
        };
        Ok(Self {
            details: signatures.into_iter().map(|each| hangs.detail(each, MOST_ROWS)).collect(),
            tree: tree::merge(&hangs.chosen.stacks),
            versions: hangs.versions,
            ranking,
            no_match,
        })
    }

    /// Whether its version has any.
    pub fn has_evidence(&self) -> bool {
        self.versions.contains(&self.ranking.version)
    }
}
