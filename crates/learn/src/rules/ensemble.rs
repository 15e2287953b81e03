//! Bayesian model averaging: the rules that an oracle keeps, apart from any pool, and how they are
//! chosen from a posterior.

use runsayer_trace::Verdict;

use super::formula::{DnfFormula, TERMS, WIDTH};
use super::posterior::{Hypothesis, RulePosterior};
use crate::Literal;
use crate::metrics::VerdictCounts;

/// An oracle keeps this many, besides the one to read.
const MOST_RULES: f64 = 96.0;
/// How much of the expected F1 a literal must earn to be worth reading, and how much more for each
/// halving of its plausibility.
const COST_OF_A_LITERAL: f64 = 0.01;
const COST_OF_A_BIT: f64 = 0.003;
const MOST_PRECONDITIONS: usize = 16;
/// For the mean chance of failure among the runs that lack a precondition.
const MOST_RISK: f64 = 0.04;

/// The first is the one to read. The probability of failure is the weighted mean over all.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleEnsemble(pub Vec<WeightedRule>);

/// A rule in disjunctive normal form, with its share of the posterior.
#[derive(Clone, Debug, PartialEq)]
pub struct WeightedRule {
    /// It holds when all the literals of any one term do.
    pub terms: Vec<Vec<Literal>>,
    pub weight: f64,
    /// The chance of failure where it holds, and where it does not.
    pub inside: f64,
    pub outside: f64,
    /// The labels of the runs that it covers.
    pub failing: u32,
    pub passing: u32,
    /// How many runs of the pool it covers.
    pub covered: u32,
}

/// The runs with one condition that every failing run has, and some passing ones too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NarrowedRuns {
    pub literal: Literal,
    pub runs: usize,
    /// Their labels.
    pub failing: usize,
    pub passing: usize,
}

/// It is there to be read, and has no weight.
impl From<NarrowedRuns> for WeightedRule {
    fn from(NarrowedRuns { literal, runs, failing, passing }: NarrowedRuns) -> Self {
        let [covered, failing, passing] = [runs, failing, passing].map(|count| count as u32);
        let inside = f64::from(failing) / f64::from(failing + passing).max(1.0);
        let terms = vec![vec![literal]];
        Self { terms, weight: 0.0, inside, outside: 0.0, failing, passing, covered }
    }
}

impl WeightedRule {
    /// The first term that holds.
    pub fn cause(&self, holds: &impl Fn(&Literal) -> bool) -> Option<&[Literal]> {
        self.terms.iter().find(|term| term.iter().all(holds)).map(Vec::as_slice)
    }
}

impl RuleEnsemble {
    pub fn p_fail(&self, holds: impl Fn(&Literal) -> bool) -> f64 {
        let chance = |rule: &WeightedRule| {
            if rule.cause(&holds).is_some() { rule.inside } else { rule.outside }
        };
        let total: f64 = self.0.iter().map(|rule| rule.weight).sum();
        self.0.iter().map(|rule| rule.weight * chance(rule)).sum::<f64>() / total
    }

    pub fn literals(&self) -> impl Iterator<Item = &Literal> {
        self.0.iter().flat_map(|rule| rule.terms.iter().flatten())
    }
}

