//! Starts and supervises programs, and folds their events into runs.

mod black_box;
mod cache;
mod catalogue;
mod command;
mod corpus;
mod delivery;
mod error;
mod events;
mod fingerprint;
mod fork_server;
mod invocation;
mod jvm;
pub mod library;
mod listener;
mod native;
mod probes;
mod process;
mod python;
mod recorded;
mod runner;
mod selection;
mod session;
mod setup;
mod sources;
mod untraced;

pub use cache::{CHECKOUTS, folder as cache_folder};
pub use command::record_command;
pub use corpus::record_cases;
pub use error::Error;
pub use fingerprint::fingerprint;
pub use native::build;
pub use recorded::{CodeFile, Recorded, Warning};
pub use selection::{BadPattern, Pattern, Selection};
pub use setup::{Case, FunctionCall, Mutating, Program, Setup};
pub use sources::is_installed;
pub use untraced::run_untraced;
