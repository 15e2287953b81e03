//! Samples rules from their posterior by population annealing, a sequential Monte Carlo method.
//!
//! The likelihood is tempered in stages. In each, the population is resampled, and every rule then
//! has one slot drawn anew by Metropolis-within-Gibbs.

use runsayer_trace::Verdict;

use super::formula::{DnfFormula, LabelledCandidates, LiteralSlot, WIDTH};
use super::likelihood::{Likelihood, running_sums};
use crate::{CandidateSpace, SeededRng};

const POPULATION: usize = 96;
const STAGES: usize = 8;
/// The rules of this many more stages, with the full likelihood, are the result.
const KEPT_STAGES: usize = 4;
const MOVES_PER_STAGE: usize = 2;
/// The prior odds of one more term, and of one more literal in a term.
const TERM_ODDS: f64 = 0.7;
const LITERAL_ODDS: f64 = 1.2;
/// A rule's share of the pool is estimated from this many words of its rows.
const COVERAGE_WORDS: usize = 8;
const DRAWS_PER_MOVE: usize = 8;
/// In a larger table, the cells that any group reaches could be too unlikely for a float.
const LARGEST_TABLE: usize = 2048;

pub(super) struct RuleSample {
    pub formulas: Vec<DnfFormula>,
    /// The logarithm of the labels' probability, over all rules.
    pub log_evidence: f64,
}

struct Annealer<'a> {
    space: &'a CandidateSpace,
    labelled: &'a LabelledCandidates,
    likelihood: &'a Likelihood,
    random: SeededRng,
    /// The inverse temperature: the power of the likelihood, from 0 to 1.
    beta: f64,
    /// By the number of rows covered.
    coverage_prior: Vec<f64>,
    /// By group: how many failing, and how many passing labels it admits.
    admitted: [Vec<u32>; 2],
    sums: Vec<f64>,
}

pub(super) fn draw(
    space: &CandidateSpace,
    labelled: &LabelledCandidates,
    likelihood: &Likelihood,
    random: SeededRng,
) -> RuleSample {
    let rows = space.rows().min(64 * COVERAGE_WORDS);
    // A rule that covers none of some rows may be a rare one, and need not be an empty one.
    let fewest = usize::from(rows < space.rows());
    let prior = |covered: usize| space.prior_kind.rarity(covered.max(fewest), rows);
    let coverage_prior = (0..=rows).map(prior).collect();
    let (beta, admitted, sums) = (0.0, Default::default(), Vec::new());
    let mut annealer =
        Annealer { space, labelled, likelihood, random, beta, coverage_prior, admitted, sums };
    let mut population = vec![DnfFormula::default(); POPULATION];
    let mut drawn = RuleSample { formulas: Vec::new(), log_evidence: 0.0 };
    for stage in 0..=STAGES + KEPT_STAGES {
        let beta = (stage as f64 / STAGES as f64).min(1.0);
        if beta > annealer.beta {
            drawn.log_evidence += annealer.resample(&mut population, beta);
        }
        (0..MOVES_PER_STAGE).for_each(|_| annealer.redraw_a_slot_of_each(&mut population));
        if stage > STAGES {
            drawn.formulas.extend(population.iter().map(|formula| formula.sorted()));
        }
    }
    drawn
}

