//! Decides which frame of a stack is to blame, and folds away the frames that are not the app's.

use super::evidence::Source;
use super::id::Id;
use super::symbol::{Owner, Symbol};
use std::rc::Rc;

/// A call stack as it is shown.
pub struct Blamed {
    /// Outermost first, and never empty.
    pub frames: Vec<Rc<Symbol>>,
    /// An index into `frames`.
    pub blame: usize,
    /// The frame that is named beside the blamed one, if any is.
    caller: Option<usize>,
    pub signature: Id,
}

/// A frame without a script is the browser's own, or a span.
fn is_apps(symbol: &Symbol) -> bool {
    symbol.owner == Owner::App && !symbol.file.is_empty()
}

impl Blamed {
    /// `suspect` is the frame that the device blamed, not knowing whose code it is. `None` if every
    /// frame is the probe's.
    pub fn new(source: Source, all: &[Rc<Symbol>], suspect: usize) -> Option<Self> {
        let culprit = match all.get(suspect)?.owner {
            Owner::App => suspect,
            Owner::Library(_) => all.iter().rposition(|symbol| is_apps(symbol)).unwrap_or(suspect),
            Owner::Probe => {
                let innermost = all.iter().rposition(|symbol| is_apps(symbol));
                innermost.or(all.iter().rposition(|symbol| symbol.owner != Owner::Probe))?
            }
        };
        let (mut frames, mut blame) = (Vec::<Rc<Symbol>>::new(), 0);
        for (index, symbol) in all.iter().enumerate() {
            let shown = match &symbol.owner {
                Owner::Probe => continue,
                Owner::Library(package) if index != culprit => Rc::new(Symbol::folded(package)),
                _ => symbol.clone(),
            };
            // Where a minifier has inlined a function, the source's one can be several frames.
            let can_merge = shown.owner != Owner::App || shown.namesakes_before.is_some();
            if !can_merge || frames.last() != Some(&shown) {
                frames.push(shown);
            }
            if index == culprit {
                blame = frames.len() - 1;
            }
        }
        // A profile blames the innermost function, often a helper that unrelated work shares, so
        // its caller is part of the name. With a map from our bundler it is not: the same function
        // must be one signature whether a profile or a checkpoint saw it.
        let needs_caller = source == Source::Profile && frames[blame].namesakes_before.is_none();
        let callers = &frames[..if needs_caller { blame } else { 0 }];
        let caller = callers.iter().rposition(|symbol| symbol.owner == Owner::App);
        let naming = caller.into_iter().chain([blame]).map(|index| &*frames[index]);
        Some(Self { signature: Id::of(naming), frames, blame, caller })
    }

    /// The blamed frame.
    pub fn culprit(&self) -> &Symbol {
        &self.frames[self.blame]
    }

    /// The frames that name its signature: the blamed one, then any caller.
    pub fn naming_frames(&self) -> impl Iterator<Item = &Symbol> {
        [self.blame].into_iter().chain(self.caller).map(|index| &*self.frames[index])
    }
}
