//! Draws rules in proportion to how well they explain the labels, by population annealing.
//!
//! The labels are let in by stages. In each, the rules that explain them best multiply, and every
//! rule then has a slot drawn anew from all candidates, given the rest of it.

use runsayer_trace::Verdict;

use super::formula::{Formula, Slot};
use super::labelled::Labelled;
use super::likelihood::{Counts, Likelihood};
use crate::{Random, Space};

const POPULATION: usize = 96;
const STAGES: usize = 8;
/// The rules of this many more stages, with all of the labels let in, are the result.
const KEPT_STAGES: usize = 4;
const MOVES_PER_STAGE: usize = 2;
/// The prior odds of one more term, and of one more literal in a term.
const ODDS_OF_MORE: [f64; 2] = [0.7, 1.2];
/// A rule's share of the pool is estimated from this many words of its rows.
const COVERAGE_WORDS: usize = 8;
const DRAWS_PER_MOVE: usize = 8;
/// In a larger table, the cells that any group reaches could be too unlikely for a float.
const LARGEST_TABLE: usize = 2048;

pub(super) struct Drawn {
    pub formulas: Vec<Formula>,
    /// The logarithm of the labels' probability, over all rules.
    pub log_evidence: f64,
}

struct Annealer<'a> {
    space: &'a Space,
    labelled: &'a Labelled,
    likelihood: &'a Likelihood,
    random: Random,
    /// How much of the labels' weight has been let in, from 0 to 1.
    heat: f64,
    /// By the number of rows covered.
    coverage_prior: Vec<f64>,
    /// By group: how many failing, and how many passing labels it lets through.
    through: [Vec<u32>; 2],
    sums: Vec<f64>,
}

