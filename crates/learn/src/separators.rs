//! Every single fact that tells failing runs from passing ones as well as any does.

use runsayer_trace::Verdict;

use crate::facts::Class;
use crate::space::{NEGATION, between, clarity, edge_factor};
use crate::{Cut, FactId, Family, Literal, Matrix};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Separator {
    pub literal: Literal,
    /// The runs that it holds in.
    pub failing: usize,
    pub passing: usize,
    /// How well it reads, beside the others.
    pub clarity: f64,
}

/// `verdicts` are by row. The clearest come first.
pub fn separators(matrix: &Matrix, verdicts: &[Verdict]) -> Vec<Separator> {
    let is_failing = |row: usize| verdicts[row] == Verdict::Fail;
    let failing = (0..verdicts.len()).filter(|&row| is_failing(row)).count();
    let mut best = Best { all: [verdicts.len() - failing, failing], lead: 1, found: Vec::new() };

    let mut counts = vec![[0; 2]; matrix.facts.len()];
    for (row, facts) in matrix.rows.iter().enumerate() {
        facts.iter().for_each(|&fact| counts[fact as usize][usize::from(is_failing(row))] += 1);
    }
    for ((&fact, &class), counts) in matrix.facts.iter().zip(counts) {
        best.offer((fact, class), None, counts);
    }
    for (&fact, measure) in &matrix.measures {
        let unobserved = Family::of(fact).and_then(|family| family.unobserved);
        let mut values = vec![unobserved; verdicts.len()];
        measure.values.iter().for_each(|&(row, value)| values[row as usize] = Some(value));
        let known =
            values.into_iter().enumerate().filter_map(|(row, it)| Some((it?, is_failing(row))));
        let mut rising: Vec<_> = known.collect();
        rising.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut below, mut above) = ([0; 2], [0; 2]);
        rising.iter().for_each(|it| above[usize::from(it.1)] += 1);
        for pair in rising.windows(2) {
            below[usize::from(pair[0].1)] += 1;
            above[usize::from(pair[0].1)] -= 1;
            if let Some(bound) = between(pair[0].0, pair[1].0) {
                best.offer((fact, measure.class), Some(Cut::Below(bound)), below);
                best.offer((fact, measure.class), Some(Cut::Above(bound)), above);
            }
        }
    }
    best.found.sort_by(|a, b| b.clarity.total_cmp(&a.clarity));
    best.found
}

struct Best {
    /// How many runs pass, and how many fail.
    all: [usize; 2],
    /// The share of the failing runs that they hold in, less that of the passing, times both counts.
    lead: usize,
    found: Vec<Separator>,
}

impl Best {
    fn offer(&mut self, (fact, class): (FactId, Class), cut: Option<Cut>, holding: [usize; 2]) {
        let [for_passing, for_failing] = [holding[0] * self.all[1], holding[1] * self.all[0]];
        let (negated, lead) = (for_failing < for_passing, for_failing.abs_diff(for_passing));
        if lead > self.lead {
            (self.lead, self.found) = (lead, Vec::new());
        }
        if lead == self.lead {
            let [passing, failing] =
                [0, 1].map(|it| if negated { self.all[it] - holding[it] } else { holding[it] });
            let clarity = clarity(fact, class) * if negated { NEGATION } else { edge_factor(fact) };
            self.found.push(Separator {
                literal: Literal { fact, cut, negated },
                failing,
                passing,
                clarity,
            });
        }
    }
}
