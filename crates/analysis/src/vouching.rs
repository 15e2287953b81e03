//! Whether the passing labels vouch for the runs that rules would pass.
//!
//! Rules know only the bugs that labels have shown. Another may lie in whatever code no passing
//! label has run, and the more runs reach such code, the less their lacking a known bug says.

use std::collections::BTreeSet;

use runsayer_learn::RowLabel;
use runsayer_trace::Verdict;

use crate::coverage::CoveragePoint;
use crate::pool::{PASS_BOUND, SAMPLE};

/// A run passes only if passing labels reached all but this share of its coverage points.
pub(crate) const MOST_UNVOUCHED: f64 = 0.01;
/// The chance of a further bug in a run is so many times that share, up to the most.
const RISK_OF_A_SHARE: f64 = 10.0;
const MOST_RISK: f64 = 0.2;
/// The failures that passes may be expected to hide, over all that are expected.
const MOST_HIDDEN: f64 = 0.25;
/// Failures are taken to be at least this common, since no few labels could vouch for a rarer one.
const LEAST_FAILING: f64 = 0.05;

/// Whether to withhold every `pass`. `p_fail` is what the rules say of each row of the pool.
pub(crate) fn hides_too_many(
    p_fail: &[f64],
    labels: &[RowLabel],
    points_of: impl Fn(usize) -> Vec<CoveragePoint>,
) -> bool {
    let with = |verdict| labels.iter().filter(move |label| label.verdict == verdict);
    let vouched = BTreeSet::from_iter(with(Verdict::Pass).flat_map(|label| points_of(label.row)));
    let labelled = BTreeSet::from_iter(labels.iter().map(|label| label.row));
    let open = || (0..p_fail.len()).filter(|row| !labelled.contains(row));
    let passed = Vec::from_iter(open().filter(|&row| p_fail[row] <= PASS_BOUND));
    let risk = |&row: &usize| {
        let points = points_of(row);
        let unvouched = points.iter().filter(|point| !vouched.contains(point)).count();
        p_fail[row] + MOST_RISK.min(RISK_OF_A_SHARE * unvouched as f64 / points.len().max(1) as f64)
    };
    // The first rows of a large pool are a random sample.
    let sample = &passed[..passed.len().min(SAMPLE)];
    let mean_risk = sample.iter().map(risk).sum::<f64>() / sample.len().max(1) as f64;
    let missed = with(Verdict::Fail).filter(|label| p_fail[label.row] <= PASS_BOUND).count();
    let hidden = mean_risk * passed.len() as f64 + missed as f64;
    let expected = open().map(|row| p_fail[row]).sum::<f64>() + with(Verdict::Fail).count() as f64;
    hidden > MOST_HIDDEN * expected.max(LEAST_FAILING * p_fail.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_rules_pass_runs_that_are_like_the_passing_ones_and_none_where_all_differ() {
        let p_fail = Vec::from_iter((0..200).map(|row| if row < 20 { 0.95 } else { 0.005 }));
        let labels = [RowLabel::reliable(0, Verdict::Fail), RowLabel::reliable(50, Verdict::Pass)];
        assert!(!hides_too_many(&p_fail, &labels, |_| vec![CoveragePoint(0)]));
        assert!(hides_too_many(&p_fail, &labels, |row| vec![CoveragePoint(row as u32)]));
    }
}
