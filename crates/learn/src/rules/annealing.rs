//! Draws rules in proportion to how well they explain the labels, by population annealing.
//!
//! The labels are let in by stages. In each, the rules that explain them best multiply, and every
//! rule then has a slot drawn anew from all candidates, given the rest of it.

use super::formula::{Formula, Slot};
use super::labelled::Labelled;
use super::likelihood::{Counts, Likelihood};
use crate::knob::knob;
use crate::{Random, Space};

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
    /// By the number of rows covered: bugs are rare, but not vanishingly so.
    coverage_prior: Vec<f64>,
    odds: [f64; 2],
    cells: Vec<u64>,
    sums: Vec<f64>,
}

pub(super) fn draw(
    space: &Space,
    labelled: &Labelled,
    likelihood: &Likelihood,
    random: Random,
) -> Drawn {
    let rows = space.rows().min(64 * COVERAGE_WORDS);
    let (a, b) = (knob("cover.a", 0.5), knob("cover.b", 5.0));
    let coverage = |covered: usize| {
        let share = (covered as f64 + 0.5) / (rows as f64 + 1.0);
        if covered == 0 { 1e-9 } else { share.powf(a) * (1.0 - share).powf(b) }
    };
    let mut annealer = Annealer {
        space,
        labelled,
        likelihood,
        random,
        heat: 0.0,
        coverage_prior: (0..=rows).map(coverage).collect(),
        odds: [knob("or", 0.7), knob("and", 1.0)],
        cells: Vec::new(),
        sums: Vec::new(),
    };
    let [particles, stages, kept, moves] =
        [("particles", 48.0), ("stages", 8.0), ("keep", 6.0), ("moves", 2.0)]
            .map(|(name, it)| knob(name, it) as usize);
    let mut population = vec![Formula::default(); particles];
    let mut drawn = Drawn { formulas: Vec::new(), log_evidence: 0.0 };
    for stage in 0..=stages + kept {
        let heat = (stage as f64 / stages as f64).min(1.0);
        if heat > annealer.heat {
            drawn.log_evidence += annealer.reheat(&mut population, heat);
        }
        for formula in &mut population {
            (0..moves).for_each(|_| annealer.redraw_a_slot(formula));
        }
        if stage > stages {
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

    fn redraw_a_slot(&mut self, formula: &mut Formula) {
        let slots = formula.open_slots();
        let at @ (term, slot) = slots[self.random.below(slots.len())];
        let has_company =
            formula.0[term].iter().enumerate().any(|(other, it)| other != slot && it.is_some());
        let around: Vec<_> =
            self.labelled.candidates.iter().map(|words| formula.around(at, words)).collect();
        // An empty slot lets all of its term's runs through, or leaves no term at all.
        let if_empty = self.weigh_groups(&around, |open| if has_company { open } else { (0, 0) });
        let if_empty = if_empty / self.odds[usize::from(has_company)];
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

    /// Fills `sums` with the running sum of the groups' weights in a slot. Returns the weight of
    /// letting `if_empty` of the open labels through instead.
    fn weigh_groups(&mut self, around: &[(u64, u64)], if_empty: impl Fn(Counts) -> Counts) -> f64 {
        let (labelled, likelihood, heat) = (self.labelled, self.likelihood, self.heat);
        let covered = labelled.counts(around.iter().map(|it| it.0));
        let open = labelled.counts(around.iter().map(|it| it.1));
        // A cell stands for how many failing and how many passing labels get through.
        let columns = open.1 + 1;
        self.cells.clear();
        self.cells.resize(labelled.weights.len(), 0);
        let blocks = labelled.groups.iter().zip(&labelled.verdicts).zip(around);
        for ((groups, sides), &(_, open)) in blocks.filter(|block| block.1.1 != 0) {
            let [failing, passing] = sides.map(|side| side & open);
            for (cell, word) in self.cells.iter_mut().zip(groups) {
                *cell += u64::from((word & failing).count_ones()) * columns as u64;
                *cell += u64::from((word & passing).count_ones());
            }
        }
        let log =
            |through: Counts| heat * likelihood.log((covered.0 + through.0, covered.1 + through.1));
        let log_of_cell = |cell: usize| log((cell / columns, cell % columns));
        let mut weights: Vec<_> = if (open.0 + 1) * columns <= self.cells.len().min(LARGEST_TABLE) {
            (0..(open.0 + 1) * columns).map(log_of_cell).collect()
        } else {
            let own = |(group, cell): (u64, &mut u64)| {
                log_of_cell(std::mem::replace(cell, group) as usize)
            };
            (0..).zip(&mut self.cells).map(own).collect()
        };
        let empty = log(if_empty(open));
        let top = weights.iter().copied().fold(empty, f64::max);
        weights.iter_mut().for_each(|log| *log = (*log - top).exp());

        let mut total = 0.0;
        self.sums.clear();
        self.sums.extend(self.cells.iter().zip(&labelled.weights).map(|(&cell, prior)| {
            total += prior * weights[cell as usize];
            total
        }));
        (empty - top).exp()
    }
}
