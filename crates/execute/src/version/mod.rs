//! Another version of the program: a git revision in a checkout of its own, or another command.

mod additions;
mod as_recorded;
mod base;
mod base_plan;
mod checkout;
mod drivers;
mod file_kinds;
mod git;
mod isolation;
mod mirror;
mod revision;
mod upgrades;

pub use as_recorded::RecordedVersion;
pub use base::{BaseVersion, PreparedBase};
pub use upgrades::UpgradedPackage;
