//! What blocks the main thread: the `hangs` plugin's call stacks, resolved and grouped into
//! signatures.

mod blame;
pub mod digest;
mod evidence;
pub mod groups;
pub mod growth;
mod id;
mod load;
pub mod logs;
mod mix;
mod past;
mod resolver;
mod script_map;
mod script_name;
pub mod signatures;
mod source_maps;
mod stacks;
pub mod stalls;
pub mod symbol;
pub mod tree;
pub mod trend;

pub use evidence::{Source, tame};
pub use load::{Hangs, Request};
pub use resolver::{MapOutcome, Script};
pub use source_maps::SourceMaps;
pub use stacks::{Stack, Version};
