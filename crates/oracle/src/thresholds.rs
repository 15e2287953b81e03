//! How sure the rules must be for a verdict.

use runsayer_trace::Verdict;

/// A missed failure costs more than a second look, so passing takes more certainty than failing.
pub(crate) const PASS_BOUND: f64 = 0.08;
pub(crate) const FAIL_BOUND: f64 = 0.9;
/// From this chance on, an oracle leans to failing.
pub(crate) const LEANING: f64 = 0.5;
/// The share of a run's functions and branch outcomes that may be ones that no labelled run
/// reached.
pub(crate) const MOST_UNLABELLED: f64 = 0.33;

/// None is unsure.
pub fn verdict(p_fail: f64) -> Option<Verdict> {
    match p_fail {
        ..=PASS_BOUND => Some(Verdict::Pass),
        FAIL_BOUND.. => Some(Verdict::Fail),
        _ => None,
    }
}
