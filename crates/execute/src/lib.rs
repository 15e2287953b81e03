//! Runs cases, and runs stored ones again with another input, version or fault.
//!
//! A [`RecordingPlan`] says what to run. It comes from the user's options or from stored runs, and
//! may then be changed. [`record`] runs it into a store, [`run`] hands its results to the caller,
//! and [`generated::Batches`] keeps its program ready for inputs that are made one batch after
//! another.

pub mod change;
pub mod config;
pub mod diff;
mod diff_tests;
mod freshness;
pub mod generated;
pub mod inputs;
pub mod labeller;
pub mod noise;
mod options;
pub mod parts;
mod placeholders;
mod placement;
mod plan;
mod record;
mod relocation;
mod rerun;
mod reuse;
mod run;
pub mod search;
pub mod secrets;
pub mod side_store;
pub mod structure;
mod suggestions;
mod version;
mod writer;

pub use diff_tests::tests_of_diff;
pub use freshness::{Freshness, changed_file};
pub use options::{OutcomeLabels, RecordOptions};
pub use placement::{Placement, is_labelled};
pub(crate) use plan::TIMEOUT_FOR_AN_INPUT;
pub use plan::{RecordingPlan, Shard, own_path};
pub use record::{RecordedRuns, record, record_with_generated};
pub use relocation::{Relocation, source_of};
pub use rerun::{Rerun, RerunResult, plan_as_recorded};
pub use run::{StoppedRuns, run};
pub use runsayer_record::{FailureMessage, PartsSummary, SourceFailure, Watchdog, source_in};
pub use suggestions::{SuggestedFunction, suggest_functions};
pub use version::{BaseVersion, PreparedBase, RecordedVersion, UpgradedPackage};
