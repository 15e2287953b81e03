//! Why an oracle calls runs failing, why it gave one run its verdict, and why a test fails only sometimes.

mod rules;
mod tree;

use runsayer_learn::{FactDescription, Literal, SiteLocation};

use crate::{InfluentialCall, Model, Oracle};
pub use rules::{BestRuleExplanation, DescribedRule};
pub use tree::{ListedRule, RuleListExplanation};

#[derive(Debug)]
pub enum Explanation {
    BestRule(BestRuleExplanation),
    RuleList(RuleListExplanation),
    Habits(HabitsExplanation),
    Calls(CallsExplanation),
}

#[derive(Debug)]
pub struct CallsExplanation {
    pub failing: u32,
    pub passing: u32,
    pub settings: runsayer_neural::NetworkSettings,
    pub telling: Vec<InfluentialCall>,
}

#[derive(Debug)]
pub struct HabitsExplanation {
    pub runs: u32,
    pub habits: usize,
    pub false_alarms: f64,
    pub examples: Vec<Condition>,
}

impl Explanation {
    /// The ways in which a run fails. An oracle of another kind has none that could be listed.
    pub fn terms(&self) -> Vec<&[Condition]> {
        match self {
            Self::BestRule(it) if it.pool.explained => {
                it.best.terms.iter().map(Vec::as_slice).collect()
            }
            Self::RuleList(it) => it.rules.iter().map(|rule| rule.conditions.as_slice()).collect(),
            _ => Vec::new(),
        }
    }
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

impl Oracle {
    pub fn learner(&self) -> &'static str {
        self.model().learner()
    }

    pub fn grounds_kind(&self) -> GroundsKind {
        match self.model() {
            Model::Novelty(_) => GroundsKind::BrokenHabits,
            Model::Neural(_) => GroundsKind::Calls,
            _ => GroundsKind::Conditions,
        }
    }

    pub fn explain(&self) -> Explanation {
        let oracle = self;
        match oracle.model() {
            Model::Rules(model) => Explanation::BestRule(rules::explain(model, oracle)),
            Model::Tree(tree) => Explanation::RuleList(tree::explain(tree, oracle)),
            Model::Novelty(model) => Explanation::Habits(HabitsExplanation {
                runs: model.runs,
                habits: model.norms.by_key.len(),
                false_alarms: model.false_alarms,
                examples: model.examples.iter().map(|it| Condition::new(it, oracle)).collect(),
            }),
            Model::Neural(model) => Explanation::Calls(CallsExplanation {
                failing: model.failing,
                passing: model.passing,
                settings: model.network.settings().clone(),
                telling: model.telling.clone(),
            }),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub literal: Literal,
    pub sentence: String,
    pub family: String,
    pub negated: bool,
    pub example: Option<String>,
    pub sites: Vec<SiteLocation>,
}

impl Condition {
    pub fn new(literal: &Literal, oracle: &Oracle) -> Self {
        Self::described(literal, oracle.description(literal.fact))
    }

    pub fn described(literal: &Literal, description: &FactDescription) -> Self {
        Self {
            literal: *literal,
            sentence: literal.sentence(description),
            family: description.key.family.clone(),
            negated: literal.negated,
            example: literal.example(description),
            sites: description.key.sites.clone(),
        }
    }
}

#[derive(Debug)]
pub struct CallInfluence {
    /// Its position among the run's calls.
    pub call: usize,
    /// So many calls of a loop were read as one, and this is the first.
    pub repeats: usize,
    /// What it adds to the log-odds of failure.
    pub push: f64,
}
