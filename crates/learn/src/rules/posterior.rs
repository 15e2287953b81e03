//! The posterior over rules, as a weighted sample, and what it predicts of every run of a pool.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use runsayer_trace::Verdict;
use rustc_hash::FxBuildHasher;

use super::annealing::{RuleSample, draw};
use super::formula::{DnfFormula, LabelledCandidates};
use super::likelihood::Likelihood;
use crate::metrics::VerdictCounts;
use crate::{CandidateSpace, LabelKind, RowLabel, SeededRng};

/// The rules that could be right, given some labels.
pub struct RulePosterior<'s> {
    pub(super) space: &'s CandidateSpace,
    pub(super) labels: Vec<RowLabel>,
    pub(super) labelled: LabelledCandidates,
    pub(super) likelihood: Likelihood,
    pub(super) hypotheses: Vec<Hypothesis>,
    pub(super) seed: u64,
    p_fail: Vec<f64>,
    log_evidence: f64,
}

pub(super) struct Hypothesis {
    pub formula: DnfFormula,
    /// They add up to 1.
    pub weight: f64,
    pub covered: VerdictCounts,
    /// The chance of failure where it holds, and where it does not.
    pub inside: f64,
    pub outside: f64,
    /// Where it holds in the pool.
    pub rows: FixedBitSet,
}

impl<'s> RulePosterior<'s> {
    /// The order of the labels makes no difference.
    pub fn new(space: &'s CandidateSpace, labels: &[RowLabel], seed: u64) -> Self {
        let mut labels = labels.to_vec();
        labels.sort_by_key(|label| label.row);
        let likelihood = Likelihood::new(&labels);
        let labelled = LabelledCandidates::new(space, &labels);
        let RuleSample { formulas, log_evidence } = if space.is_empty() {
            let log_evidence = likelihood.log(VerdictCounts::default());
            RuleSample { formulas: vec![DnfFormula::default()], log_evidence }
        } else {
            draw(space, &labelled, &likelihood, SeededRng::new(seed, labels.len() as u64))
        };
        let mut weights = IndexMap::<DnfFormula, f64, FxBuildHasher>::default();
        for &formula in &formulas {
            *weights.entry(formula).or_default() += 1.0 / formulas.len() as f64;
        }
        let (hypotheses, p_fail) = (Vec::new(), vec![0.0; space.rows()]);
        let mut posterior =
            Self { space, labels, labelled, likelihood, hypotheses, seed, p_fail, log_evidence };
        for (formula, weight) in weights {
            posterior.add(posterior.hypothesis(formula, weight));
        }
        let everywhere: f64 =
            posterior.hypotheses.iter().map(|rule| rule.weight * rule.outside).sum();
        posterior.p_fail.iter_mut().for_each(|p_fail| *p_fail += everywhere);
        posterior
    }

    pub(super) fn hypothesis(&self, formula: DnfFormula, weight: f64) -> Hypothesis {
        let covered = self.labelled.covered_by(&formula);
        let word = |index| formula.word(self.space.block(index)) & self.space.mask(index);
        let words = (0..self.space.words()).map(|index| word(index) as usize);
        let rows = FixedBitSet::with_capacity_and_blocks(self.space.rows(), words);
        let [inside, outside] = self.likelihood.rates(covered);
        Hypothesis { formula, weight, covered, inside, outside, rows }
    }

    fn add(&mut self, hypothesis: Hypothesis) {
        let excess = hypothesis.weight * (hypothesis.inside - hypothesis.outside);
        hypothesis.rows.ones().for_each(|row| self.p_fail[row] += excess);
        self.hypotheses.push(hypothesis);
    }

    /// By row. A labelled run gets what the rules say of it, which may go against its label.
    pub fn p_fail(&self) -> &[f64] {
        &self.p_fail
    }

    /// The labels that were given, and not inferred.
    pub(super) fn answers(&self) -> VerdictCounts {
        let given = self.labels.iter().filter(|label| label.kind != LabelKind::Inferred);
        VerdictCounts::of(given.map(|label| label.verdict))
    }

    /// The log Bayes factor: how much better rules explain the labels than chance does.
    pub fn evidence(&self) -> f64 {
        self.log_evidence - self.likelihood.log_by_chance()
    }

    /// The labels that most of the rules go against, the most doubtful first.
    pub fn doubted(&self) -> Vec<RowLabel> {
        let against = |label: &RowLabel| {
            let is_failing = label.verdict == Verdict::Fail;
            let contrary =
                self.hypotheses.iter().filter(|rule| rule.rows.contains(label.row) != is_failing);
            contrary.map(|rule| rule.weight).sum::<f64>()
        };
        let mut doubted: Vec<_> =
            self.labels.iter().map(|label| (against(label), *label)).collect();
        doubted.retain(|&(against, _)| against > 0.5);
        doubted.sort_by(|a, b| b.0.total_cmp(&a.0));
        doubted.into_iter().map(|(_, label)| label).collect()
    }

    /// The F1 that the rules expect of their own verdicts on the pool.
    pub fn expected_f1(&self) -> f64 {
        expected_f1(&self.p_fail_with_labels())
    }

    /// Like [`Self::p_fail`], with 0 or 1 for each labelled run.
    pub(super) fn p_fail_with_labels(&self) -> Vec<f64> {
        let mut chances = self.p_fail.clone();
        for label in &self.labels {
            chances[label.row] = f64::from(label.verdict == Verdict::Fail);
        }
        chances
    }

    /// The expected F1 with no help from the labels: near 0 when the rules single nothing out.
    pub(super) fn unaided_f1(&self) -> f64 {
        expected_f1(&self.p_fail)
    }
}

fn expected_f1(chances: &[f64]) -> f64 {
    let called = || chances.iter().filter(|&&chance| chance >= 0.5);
    // An empty `sum` is -0.0, which would be printed so.
    2.0 * called().fold(0.0, |sum, chance| sum + chance)
        / (called().count() as f64 + chances.iter().sum::<f64>()).max(1.0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn with_no_run_called_failing_the_expected_f1_is_a_plain_zero() {
        assert_eq!(super::expected_f1(&[0.1]).to_string(), "0");
    }
}
