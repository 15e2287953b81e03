//! Running calls, requests and rows again: a call by itself, or any of them by its command.

pub(crate) mod alone;
pub(crate) mod commands;
pub(crate) mod pairing;
pub(crate) mod plain;
pub(crate) mod repeats;
pub(crate) mod rows;
pub(crate) mod versions;

pub use commands::{failed_commands, has_server, of_latest_split};
pub use repeats::is_callable;
pub use rows::{RowChange, RowNotes};
pub use versions::{PairedVersions, record_versions, with_served_requests};