impl RulePosterior<'_> {
    /// The rules for an oracle to keep.
    pub fn rules(&self) -> RuleEnsemble {
        let best = self.best();
        let mut others: Vec<_> = self.hypotheses.iter().collect();
        others.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        // Systematic resampling: the light rules that stay carry the weight of their neighbours.
        let mut carry = 0.5;
        let thinned = others.into_iter().filter_map(|hypothesis| {
            carry += hypothesis.weight * MOST_RULES;
            let shares = carry.floor();
            carry -= shares;
            (shares > 0.0).then_some((hypothesis, shares))
        });
        let (same, others): (Vec<_>, Vec<_>) =
            thinned.partition(|(rule, _)| rule.formula == best.formula);
        let first = self.rule(&best, same.first().map_or(0.0, |&(_, shares)| shares), true);
        let others =
            others.into_iter().map(|(hypothesis, shares)| self.rule(hypothesis, shares, false));
        RuleEnsemble([first].into_iter().chain(others).collect())
    }

    fn rule(&self, hypothesis: &Hypothesis, weight: f64, is_for_reading: bool) -> WeightedRule {
        let literal = |&index: &u16| {
            let candidate = &self.space.candidates[usize::from(index)];
            if is_for_reading { candidate.most_readable } else { candidate.likeliest }
        };
        let terms =
            hypothesis.formula.terms().map(|term| term.iter().flatten().map(literal).collect());
        let [inside, outside] =
            [hypothesis.inside, hypothesis.outside].map(|rate| (rate * 1e4).round() / 1e4);
        WeightedRule {
            terms: terms.collect(),
            weight,
            inside,
            outside,
            failing: hypothesis.covered.failing as u32,
            passing: hypothesis.covered.passing as u32,
            covered: hypothesis.rows.count_ones(..) as u32,
        }
    }

    /// The short rule that comes closest to what all of them say together.
    fn best(&self) -> Hypothesis {
        let expected_failures: f64 = self.p_fail().iter().sum();
        let cost = |&index: &u16| {
            let prior = self.space.candidates[usize::from(index)].prior;
            COST_OF_A_LITERAL - COST_OF_A_BIT * prior.log2()
        };
        let merit = |rule: &Hypothesis| {
            let caught = rule.rows.ones().fold(0.0, |sum, row| sum + self.p_fail()[row]);
            let called = rule.rows.count_ones(..) as f64;
            let mistakes = rule.covered.passing + self.likelihood.all.without(rule.covered).failing;
            2.0 * caught / (called + expected_failures)
                - rule.formula.0.iter().flatten().flatten().map(cost).sum::<f64>()
                - mistakes as f64 / self.labels.len().max(1) as f64
        };
        let scored = |formula: DnfFormula| {
            let hypothesis = self.hypothesis(formula.sorted(), 0.0);
            (merit(&hypothesis), hypothesis)
        };
        let top = |formulas: &mut dyn Iterator<Item = DnfFormula>| {
            formulas.map(scored).max_by(|a, b| a.0.total_cmp(&b.0))
        };
        let mut best =
            top(&mut self.hypotheses.iter().map(|rule| rule.formula)).expect("there is one");
        while let Some(shorter) =
            top(&mut shortened(best.1.formula)).filter(|&(merit, _)| merit > best.0)
        {
            best = shorter;
        }
        best.1
    }

    /// The candidates that hold in all of these rows, more often than by chance. The best is first.
    fn shared_by(&self, rows: &[usize]) -> Vec<usize> {
        let space = self.space;
        let within = space.counts_within(&space.row_set(rows.iter().copied()), usize::MAX);
        let merit = |(index, covered): (usize, u32)| {
            let rarity = (space.rows() as f64 / f64::from(covered)).ln();
            let merit = rows.len() as f64 * rarity + space.candidates[index].prior.ln();
            (within[index] as usize == rows.len() && merit > 0.0).then_some((merit, index))
        };
        let mut ranked: Vec<_> = space.counts().into_iter().enumerate().filter_map(merit).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, index)| index).collect()
    }

    /// A bug's trigger may be known where what makes it matter is not.
    pub(super) fn narrowed_runs(&self) -> Option<NarrowedRuns> {
        let failing = self.labels.iter().filter(|label| label.verdict == Verdict::Fail);
        let best = *self.shared_by(&Vec::from_iter(failing.map(|label| label.row))).first()?;
        let within = self.labels.iter().filter(|label| self.space.holds(best, label.row));
        let VerdictCounts { failing, passing } = VerdictCounts::of(within.map(|own| own.verdict));
        let (literal, runs) =
            (self.space.candidates[best].most_readable, self.space.counts()[best]);
        Some(NarrowedRuns { literal, runs: runs as usize, failing, passing })
    }

    /// What every failing run has, at many sites. These outlive an edit that takes away the rules'
    /// own. The one that clears most runs, and is least likely a coincidence, comes first.
    pub fn preconditions(&self) -> Vec<Literal> {
        let (space, chances) = (self.space, self.p_fail_with_labels());
        let failing: Vec<_> = (0..space.rows()).filter(|&row| chances[row] >= 0.5).collect();
        let is_safe = |&index: &usize| {
            let cleared = (0..space.rows()).filter(|&row| !space.holds(index, row));
            cleared.map(|row| chances[row] - MOST_RISK).sum::<f64>() <= 0.0
        };
        let safe = self.shared_by(&failing).into_iter().filter(is_safe);
        let mut sites = Vec::new();
        let on_a_new_site = |(site, literal)| {
            let is_new = !sites.contains(&site);
            sites.push(site);
            is_new.then_some(literal)
        };
        let literals = safe.flat_map(|index| space.candidates[index].by_site).flatten();
        literals.filter_map(on_a_new_site).take(MOST_PRECONDITIONS).collect()
    }
}

/// The formula without one of its literals, or without one of its terms.
fn shortened(formula: DnfFormula) -> impl Iterator<Item = DnfFormula> {
    let spans = (0..WIDTH).map(|slot| slot..slot + 1).chain(std::iter::once(0..WIDTH));
    let cuts = (0..TERMS).flat_map(move |term| spans.clone().map(move |span| (term, span)));
    let without = cuts.map(move |(term, span)| {
        let mut shorter = formula;
        shorter.0[term][span].fill(None);
        shorter
    });
    without.filter(move |shorter| (1..formula.size()).contains(&shorter.size()))
}
