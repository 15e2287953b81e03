//! A beam search for conditions that together hold in many changed runs, and in few others.

use rayon::prelude::*;

use super::Problem;
use super::length::{Counts, exceptions};
use crate::space::RowSet;

const MOST_CONDITIONS: usize = 3;
/// How many beginnings of a term are followed up.
const BEAM: usize = 24;
/// How many terms of each length are handed on.
const KEPT: usize = 16;

/// Some candidates that all hold, with the rows that they hold in.
#[derive(Clone)]
pub(super) struct Term {
    pub candidates: Vec<usize>,
    pub changed: RowSet,
    pub unchanged: RowSet,
    pub cost: f64,
}

/// One more condition for a term of the beam, and the length that it leads to.
#[derive(Clone, Copy)]
struct Step {
    term: usize,
    candidate: usize,
    length: f64,
}

impl Term {
    pub fn whole(changed: RowSet, unchanged: RowSet) -> Self {
        Self { candidates: Vec::new(), changed, unchanged, cost: 0.0 }
    }

    pub fn holds_like(&self, other: &Self) -> bool {
        self.changed == other.changed && self.unchanged == other.unchanged
    }

    fn and(&self, problem: &Problem, candidate: usize) -> Self {
        Self {
            candidates: [&self.candidates[..], &[candidate]].concat(),
            changed: self.changed.filtered(problem.space, &[candidate], true),
            unchanged: self.unchanged.filtered(problem.space, &[candidate], true),
            cost: self.cost + problem.lengths.names[candidate],
        }
    }
}

/// Terms for the changed runs that are still `open`.
pub(super) fn promising(problem: &Problem, open: &RowSet) -> Vec<Term> {
    let (mut beam, mut found) = (vec![problem.whole.clone()], Vec::new());
    for _ in 0..MOST_CONDITIONS {
        let (as_rules, as_starts): (Vec<_>, Vec<_>) =
            (beam.par_iter().enumerate()).map(|term| steps(problem, open, term)).unzip();
        let best = |steps: Vec<Vec<Step>>, most| {
            let (mut steps, mut terms) = (steps.concat(), Vec::<Term>::new());
            steps.sort_by(|a, b| a.length.total_cmp(&b.length));
            for term in steps.iter().map(|it| beam[it.term].and(problem, it.candidate)) {
                if terms.len() == most {
                    break;
                } else if !terms.iter().any(|it| it.holds_like(&term)) {
                    terms.push(term);
                }
            }
            terms
        };
        found.extend(best(as_rules, KEPT));
        beam = best(as_starts, BEAM);
    }
    found
}

/// The best ways to finish a term, and the best that further conditions may still narrow.
fn steps(problem: &Problem, open: &RowSet, (at, term): (usize, &Term)) -> (Vec<Step>, Vec<Step>) {
    let Problem { space, lengths, whole } = problem;
    let inside = open.filtered(space, &term.candidates, true);
    let [totals, before]: [Counts; 2] =
        [[open, &whole.unchanged], [&inside, &term.unchanged]].map(|it| it.map(RowSet::count));
    let [changed, unchanged] =
        [&inside, &term.unchanged].map(|rows| space.counts_within(rows, usize::MAX));
    let (mut as_rules, mut as_starts) = (Shortest::new(KEPT), Shortest::new(BEAM));
    for (candidate, (changed, unchanged)) in changed.into_iter().zip(unchanged).enumerate() {
        let outside = lengths.mixed([totals[0] - changed, totals[1] - unchanged]);
        let length = term.cost + lengths.names[candidate] + outside;
        let step = |more: f64| Step { term: at, candidate, length: length + more };
        let [as_rule, as_start] =
            [exceptions(unchanged), lengths.mixed([changed, unchanged])].map(step);
        let narrows = || {
            u64::from(changed) * u64::from(before[1]) > u64::from(unchanged) * u64::from(before[0])
        };
        if as_rule.length < as_rules.bound && narrows() {
            as_rules.push(as_rule);
        }
        if as_start.length < as_starts.bound && unchanged > 0 && narrows() {
            as_starts.push(as_start);
        }
    }
    (as_rules.steps, as_starts.steps)
}

/// The shortest steps so far, in order.
struct Shortest {
    steps: Vec<Step>,
    most: usize,
    /// A step must be shorter than this to be kept.
    bound: f64,
}

impl Shortest {
    fn new(most: usize) -> Self {
        Self { steps: Vec::new(), most, bound: f64::INFINITY }
    }

    fn push(&mut self, step: Step) {
        self.steps.insert(self.steps.partition_point(|it| it.length <= step.length), step);
        self.steps.truncate(self.most);
        self.bound = self.steps.get(self.most - 1).map_or(self.bound, |last| last.length);
    }
}