pub(super) fn draw(
    space: &Space,
    labelled: &Labelled,
    likelihood: &Likelihood,
    random: Random,
) -> Drawn {
    let rows = space.rows().min(64 * COVERAGE_WORDS);
    // A rule that covers none of some rows may be a rare one, and need not be an empty one.
    let fewest = usize::from(rows < space.rows());
    let mut annealer = Annealer {
        space,
        labelled,
        likelihood,
        random,
        heat: 0.0,
        coverage_prior: (0..=rows)
            .map(|covered| space.taste.rarity(covered.max(fewest), rows))
            .collect(),
        through: Default::default(),
        sums: Vec::new(),
    };
    let mut population = vec![Formula::default(); POPULATION];
    let mut drawn = Drawn { formulas: Vec::new(), log_evidence: 0.0 };
    for stage in 0..=STAGES + KEPT_STAGES {
        let heat = (stage as f64 / STAGES as f64).min(1.0);
        if heat > annealer.heat {
            drawn.log_evidence += annealer.reheat(&mut population, heat);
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
    fn reheat(&mut self, population: &mut Vec<Formula>, heat: f64) -> f64 {
        let step = heat - std::mem::replace(&mut self.heat, heat);
        let log = |formula| step * self.likelihood.log(self.labelled.covered_by(formula));
        let logs: Vec<_> = population.iter().map(log).collect();
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        let sums: Vec<_> = (logs.iter().scan(0.0, |sum, log| {
            *sum += (log - top).exp();
            Some(*sum)
        }))
        .collect();
        let (mean, offset) = (sums[sums.len() - 1] / sums.len() as f64, self.random.share());
        let heir = |index: usize| {
            let point = (index as f64 + offset) * mean;
            population[sums.partition_point(|&sum| sum <= point).min(sums.len() - 1)]
        };
        *population = (0..sums.len()).map(heir).collect();
        top + mean.ln()
    }

    fn redraw_a_slot_of_each(&mut self, population: &mut [Formula]) {
        let labelled = self.labelled;
        let plan = |(index, formula): (usize, &Formula)| {
            let slots = formula.open_slots();
            let at = slots[self.random.below(slots.len())];
            let around = labelled.candidates.iter().map(|words| formula.around(at, words));
            let used =
                around.zip(&labelled.blocks).map(|(it, block)| (it.0 & block.1, it.1 & block.1));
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

    fn redraw(&mut self, formula: &mut Formula, at: (usize, usize), if_empty: [f64; 2]) {
        let (term, slot) = at;
        let has_company =
            formula.0[term].iter().enumerate().any(|(other, it)| other != slot && it.is_some());
        let odds = if has_company {
            ODDS_OF_MORE[1] * self.space.taste.liking_for_detail()
        } else {
            ODDS_OF_MORE[0]
        };
        let if_empty = if_empty[usize::from(has_company)] / odds;
        let total = self.sums[self.sums.len() - 1];

        // The groups know nothing of the pool, so its prior comes in as a Metropolis correction.
        let words = 0..self.space.words().min(COVERAGE_WORDS);
        let in_pool: Vec<_> =
            words.map(|word| formula.around(at, self.space.block(word))).collect();
        let prior = |choice: Slot| {
            let covered = in_pool.iter().enumerate().map(|(word, &(covered, open))| {
                let empty = if has_company { u64::MAX } else { 0 };
                let own = choice.map_or(empty, |it| self.space.block(word)[usize::from(it)]);
                ((covered | open & own) & self.space.mask(word)).count_ones() as usize
            });
            self.coverage_prior[covered.sum::<usize>()]
        };
        let choice = &mut formula.0[term][slot];
        let mut current = prior(*choice);
        for _ in 0..DRAWS_PER_MOVE {
            let point = self.random.share() * (total + if_empty);
            let group = (point < total).then(|| self.sums.partition_point(|&sum| sum <= point));
            let proposal = group.map(|group| self.labelled.draw_from(group, &mut self.random));
            let proposed = prior(proposal);
            if self.random.share() * current < proposed {
                (*choice, current) = (proposal, proposed);
            }
        }
    }

    /// Fills `sums` with the running sum of the groups' weights in a slot. Returns the weights of
    /// leaving it empty: when that leaves no term, and when it lets all of its term's runs through.
    fn weigh_groups(&mut self, around: &[(u64, u64)]) -> [f64; 2] {
        let (labelled, likelihood, heat) = (self.labelled, self.likelihood, self.heat);
        let covered = labelled.counts(around.iter().map(|it| it.0));
        let open = labelled.counts(around.iter().map(|it| it.1));
        for counts in &mut self.through {
            counts.clear();
            counts.resize(labelled.weights.len(), 0);
        }
        for ((groups, block), &(_, open)) in
            labelled.groups.iter().zip(&labelled.blocks).zip(around)
        {
            let counts = &mut self.through[usize::from(block.0 == Verdict::Pass)];
            if open != 0 {
                counts
                    .iter_mut()
                    .zip(groups)
                    .for_each(|(count, word)| *count += (word & open as u32).count_ones());
            }
        }
        let through =
            self.through[0].iter().zip(&self.through[1]).map(|(&a, &b)| (a as usize, b as usize));

        let log =
            |through: Counts| heat * likelihood.log((covered.0 + through.0, covered.1 + through.1));
        let columns = open.1 + 1;
        let is_tabled = (open.0 + 1) * columns <= labelled.weights.len().min(LARGEST_TABLE);
        let mut weights: Vec<_> = if is_tabled {
            (0..=open.0)
                .flat_map(|failing| (0..columns).map(move |it| (failing, it)))
                .map(log)
                .collect()
        } else {
            through.clone().map(log).collect()
        };
        let empty = [log((0, 0)), log(open)];
        let top = weights.iter().chain(&empty).copied().fold(f64::MIN, f64::max);
        weights.iter_mut().for_each(|log| *log = (*log - top).exp());

        let mut total = 0.0;
        self.sums.resize(labelled.weights.len(), 0.0);
        for (group, ((sum, prior), counts)) in
            self.sums.iter_mut().zip(&labelled.weights).zip(through).enumerate()
        {
            total += prior * weights[if is_tabled { counts.0 * columns + counts.1 } else { group }];
            *sum = total;
        }
        empty.map(|log| (log - top).exp())
    }
}
