//! From a posterior to the rules that an oracle keeps, with the one to read first.

use super::formula::{Formula, TERMS, WIDTH};
use super::posterior::{Hypothesis, Posterior};
use super::{Rule, Rules};

/// An oracle keeps this many, besides the one to read.
const MOST_RULES: f64 = 96.0;
/// How much of the expected F1 a literal must earn to be worth reading, and how much more for each
/// halving of its plausibility.
const COST_OF_A_LITERAL: f64 = 0.01;
const COST_OF_A_BIT: f64 = 0.003;

impl Posterior<'_> {
    pub fn rules(&self) -> Rules {
        let best = self.best();
        let mut others: Vec<_> = self.hypotheses.iter().collect();
        others.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        // Light rules are thinned out, and those that stay carry the weight of their neighbours.
        let mut owed = 0.5;
        let thinned = others.into_iter().filter_map(|hypothesis| {
            owed += hypothesis.weight * MOST_RULES;
            let shares = owed.floor();
            owed -= shares;
            (shares > 0.0).then_some((hypothesis, shares))
        });
        let (same, others): (Vec<_>, Vec<_>) = thinned.partition(|it| it.0.formula == best.formula);
        let first = self.rule(&best, same.first().map_or(0.0, |it| it.1), true);
        let others =
            others.into_iter().map(|(hypothesis, shares)| self.rule(hypothesis, shares, false));
        Rules([first].into_iter().chain(others).collect())
    }

    fn rule(&self, hypothesis: &Hypothesis, weight: f64, is_for_reading: bool) -> Rule {
        let literal = |&index: &u16| {
            let candidate = &self.space.candidates[usize::from(index)];
            if is_for_reading { candidate.clearest } else { candidate.likeliest }
        };
        let terms =
            hypothesis.formula.terms().map(|term| term.iter().flatten().map(literal).collect());
        let [inside, outside] = hypothesis.rates.map(|rate| (rate * 1e4).round() / 1e4);
        Rule {
            terms: terms.collect(),
            weight,
            inside,
            outside,
            failing: hypothesis.covered.0 as u32,
            passing: hypothesis.covered.1 as u32,
            covered: hypothesis.rows().count() as u32,
        }
    }

    /// The short rule that comes closest to what all of them say together.
    fn best(&self) -> Hypothesis {
        let expected_failures: f64 = self.p_fail().iter().sum();
        let cost = |&index: &u16| {
            let prior = self.space.candidates[usize::from(index)].prior;
            COST_OF_A_LITERAL - COST_OF_A_BIT * prior.log2()
        };
        let merit = |it: &Hypothesis| {
            let (caught, called) =
                it.rows().fold((0.0, 0.0), |sum, row| (sum.0 + self.p_fail()[row], sum.1 + 1.0));
            let mistakes = it.covered.1 + self.likelihood.all.0 - it.covered.0;
            2.0 * caught / (called + expected_failures)
                - it.formula.0.iter().flatten().flatten().map(cost).sum::<f64>()
                - mistakes as f64 / self.labels.len().max(1) as f64
        };
        let scored = |formula: Formula| {
            let hypothesis = self.hypothesis(formula.sorted(), 0.0);
            (merit(&hypothesis), hypothesis)
        };
        let top = |formulas: &mut dyn Iterator<Item = Formula>| {
            formulas.map(scored).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut best = top(&mut self.hypotheses.iter().map(|it| it.formula)).expect("there is one");
        while let Some(shorter) = top(&mut shortened(best.1.formula)).filter(|it| it.0 > best.0) {
            best = shorter;
        }
        best.1
    }
}

/// The formula without one of its literals, or without one of its terms.
fn shortened(formula: Formula) -> impl Iterator<Item = Formula> {
    let spans = (0..WIDTH).map(|slot| slot..slot + 1).chain(std::iter::once(0..WIDTH));
    let cuts = (0..TERMS).flat_map(move |term| spans.clone().map(move |span| (term, span)));
    let without = cuts.map(move |(term, span)| {
        let mut shorter = formula;
        shorter.0[term][span].fill(None);
        shorter
    });
    without.filter(move |shorter| (1..formula.size()).contains(&shorter.size()))
}
