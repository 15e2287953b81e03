//! The search near whole inputs: those of a corpus, or the calls of `--each`.
//!
//! `exploring` edits them, and makes small what a judge finds telling. `changes` is the judge of
//! `diff`, and `fixes` that of `check-fix`.

mod changes;
mod exploring;
mod fixes;
mod routes;
mod shapes;

pub(super) use changes::CorpusSearch;
pub use fixes::{FixDoubt, FixExample, FixFindings, FixJudge, FixSearch, StoredPair};
