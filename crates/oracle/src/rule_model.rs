//! An oracle of many weighted rules, with what it knows of the runs that they came from.

use runsayer_learn::{Literal, RuleEnsemble, WeightedRule};
use runsayer_trace::{Exit, Verdict};
use serde::{Deserialize, Serialize};

use crate::{BadOracle, CoveragePoint, KnownCoverage, thresholds};

#[derive(Clone, Debug, PartialEq)]
pub struct RuleModel {
    pub rules: RuleEnsemble,
    /// Each holds in every run that the rules call failing. The best comes first.
    pub preconditions: Vec<Literal>,
    pub pool: PoolCounts,
    pub familiar: KnownCoverage,
    /// The most suspicious first.
    pub suspects: Vec<SuspectLine>,
}

/// The runs that rules were learned from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PoolCounts {
    pub runs: u32,
    /// The labels.
    pub failing: u32,
    pub passing: u32,
    /// False when no rule explains the labels better than chance does.
    pub explained: bool,
}

/// A line that may hold the fault.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SuspectLine {
    pub path: String,
    pub line: u32,
    pub source: String,
    /// From 0 to 1.
    pub score: f64,
}

impl RuleModel {
    const MOST_RULES: usize = 4096;
    const MOST_LITERALS: usize = 256;

    /// The verdict on a whole run of the code that the rules were learned from. None is unsure.
    pub fn verdict(&self, p_fail: f64, exit: Exit, landmarks: &[CoveragePoint]) -> Option<Verdict> {
        let is_known = self.pool.explained && self.familiar.novelty(exit, landmarks).is_none();
        thresholds::verdict(p_fail).filter(|_| is_known)
    }

    pub fn literals(&self) -> impl Iterator<Item = &Literal> {
        self.rules.literals().chain(&self.preconditions)
    }

    /// The one to read.
    pub fn best(&self) -> &WeightedRule {
        &self.rules.0[0]
    }

    /// True literals that say why: those of a rule that holds, or what keeps one from holding.
    pub(crate) fn grounds(&self, p_fail: f64, holds: &impl Fn(&Literal) -> bool) -> Vec<Literal> {
        let agrees = |rule: &&WeightedRule| rule.cause(holds).is_some() == (p_fail >= 0.5);
        let rule = self.rules.0.iter().find(agrees).unwrap_or(self.best());
        let unmet = |term: &Vec<Literal>| term.iter().find(|it| !holds(it)).map(|it| it.opposite());
        let mut grounds = match rule.cause(holds) {
            Some(term) => term.to_vec(),
            None => rule.terms.iter().filter_map(unmet).collect(),
        };
        grounds.dedup();
        grounds
    }

    /// An `unknown` literal of the heaviest rule that turns on one, if those can change the verdict.
    pub(crate) fn rests_on(
        &self,
        holds: &impl Fn(&Literal) -> bool,
        unknown: &dyn Fn(&Literal) -> bool,
    ) -> Option<Literal> {
        if !self.rules.literals().any(unknown) {
            return None;
        }
        let surely = |it: &Literal| holds(it) && !unknown(it);
        let possibly = |it: &Literal| holds(it) || unknown(it);
        let verdicts = [self.rules.p_fail(surely), self.rules.p_fail(possibly)];
        if thresholds::verdict(verdicts[0]) == thresholds::verdict(verdicts[1]) {
            return None;
        }
        let mut open = self.rules.0.iter().filter(|rule| rule.cause(&surely).is_none());
        open.find_map(|rule| rule.cause(&possibly))?.iter().copied().find(unknown)
    }

    pub(crate) fn check(&self) -> Result<(), BadOracle> {
        let rules = &self.rules.0;
        let is_share = |number: f64| (0.0..=1.0).contains(&number);
        let total: f64 = rules.iter().map(|rule| rule.weight).sum();
        let size = |rule: &WeightedRule| rule.terms.iter().map(Vec::len).sum::<usize>();
        let problem = if !(1..=Self::MOST_RULES).contains(&rules.len()) {
            format!("it must have from 1 to {} rules", Self::MOST_RULES)
        } else if rules.iter().map(size).chain([self.preconditions.len()]).max()
            > Some(Self::MOST_LITERALS)
        {
            format!("a rule has more than {} conditions", Self::MOST_LITERALS)
        } else if rules.iter().any(|rule| rule.weight < 0.0) || !total.is_normal() {
            "the rules' weights must be finite, none below 0, and not all 0".to_owned()
        } else if !rules.iter().all(|rule| is_share(rule.inside) && is_share(rule.outside)) {
            "a rule's `inside` and `outside` must lie from 0 to 1".to_owned()
        } else if !self.suspects.iter().all(|suspect| is_share(suspect.score)) {
            "a suspect's score must lie from 0 to 1".to_owned()
        } else {
            return Ok(());
        };
        Err(BadOracle::Damaged(problem))
    }
}
