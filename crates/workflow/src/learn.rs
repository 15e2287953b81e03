//! `learn`: learns an oracle from a store's labelled runs.

use std::path::Path;

use runsayer_analysis::Hints;
use runsayer_analysis::learner::{LearnedOracle, Learner};
use runsayer_analysis::training::train;
use runsayer_job::{Error, Observer};
use runsayer_store::Store;

/// Learns from the runs of `store`. The oracle becomes that of `home`, and `out` is a copy.
pub fn learn(
    [store, home]: [&Store; 2],
    learner: Learner,
    hints: &Hints,
    seed: u64,
    out: Option<&Path>,
    observer: &dyn Observer,
) -> Result<LearnedOracle, Error> {
    // The copy comes first, so that a bad path leaves the store's oracle as it was.
    let (learned, text) = train(store, learner, hints, seed, out, observer)?;
    home.set_oracle(text.as_bytes())?;
    Ok(learned)
}
