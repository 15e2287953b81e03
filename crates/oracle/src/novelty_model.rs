//! An oracle of what always held in passing runs.

use std::sync::Arc;

use runsayer_learn::{
    CodeIndex, FactFamily, FactFilter, InvariantSet, Literal, RunFacts, describe_each,
};
use runsayer_trace::{Run, Verdict};

use crate::{Judgement, Ruling};

/// How many of a run's breaches are put in words.
const MOST_GROUNDS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct NoveltyModel {
    pub norms: InvariantSet,
    /// The passing runs that it was learned from.
    pub runs: u32,
    /// The share of passing runs that it was set to flag.
    pub false_alarms: f64,
    /// A few of the habits, for people.
    pub examples: Vec<Literal>,
    /// What was ignored in learning would be novel in every run.
    pub ignored: Arc<FactFilter>,
}

impl NoveltyModel {
    pub fn verdict(alarm: f64) -> Verdict {
        if alarm >= 0.5 { Verdict::Fail } else { Verdict::Pass }
    }

    pub(crate) fn judge(&self, run: &Run, code: &CodeIndex) -> Judgement {
        let violations =
            self.norms.violations(&RunFacts::without(&self.ignored, run, code, FactFamily::all()));
        let (verdict, mut because) = (Self::verdict(violations.score), violations.literals);
        because.truncate(if verdict == Verdict::Fail { MOST_GROUNDS } else { 0 });
        let facts: Vec<_> = because.iter().map(|literal| literal.fact).collect();
        let novel = describe_each(run, code, &facts);
        Judgement { novel, ..Judgement::new(Ruling::Sure(verdict), violations.score, because) }
    }
}
