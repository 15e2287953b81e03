//! Every single fact that tells failing runs from passing ones as well as any does.

use runsayer_trace::Verdict;

use crate::facts::VariableClass;
use crate::metrics::VerdictCounts;
use crate::space::{NEGATION, between, edge_factor, readability};
use crate::{Cut, FactFamily, FactId, FactMatrix, Literal};

/// A literal that holds more often in failing runs than in passing ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SeparatingLiteral {
    pub literal: Literal,
    /// The runs that it holds in.
    pub failing: usize,
    pub passing: usize,
    /// How well it reads, beside the others.
    pub readability: f64,
}

/// `verdicts` are by row. The most readable come first.
pub fn separators(matrix: &FactMatrix, verdicts: &[Verdict]) -> Vec<SeparatingLiteral> {
    let (all, none) = (VerdictCounts::of(verdicts.iter().copied()), VerdictCounts::default());
    let mut best = BestSeparators { all, lead: 1, found: Vec::new() };

    let mut counts = vec![none; matrix.facts.len()];
    for (facts, &verdict) in matrix.rows.iter().zip(verdicts) {
        for &fact in facts {
            counts[fact as usize] = counts[fact as usize].with(verdict, 1);
        }
    }
    for ((&fact, &class), counts) in matrix.facts.iter().zip(counts) {
        best.offer(fact, class, None, counts);
    }
    for (&fact, measure) in &matrix.measures {
        let unobserved = FactFamily::default_measure(fact);
        let mut values = vec![unobserved; verdicts.len()];
        measure.values.iter().for_each(|&(row, value)| values[row as usize] = Some(value));
        let known = values.into_iter().zip(verdicts);
        let mut rising: Vec<_> =
            known.filter_map(|(value, &verdict)| Some((value?, verdict))).collect();
        rising.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (measured, mut below) =
            (VerdictCounts::of(rising.iter().map(|&(_, verdict)| verdict)), none);
        for (&(low, verdict), &(high, _)) in rising.iter().zip(rising.iter().skip(1)) {
            below = below.with(verdict, 1);
            if let Some(bound) = between(low, high) {
                best.offer(fact, measure.class, Some(Cut::Below(bound)), below);
                best.offer(fact, measure.class, Some(Cut::Above(bound)), measured.without(below));
            }
        }
    }
    best.found.sort_by(|a, b| b.readability.total_cmp(&a.readability));
    best.found
}

struct BestSeparators {
    all: VerdictCounts,
    /// Their Youden index, times the numbers of failing and of passing runs.
    lead: usize,
    found: Vec<SeparatingLiteral>,
}

impl BestSeparators {
    fn offer(&mut self, fact: FactId, class: VariableClass, cut: Option<Cut>, runs: VerdictCounts) {
        let for_passing = runs.passing * self.all.failing;
        let for_failing = runs.failing * self.all.passing;
        let (negated, lead) = (for_failing < for_passing, for_failing.abs_diff(for_passing));
        if lead > self.lead {
            (self.lead, self.found) = (lead, Vec::new());
        }
        if lead == self.lead {
            let VerdictCounts { failing, passing } =
                if negated { self.all.without(runs) } else { runs };
            let factor = if negated { NEGATION } else { edge_factor(fact) };
            let (literal, readability) =
                (Literal { fact, cut, negated }, readability(fact, class) * factor);
            self.found.push(SeparatingLiteral { literal, failing, passing, readability });
        }
    }
}
