//! The best of an oracle's rules, and those that its labels cannot tell from it.

use std::collections::BTreeSet;

use runsayer_learn::{Literal, WeightedRule};

use crate::{Condition, Oracle, PoolCounts, RuleModel, SuspectLine};

const MOST_RIVALS: usize = 3;

#[derive(Debug)]
pub struct BestRuleExplanation {
    pub pool: PoolCounts,
    pub best: DescribedRule,
    /// They fit the labels as well as the best, but cover other runs.
    pub rivals: Vec<DescribedRule>,
    pub suspects: Vec<SuspectLine>,
}

/// A rule in words.
#[derive(Debug)]
pub struct DescribedRule {
    /// It holds when all the conditions of any one term do.
    pub terms: Vec<Vec<Condition>>,
    /// The labels, and the pool's runs, that it covers.
    pub failing: u32,
    pub passing: u32,
    pub covered: u32,
}

pub(super) fn explain(model: &RuleModel, oracle: &Oracle) -> BestRuleExplanation {
    let term = |term: &Vec<Literal>| {
        let mut conditions: Vec<_> = term.iter().map(|it| Condition::new(it, oracle)).collect();
        conditions.sort_by_key(|condition| condition.negated);
        conditions
    };
    let reading = |rule: &WeightedRule| DescribedRule {
        terms: rule.terms.iter().map(term).collect(),
        failing: rule.failing,
        passing: rule.passing,
        covered: rule.covered,
    };
    let best = model.best();
    let fit = |rule: &WeightedRule| (rule.failing, rule.passing);
    // A rule that is the best one with something added is a variation, and no rival.
    let extends_best = |rule: &WeightedRule| {
        let has = |wanted| rule.terms.iter().flatten().any(|literal| literal == wanted);
        best.terms.iter().flatten().all(has)
    };
    let mut rivals: Vec<_> =
        model.rules.0.iter().filter(|rule| fit(rule) == fit(best) && !extends_best(rule)).collect();
    rivals.sort_by_key(|rule| rule.terms.iter().flatten().count());
    let mut sizes = BTreeSet::from([best.covered]);
    rivals.retain(|rule| sizes.insert(rule.covered));
    BestRuleExplanation {
        pool: model.pool,
        best: reading(best),
        rivals: rivals.into_iter().take(MOST_RIVALS).map(reading).collect(),
        suspects: model.suspects.clone(),
    }
}
