//! Test prioritisation: the order in which to look at runs, so that a failure comes early.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::preference::RunPreference;
use crate::space::{CandidateSpace, rarity};

/// After this many runs picked for diversity, the rest go by their first suspiciousness.
const MOST_VARIED: usize = 256;
/// Below this `p_fail`, a run is more likely to show another bug than the known one.
const UNLIKELY: f64 = 0.1;
/// With a discount below this, a crash is too like the skipped runs to come first.
const LIKE_A_SKIP: f64 = 0.01;
/// What is left of a candidate's weight, by the number of passing runs that it holds in.
const REMAINING: [f64; 5] = [1.0, 2e-2, 4e-4, 8e-6, 1.6e-7];

/// What is known of a space's runs, apart from their facts.
pub struct TriageContext<'l> {
    pub space: &'l CandidateSpace,
    /// By row: what tells the cause of its crash from other causes.
    pub crashes: &'l [Option<u64>],
    pub passing: Vec<usize>,
    /// By row, once some run is known to fail.
    pub p_fail: Option<&'l [f64]>,
    pub preference: &'l RunPreference,
}

impl TriageContext<'_> {
    /// The first `count` of the `open` rows. Each is picked supposing that the earlier ones pass.
    pub fn order(&self, open: &[usize], count: usize) -> Vec<usize> {
        let mut suspiciousness = Suspiciousness::of_a_first_bug(self.space, &self.passing);
        let initial: Vec<_> = (0..self.space.rows())
            .map(|row| suspiciousness.of(row) * self.preference.discount(row))
            .collect();
        let (mut order, mut rest) = self.one_for_each_new_crash(open);
        order.iter().take(MOST_VARIED).for_each(|&row| suspiciousness.assume_passing(row));
        let chance = |row: usize| {
            self.p_fail.map_or(0.0, |p_fail| p_fail[row] * self.preference.discount(row))
        };
        // The sort is stable, and so is the choice among equals below.
        rest.sort_by(|&a, &b| {
            chance(b).total_cmp(&chance(a)).then(initial[b].total_cmp(&initial[a]))
        });
        let likely = rest.partition_point(|&row| chance(row) >= UNLIKELY);
        order.extend(rest.drain(..likely));
        for _ in 0..MOST_VARIED.min(count.saturating_sub(order.len())).min(rest.len()) {
            let scored = rest.iter().map(|&row| (row, suspiciousness.of(row)));
            let row = rest.remove(self.preference.choose(scored));
            suspiciousness.assume_passing(row);
            order.push(row);
        }
        order.extend(rest);
        order.truncate(count);
        order
    }

    /// Splits `open` into the shortest run of each new cause, and the rest. A cause is new while all
    /// of its runs are open.
    fn one_for_each_new_crash(&self, open: &[usize]) -> (Vec<usize>, Vec<usize>) {
        let mut closed = self.crashes.to_vec();
        open.iter().for_each(|&row| closed[row] = None);
        let seen: FxHashSet<_> = closed.into_iter().flatten().collect();
        let mut by_cause = IndexMap::new();
        for &row in open.iter().filter(|&&row| self.preference.discount(row) >= LIKE_A_SKIP) {
            if let Some(cause) = self.crashes[row].filter(|cause| !seen.contains(cause)) {
                let shortest = by_cause.entry(cause).or_insert(row);
                if self.preference.length(row) < self.preference.length(*shortest) {
                    *shortest = row;
                }
            }
        }
        let mut first: Vec<usize> = by_cause.into_values().collect();
        first.sort_by(|&a, &b| self.preference.discount(b).total_cmp(&self.preference.discount(a)));
        let taken: FxHashSet<_> = first.iter().copied().collect();
        (first, open.iter().copied().filter(|row| !taken.contains(row)).collect())
    }
}

/// How likely each run is to show a bug that no label has shown yet.
///
/// Any one candidate might be that bug's cause. A run is suspicious by the weight of those that hold
/// in it, and a candidate loses most of its weight with every passing run that it holds in.
pub(crate) struct Suspiciousness<'s> {
    space: &'s CandidateSpace,
    /// By candidate: its weight before any label, and how many passing runs it holds in.
    causes: Vec<(f64, usize)>,
    /// By row.
    scores: Vec<f64>,
    total: f64,
    /// By row: what its score is multiplied by.
    scales: Vec<f64>,
}

fn remaining(passing: usize) -> f64 {
    REMAINING.get(passing).copied().unwrap_or(0.0)
}

impl<'s> Suspiciousness<'s> {
    pub fn of_a_further_bug(space: &'s CandidateSpace, passing: &[usize]) -> Self {
        Self::new(space, passing, |covered| rarity(covered, space.rows()))
    }

    /// A bug that nobody has met yet is rarer, and a run is not suspicious just for doing a lot.
    pub fn of_a_first_bug(space: &'s CandidateSpace, passing: &[usize]) -> Self {
        let rarity = |covered: usize| {
            rarity(covered, space.rows())
                * (covered as f64 / space.rows() as f64 + 0.001).powf(-0.8)
        };
        let unlabelled = Self::new(space, &[], rarity);
        let scales = unlabelled.scores.iter().map(|score| 1.0 / score.sqrt().max(1e-9)).collect();
        Self {
            scales,
            ..if passing.is_empty() { unlabelled } else { Self::new(space, passing, rarity) }
        }
    }

    fn new(space: &'s CandidateSpace, passing: &[usize], rarity: impl Fn(usize) -> f64) -> Self {
        let cause = |(prior, covered): (f64, u32)| (prior * rarity(covered as usize), 0);
        let mut causes: Vec<_> = space.priors().zip(space.counts()).map(cause).collect();
        for &row in passing {
            space.holding_in(row).for_each(|candidate| causes[candidate].1 += 1);
        }
        let weights = causes.iter().map(|&(weight, passing)| weight * remaining(passing));
        let weights = weights.enumerate().collect();
        let (scores, scales) = (vec![0.0; space.rows()], vec![1.0; space.rows()]);
        let mut suspiciousness = Self { space, causes, scores, total: 0.0, scales };
        suspiciousness.add(weights);
        suspiciousness
    }

    pub fn assume_passing(&mut self, row: usize) {
        let loss = |candidate: usize| {
            let (weight, passing) = &mut self.causes[candidate];
            *passing += 1;
            (candidate, *weight * (remaining(*passing) - remaining(*passing - 1)))
        };
        let losses = self.space.holding_in(row).map(loss).collect();
        self.add(losses);
    }

    fn add(&mut self, mut weights: Vec<(usize, f64)>) {
        weights.retain(|&(_, weight)| weight != 0.0);
        self.total += weights.iter().map(|&(_, weight)| weight).sum::<f64>();
        self.space.add_to_rows(&weights, &mut self.scores);
    }

    /// The candidates that hold in a row, each with what it adds to its score.
    pub fn causes_in(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.space.holding_in(row).map(|candidate| {
            let (weight, passing) = self.causes[candidate];
            (candidate, weight * remaining(passing))
        })
    }

    /// For a further bug, it is the chance that the run fails, supposing that there is one.
    pub fn of(&self, row: usize) -> f64 {
        // Below this, the total is what rounding left over.
        self.scales[row] * self.scores[row] / self.total.max(1e-12)
    }
}
