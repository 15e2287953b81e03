//! The shapes in which a model explains itself. A learner picks the one that fits, and `report`
//! renders it.

use runsayer_neural::NetworkSettings;
use serde::{Deserialize, Serialize};

use crate::Condition;

/// Why an oracle calls runs failing.
#[derive(Debug)]
pub enum Explanation {
    BestRule(BestRuleExplanation),
    RuleList(RuleListExplanation),
    Habits(HabitsExplanation),
    Calls(CallsExplanation),
}

impl Explanation {
    /// The ways in which a run fails, if they can be listed.
    pub fn terms(&self) -> Vec<&[Condition]> {
        match self {
            Self::BestRule(rule) if rule.pool.explained => {
                rule.best.terms.iter().map(Vec::as_slice).collect()
            }
            Self::RuleList(list) => {
                list.rules.iter().map(|rule| rule.conditions.as_slice()).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// One rule, with its rivals and the lines that it points at.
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
    /// They explain nothing, but the first holds in every failing run, and in few others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub narrowed: bool,
    /// Too many failures may be among the runs that they would pass, so they pass none.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withholds_passes: bool,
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

/// Separate ways to fail. A run that meets none of them passes.
#[derive(Debug)]
pub struct RuleListExplanation {
    /// The sure ones first, then by their failing labels.
    pub rules: Vec<ListedRule>,
    /// The labels of the runs that no rule covers, all passing.
    pub other_labels: u64,
}

/// A run of which all the conditions are true fails; or may, if `passing` is not 0.
#[derive(Debug)]
pub struct ListedRule {
    /// What happened comes before what did not.
    pub conditions: Vec<Condition>,
    /// Each label counts for one rule only.
    pub failing: u32,
    pub passing: u32,
}

/// What always held in so many passing runs.
#[derive(Debug)]
pub struct HabitsExplanation {
    pub runs: u32,
    pub habits: usize,
    pub false_alarms: f64,
    pub examples: Vec<Condition>,
}

/// The calls that a network goes by.
#[derive(Debug)]
pub struct CallsExplanation {
    pub failing: u32,
    pub passing: u32,
    pub settings: NetworkSettings,
    pub influential: Vec<InfluentialCall>,
}

/// Calls of one function by another that moved the labelled failing runs towards their verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InfluentialCall {
    /// Empty if no traced function made them.
    pub caller: String,
    pub callee: String,
    /// Where the callee is.
    pub path: String,
    pub line: u32,
    pub source: String,
    /// Of all that moved those runs that way.
    pub share: f64,
}

/// What a model's verdict on one run rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroundsKind {
    /// Conditions that are true of the run.
    Conditions,
    /// Conditions that were true of no passing run. A run that has none passes.
    BrokenHabits,
    /// How much each of its calls moved the model.
    Calls,
}

/// How much one call moved the verdict on its run.
#[derive(Debug)]
pub struct CallInfluence {
    /// Its position among the run's calls.
    pub call: usize,
    /// So many calls of a loop were read as one, and this is the first.
    pub repeats: usize,
    /// What it adds to the log-odds of failure.
    pub push: f64,
}
