//! What can be asked of a store, and the one parser that reads it from what users write: flags,
//! URL parameters and control rules.

mod condition;
mod dimension;
mod filter;
mod mistake;
mod parameters;
mod parse;
mod spelling;

pub use condition::*;
pub use dimension::*;
pub use filter::*;
pub use mistake::*;
pub use parameters::*;
pub use parse::*;
pub use spelling::*;
