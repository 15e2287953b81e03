//! Saving rules at the end of a command whose job is to label. Only `learn` replaces any oracle.

use std::path::Path;

use runsayer_job::{Error, Observer, Warning};
use runsayer_oracle::{Model, Oracle};
use runsayer_store::Store;

use super::{Learned, Learner, train, training};
use crate::Hints;

#[derive(Debug)]
pub struct Update {
    /// None if neither the store nor a file was to get rules.
    pub learned: Option<Learned>,
    /// Why the store's oracle is as it was.
    pub kept: Option<Warning>,
}

/// Learns rules for `out`, and for the store unless it keeps its oracle.
pub fn update_rules(
    store: &Store,
    hints: &Hints,
    seed: u64,
    out: Option<&Path>,
    observer: &dyn Observer,
) -> Result<Update, Error> {
    let is_wanted = out.is_some() || kept_oracle(store, hints)?.is_none();
    let trained = is_wanted.then(|| train(store, Learner::Rules, hints, seed, out, observer));
    // Another command may have saved an oracle during the learning.
    let (trained, kept) = (trained.transpose()?, kept_oracle(store, hints)?);
    match (&kept, &trained) {
        (Some(warning), _) => observer.warn(warning),
        (None, Some((_, text))) => store.set_oracle(text.as_bytes())?,
        (None, None) => return update_rules(store, hints, seed, out, observer),
    }
    Ok(Update { learned: trained.map(|(learned, _)| learned), kept })
}

/// Why rules that are learned with `hints` may not replace the store's oracle, if they may not.
pub(crate) fn kept_oracle(store: &Store, hints: &Hints) -> Result<Option<Warning>, Error> {
    let Some(saved) = store.oracle()? else { return Ok(None) };
    let cause = match Oracle::from_text(&String::from_utf8_lossy(&saved)) {
        Ok(oracle) => difference(&oracle, hints),
        Err(bad) => Some(bad.to_string()),
    };
    Ok(cause.map(|cause| Warning::OracleKept { cause }))
}

fn difference(oracle: &Oracle, hints: &Hints) -> Option<String> {
    let options = if !matches!(oracle.model(), Model::Rules(_)) {
        format!("--learner {}", oracle.model().learner())
    } else if oracle.training().is_some_and(|training| training.of_mutants) {
        "--mutants".to_owned()
    } else {
        training::missing_hints(oracle, hints).join(" ")
    };
    (!options.is_empty()).then(|| format!("was learned with `{options}`"))
}
