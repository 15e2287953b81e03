//! Which runs a person would rather be asked about: short ones, and none like those they skipped.

use crate::space::CandidateSpace;

/// Runs are equally telling if their scores are within this share of the best.
const EQUAL_WITHIN: f64 = 0.001;
/// A run that is so many times shorter may fall further behind. To allow that of any run would cost
/// accuracy, and save little reading.
const MUCH_SHORTER: usize = 3;
const NEARLY_WITHIN: f64 = 0.05;
/// A score shrinks by e to this power for each skip whose reason the run shares.
const COST_OF_A_SKIP: f64 = 16.0;
/// What is left of a candidate's chance to be such a reason, for each answered run that it holds in.
const IF_ANSWERED: f64 = 0.1;
/// The prior weight of a skip that no fact explains, against that of all the run's facts.
const UNEXPLAINED: f64 = 0.05;
/// More skips with a candidate make it no likelier, which keeps its weight finite.
const MOST_EVIDENCE: i32 = 4;

/// By default every run is as welcome as any other.
#[derive(Default)]
pub struct RunPreference {
    /// By row: how much there is to read.
    lengths: Vec<usize>,
    /// By row, from 0 to 1. Empty without a skip.
    discounts: Vec<f64>,
}

impl RunPreference {
    /// `lengths` is by row. The `answered` rows have a verdict.
    pub fn new(
        space: &CandidateSpace,
        lengths: Vec<usize>,
        skipped: &[usize],
        answered: &[usize],
    ) -> Self {
        if skipped.is_empty() {
            return Self { lengths, discounts: Vec::new() };
        }
        let shared = shared_reasons(space, skipped, answered);
        let least = shared.iter().copied().fold(f64::INFINITY, f64::min);
        let discount = |shared: f64| (COST_OF_A_SKIP * (least - shared)).exp();
        Self { lengths, discounts: shared.into_iter().map(discount).collect() }
    }

    pub(crate) fn length(&self, row: usize) -> usize {
        self.lengths.get(row).copied().unwrap_or(0)
    }

    /// What the row's score is multiplied by, for being like the skipped runs.
    pub(crate) fn discount(&self, row: usize) -> f64 {
        self.discounts.get(row).copied().unwrap_or(1.0)
    }

    /// Of rows with their scores, the position of the shortest among the best. Of equals, it is the
    /// first.
    pub(crate) fn choose(&self, scored: impl Iterator<Item = (usize, f64)>) -> usize {
        let scored = scored.map(|(row, score)| (self.length(row), score * self.discount(row)));
        let scored = Vec::from_iter(scored);
        let top = scored.iter().copied().min_by(|a, b| b.1.total_cmp(&a.1));
        let (longest, best) = top.unwrap_or_default();
        let equals = scored.iter().enumerate().filter(|&(_, &(length, score))| {
            let share = if length < longest / MUCH_SHORTER { NEARLY_WITHIN } else { EQUAL_WITHIN };
            score >= best - share * best.abs()
        });
        let shortest = equals.min_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        shortest.map_or(0, |(position, _)| position)
    }
}

/// By row: the expected number of skips whose reason it shares.
///
/// Any one candidate that holds in a skipped run may be why nobody could judge it. That is likelier
/// if other skipped runs have it too, and unlikely if an answered one has.
fn shared_reasons(space: &CandidateSpace, skipped: &[usize], answered: &[usize]) -> Vec<f64> {
    let [in_skipped, in_answered] = [skipped, answered]
        .map(|rows| space.counts_within(&space.row_set(rows.iter().copied()), usize::MAX));
    let shares = space.counts().into_iter().map(|count| f64::from(count) / space.rows() as f64);
    let shares = Vec::from_iter(shares);
    let priors =
        Vec::from_iter(space.priors().zip(&shares).map(|(prior, share)| prior * (1.0 - share)));
    let weight = |candidate: usize| {
        let further_skips = (in_skipped[candidate] as i32 - 1).min(MOST_EVIDENCE);
        priors[candidate] * IF_ANSWERED.powi(in_answered[candidate] as i32)
            / shares[candidate].powi(further_skips)
    };
    let mut reasons = vec![0.0; priors.len()];
    for &row in skipped {
        let total: f64 = (space.holding_in(row))
            .map(|candidate| weight(candidate) + UNEXPLAINED * priors[candidate])
            .sum();
        for candidate in space.holding_in(row).filter(|_| total > 0.0) {
            reasons[candidate] += weight(candidate) / total;
        }
    }
    let reasons = reasons.into_iter().enumerate().filter(|&(_, chance)| chance > 0.0);
    let mut shared = vec![0.0; space.rows()];
    space.add_to_rows(&Vec::from_iter(reasons), &mut shared);
    shared
}