impl Annealer<'_> {
    /// Returns the logarithm of the population's mean gain in weight.
    fn resample(&mut self, population: &mut Vec<DnfFormula>, beta: f64) -> f64 {
        let step = beta - std::mem::replace(&mut self.beta, beta);
        let log = |formula| step * self.likelihood.log(self.labelled.covered_by(formula));
        let logs: Vec<_> = population.iter().map(log).collect();
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        let sums: Vec<_> = running_sums(logs.iter().map(|log| (log - top).exp())).collect();
        let (mean, offset) = (sums[sums.len() - 1] / sums.len() as f64, self.random.fraction());
        let offspring = |index: usize| {
            let point = (index as f64 + offset) * mean;
            population[sums.partition_point(|&sum| sum <= point).min(sums.len() - 1)]
        };
        *population = (0..sums.len()).map(offspring).collect();
        top + mean.ln()
    }

    fn redraw_a_slot_of_each(&mut self, population: &mut [DnfFormula]) {
        let labelled = self.labelled;
        let plan = |(index, formula): (usize, &DnfFormula)| {
            let slots = formula.open_slots();
            let at = slots[self.random.below(slots.len())];
            let around = labelled.candidates.iter().map(|words| formula.around(at, words));
            let mask = |((covered, open), &(_, used))| (covered & used, open & used);
            let used = around.zip(&labelled.blocks).map(mask);
            (used.collect::<Vec<_>>(), index, at)
        };
        let mut moves: Vec<_> = population.iter().enumerate().map(plan).collect();
        // Weighing the groups is nearly all the work, and many rules face the same choice.
        moves.sort_unstable();
        for alike in moves.chunk_by(|a, b| a.0 == b.0) {
            let if_empty = self.weigh_groups(&alike[0].0);
            for &(_, index, at) in alike {
                self.redraw(&mut population[index], at, if_empty);
            }
        }
    }

    fn redraw(&mut self, formula: &mut DnfFormula, at: (usize, usize), if_empty: [f64; 2]) {
        let (term, slot) = at;
        let has_others = (0..WIDTH).any(|other| other != slot && formula.0[term][other].is_some());
        let literal_odds = LITERAL_ODDS * self.space.prior_kind.extra_literal_factor();
        let odds = if has_others { literal_odds } else { TERM_ODDS };
        let if_empty = if_empty[usize::from(has_others)] / odds;
        let total = self.sums[self.sums.len() - 1];

        // The groups know nothing of the pool, so its prior comes in as a Metropolis correction.
        let words = 0..self.space.words().min(COVERAGE_WORDS);
        let in_pool: Vec<_> =
            words.map(|word| formula.around(at, self.space.block(word))).collect();
        let prior = |choice: LiteralSlot| {
            let covered = in_pool.iter().enumerate().map(|(word, &(covered, open))| {
                let empty = if has_others { u64::MAX } else { 0 };
                let own = choice
                    .map_or(empty, |candidate| self.space.block(word)[usize::from(candidate)]);
                ((covered | open & own) & self.space.mask(word)).count_ones() as usize
            });
            self.coverage_prior[covered.sum::<usize>()]
        };
        let choice = &mut formula.0[term][slot];
        let mut current = prior(*choice);
        for _ in 0..DRAWS_PER_MOVE {
            let point = self.random.fraction() * (total + if_empty);
            let group = (point < total).then(|| self.sums.partition_point(|&sum| sum <= point));
            let proposal = group.map(|group| self.labelled.draw_from(group, &mut self.random));
            let proposed = prior(proposal);
            if self.random.fraction() * current < proposed {
                (*choice, current) = (proposal, proposed);
            }
        }
    }

    /// Fills `sums` with the running sum of the groups' weights in a slot. Returns the weights of
    /// leaving it empty: when that leaves no term, and when it lets all of its term's runs through.
    fn weigh_groups(&mut self, around: &[(u64, u64)]) -> [f64; 2] {
        let (labelled, likelihood, beta) = (self.labelled, self.likelihood, self.beta);
        let covered = labelled.counts(around.iter().map(|&(covered, _)| covered));
        let open = labelled.counts(around.iter().map(|&(_, open)| open));
        for counts in &mut self.admitted {
            counts.clear();
            counts.resize(labelled.weights.len(), 0);
        }
        for ((groups, &(verdict, _)), &(_, open)) in
            labelled.groups.iter().zip(&labelled.blocks).zip(around)
        {
            let counts = &mut self.admitted[usize::from(verdict == Verdict::Pass)];
            if open != 0 {
                for (count, word) in counts.iter_mut().zip(groups) {
                    *count += (word & open as u32).count_ones();
                }
            }
        }
        let [failing, passing] = &self.admitted;
        let admitted = failing.iter().zip(passing).map(|(&a, &b)| (a as usize, b as usize));

        let log = |(failing, passing)| {
            beta * likelihood.log(covered.with(Verdict::Fail, failing).with(Verdict::Pass, passing))
        };
        let columns = open.passing + 1;
        let is_tabled = (open.failing + 1) * columns <= labelled.weights.len().min(LARGEST_TABLE);
        let mut weights: Vec<_> = if is_tabled {
            let row = |failing| (0..columns).map(move |passing| (failing, passing));
            (0..=open.failing).flat_map(row).map(log).collect()
        } else {
            admitted.clone().map(log).collect()
        };
        let empty = [log((0, 0)), log((open.failing, open.passing))];
        let top = weights.iter().chain(&empty).copied().fold(f64::MIN, f64::max);
        weights.iter_mut().for_each(|log| *log = (*log - top).exp());

        let mut total = 0.0;
        self.sums.resize(labelled.weights.len(), 0.0);
        for (group, ((sum, prior), (failing, passing))) in
            self.sums.iter_mut().zip(&labelled.weights).zip(admitted).enumerate()
        {
            total += prior * weights[if is_tabled { failing * columns + passing } else { group }];
            *sum = total;
        }
        empty.map(|log| (log - top).exp())
    }
}
