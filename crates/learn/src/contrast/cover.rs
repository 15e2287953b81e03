//! Picks the terms that together tell the changed runs most briefly.
//!
//! Taking the best term first will not do: one contrived term can outdo each of two plain ones.

use super::Problem;
use super::length::exceptions;
use super::terms::Term;
use crate::space::RowSet;

const MOST_RULES: usize = 8;
/// How many covers of each size are followed up.
const BEAM: usize = 64;

#[derive(Clone)]
pub(super) struct Cover {
    /// Positions among the known terms, in rising order.
    pub terms: Vec<usize>,
    /// The changed rows that none of them holds in.
    pub open: RowSet,
    length: f64,
}

impl Cover {
    pub fn of(problem: &Problem, known: &[Term], mut terms: Vec<usize>) -> Self {
        terms.sort_unstable();
        let Problem { lengths, whole, .. } = problem;
        let (mut open, mut rest, mut cost) = (whole.changed.clone(), whole.unchanged.clone(), 0.0);
        for term in terms.iter().map(|&at| &known[at]) {
            open.remove(&term.changed);
            rest.remove(&term.unchanged);
            cost += term.cost;
        }
        let exceptions = exceptions(whole.unchanged.count() - rest.count());
        Self {
            length: cost + exceptions + lengths.mixed([open.count(), rest.count()]),
            terms,
            open,
        }
    }

    pub fn without(&self, problem: &Problem, known: &[Term], at: usize) -> Self {
        Self::of(problem, known, [&self.terms[..at], &self.terms[at + 1..]].concat())
    }
}

pub(super) fn shortest(problem: &Problem, known: &[Term]) -> Cover {
    let mut best = Cover::of(problem, known, Vec::new());
    let mut beam = vec![best.clone()];
    for _ in 0..MOST_RULES {
        let mut next = Vec::new();
        for cover in &beam {
            let adds_runs = |&at: &usize| cover.open.shared(&known[at].changed) > 0;
            let with = |at| Cover::of(problem, known, [&cover.terms[..], &[at]].concat());
            let larger = (0..known.len()).filter(adds_runs).map(with);
            next.extend(larger.filter(|it| it.length < cover.length));
        }
        next.sort_by(|a, b| a.length.total_cmp(&b.length).then_with(|| a.terms.cmp(&b.terms)));
        next.dedup_by(|a, b| a.terms == b.terms);
        next.truncate(BEAM);
        if let Some(first) = next.first().filter(|it| it.length < best.length) {
            best = first.clone();
        }
        beam = next;
    }
    best
}
