//! `learn`: learns an oracle from a store's labelled runs.

use std::path::Path;

use runsayer_analysis::Hints;
use runsayer_analysis::learner::{LearnedOracle, LearnerChoice};
use runsayer_analysis::training::train;
use runsayer_job::{Error, Observer};
use runsayer_store::Store;

/// Learns from the store `runs`. The oracle becomes that of `home`, and `out` is a copy.
pub fn learn(
    runs: &Store,
    home: &Store,
    choice: &LearnerChoice,
    hints: &Hints,
    seed: u64,
    out: Option<&Path>,
    observer: &dyn Observer,
) -> Result<LearnedOracle, Error> {
    // The copy comes first, so that a bad path leaves the store's oracle as it was.
    let (learned, text) = train(runs, choice, hints, seed, out, observer)?;
    home.set_oracle(text.as_bytes())?;
    Ok(learned)
}
