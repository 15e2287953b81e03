//! Finding out which programs can be recorded on this machine.

pub use runsayer_record::{ToolchainStatus, toolchains};
