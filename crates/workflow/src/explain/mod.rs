//! Why an oracle calls runs failing, why it gave one run its verdict, and why a test fails only sometimes.

mod attempts;
mod examples;
mod mixed;
mod rules;
mod run;
mod tree;

pub use attempts::{Difference, Flakiness};
pub use examples::Property;
pub use mixed::{Contrast, Mixed, MixedTest, mixed_tests};
pub use rules::{Reading, RulesExplanation};
pub use run::{Influence, RunExplanation, explain_run};
pub use runsayer_learn::Location;
use runsayer_learn::{Description, Literal};
pub use runsayer_oracle::{Census, Suspect, TellingCall};
use runsayer_oracle::{Model, Oracle};
pub use tree::{Rule, TreeExplanation};

#[derive(Debug)]
pub enum Explanation {
    Rules(RulesExplanation),
    Tree(TreeExplanation),
    Novelty(NoveltyExplanation),
    Neural(NeuralExplanation),
}

#[derive(Debug)]
pub struct NeuralExplanation {
    pub failing: u32,
    pub passing: u32,
    pub settings: crate::learn::Settings,
    pub telling: Vec<TellingCall>,
}

#[derive(Debug)]
pub struct NoveltyExplanation {
    pub runs: u32,
    pub habits: usize,
    pub false_alarms: f64,
    pub examples: Vec<Condition>,
}

impl Explanation {
    /// The ways in which a run fails. An oracle of another kind has none that could be listed.
    pub fn terms(&self) -> Vec<&[Condition]> {
        match self {
            Self::Rules(it) if it.pool.explained => {
                it.best.terms.iter().map(Vec::as_slice).collect()
            }
            Self::Tree(it) => it.rules.iter().map(|rule| rule.conditions.as_slice()).collect(),
            _ => Vec::new(),
        }
    }
}

pub fn explain(oracle: &Oracle) -> Explanation {
    match oracle.model() {
        Model::Rules(model) => Explanation::Rules(rules::explain(model, oracle)),
        Model::Tree(tree) => Explanation::Tree(tree::explain(tree, oracle)),
        Model::Novelty(model) => Explanation::Novelty(NoveltyExplanation {
            runs: model.runs,
            habits: model.norms.habits.len(),
            false_alarms: model.false_alarms,
            examples: model.examples.iter().map(|it| Condition::new(it, oracle)).collect(),
        }),
        Model::Neural(model) => Explanation::Neural(NeuralExplanation {
            failing: model.failing,
            passing: model.passing,
            settings: model.network.settings().clone(),
            telling: model.telling.clone(),
        }),
    }
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub(crate) literal: Literal,
    pub sentence: String,
    pub family: String,
    pub negated: bool,
    pub example: Option<String>,
    pub sites: Vec<Location>,
}

impl Condition {
    pub fn new(literal: &Literal, oracle: &Oracle) -> Self {
        Self::described(literal, oracle.description(literal.fact))
    }

    pub(crate) fn described(literal: &Literal, description: &Description) -> Self {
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
