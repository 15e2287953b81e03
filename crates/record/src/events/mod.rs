//! From the segments that probes write to traces. Nothing here knows a language.

mod assembly;
mod collector;
mod fold;
mod outliving;
mod own_paths;
mod segment;

pub use assembly::{Assembly, Room};
pub use collector::{Collector, FinishedTest};
pub use own_paths::hide_paths;
