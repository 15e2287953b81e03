//! The beta-binomial likelihood: how probable the labels are, given the runs that a rule covers.
//!
//! The rate of failure is unknown but probably near 1 inside a rule and near 0 outside, so a wrong
//! label costs a rule dearly without ruling it out. Where labels are fallible, it may also be that
//! the rule is exact and the labeller errs, at one unknown rate on both sides.

use runsayer_trace::Verdict;

use crate::metrics::{LabelKind, RowLabel, VerdictCounts};

/// The prior chance that even the right rule covers a good share of passing runs.
const IMPRECISE_RULE_PRIOR: f64 = 0.25;
/// The prior chance of a noisy labeller, if all labels were fallible, and if all were inferred.
const NOISE_PRIORS: [f64; 2] = [0.7, 0.1];
/// The chance of failure inside an exact rule, and outside.
const EXACT_RATES: [f64; 2] = [0.985, 0.005];

fn log_of_sum(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

pub(super) fn running_sums(terms: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    terms.scan(0.0, |sum, term| {
        *sum += term;
        Some(*sum)
    })
}

/// A Beta prior on a rate of failure, with the logarithms of its rising factorials.
struct BetaBinomial {
    failing: Vec<f64>,
    passing: Vec<f64>,
    either: Vec<f64>,
}

impl BetaBinomial {
    fn new(failing: f64, passing: f64, labels: usize) -> Self {
        let rising = |from: f64| {
            let logs = (0..=labels).map(|step| (from + step as f64).ln());
            [0.0].into_iter().chain(running_sums(logs)).collect()
        };
        let either = rising(failing + passing);
        Self { failing: rising(failing), passing: rising(passing), either }
    }

    fn log(&self, VerdictCounts { failing, passing }: VerdictCounts) -> f64 {
        self.failing[failing] + self.passing[passing] - self.either[failing + passing]
    }
}

pub(super) struct Likelihood {
    pub all: VerdictCounts,
    precise: BetaBinomial,
    imprecise: BetaBinomial,
    outside: BetaBinomial,
    chance: BetaBinomial,
    /// Here a failure is a label that goes against the rule.
    errors: BetaBinomial,
    noise_prior: f64,
    /// `log` of every count, row by row, when they are few.
    table: Vec<f64>,
}

impl Likelihood {
    pub fn new(labels: &[RowLabel]) -> Self {
        let noise = |label: &RowLabel| match label.kind {
            LabelKind::Reliable => 0.0,
            LabelKind::Fallible => NOISE_PRIORS[0],
            LabelKind::Inferred => NOISE_PRIORS[1],
        };
        let noise_prior = labels.iter().map(noise).sum::<f64>() / labels.len().max(1) as f64;
        let (all, labels) = (VerdictCounts::of_labels(labels), labels.len());
        let mut likelihood = Self {
            all,
            table: Vec::new(),
            precise: BetaBinomial::new(4.0, 0.2, labels),
            imprecise: BetaBinomial::new(4.0, 2.0, labels),
            outside: BetaBinomial::new(0.1, 10.0, labels),
            chance: BetaBinomial::new(1.0, 1.0, labels),
            errors: BetaBinomial::new(1.5, 13.5, labels),
            noise_prior,
        };
        if all.failing * all.passing <= 1 << 16 {
            let row =
                |failing| (0..=all.passing).map(move |passing| VerdictCounts { failing, passing });
            let counts = (0..=all.failing).flat_map(row);
            likelihood.table = counts.map(|covered| likelihood.log(covered)).collect();
        }
        likelihood
    }

    fn log_inside(&self, covered: VerdictCounts) -> f64 {
        let a = self.precise.log(covered) + (1.0 - IMPRECISE_RULE_PRIOR).ln();
        let b = self.imprecise.log(covered) + IMPRECISE_RULE_PRIOR.ln();
        log_of_sum(a, b)
    }

    fn log_if_noisy(&self, covered: VerdictCounts) -> f64 {
        let failing = covered.passing + self.all.without(covered).failing;
        let errors = VerdictCounts { failing, passing: self.all.total() - failing };
        self.errors.log(errors) + self.noise_prior.ln()
    }

    pub fn log(&self, covered: VerdictCounts) -> f64 {
        let known =
            self.table.get(covered.failing * (self.all.passing + 1) + covered.passing).copied();
        known.unwrap_or_else(|| {
            let faithful = self.log_inside(covered) + self.outside.log(self.all.without(covered));
            match self.noise_prior {
                0.0 => faithful,
                noise => log_of_sum(faithful + (-noise).ln_1p(), self.log_if_noisy(covered)),
            }
        })
    }

    /// If failures have nothing to do with any fact.
    pub fn log_by_chance(&self) -> f64 {
        self.chance.log(self.all)
    }

    /// The posterior predictive probability that one more run fails: where the rule holds, and where
    /// it does not.
    pub fn rates(&self, covered: VerdictCounts) -> [f64; 2] {
        let rest = self.all.without(covered);
        let faithful = [
            self.log_inside(covered.with(Verdict::Fail, 1)) - self.log_inside(covered),
            self.outside.log(rest.with(Verdict::Fail, 1)) - self.outside.log(rest),
        ];
        let noisy = (self.log_if_noisy(covered) - self.log(covered)).exp();
        [0, 1].map(|side| noisy * EXACT_RATES[side] + (1.0 - noisy) * faithful[side].exp())
    }
}
