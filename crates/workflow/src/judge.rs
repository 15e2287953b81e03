//! `judge`: gives runs an oracle's verdicts, and decides whether the check passes.

use runsayer_analysis::Hints;
use runsayer_analysis::verdicts::{AllowedFindings, RunSelection, StoreVerdicts};
use runsayer_job::{Error, Observer, runs};
use runsayer_oracle::Oracle;
use runsayer_store::Store;

pub fn judge(
    oracle: &Oracle,
    store: &Store,
    selection: RunSelection,
    allowed: AllowedFindings,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<StoreVerdicts, Error> {
    runs::warn_of_unreached(&selection.runs, observer);
    let judged = runsayer_analysis::judge::judge(oracle, store, &selection.runs, hints, observer)?;
    StoreVerdicts::new(oracle, judged, selection, allowed)
}
