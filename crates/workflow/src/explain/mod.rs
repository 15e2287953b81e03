//! Why an oracle calls runs failing, and why it gave one run its verdict.

mod rules;
mod run;
mod tree;

pub use rules::{Reading, RulesExplanation};
pub use run::{RunExplanation, explain_run};
use runsayer_learn::Literal;
pub use runsayer_learn::Location;
pub use runsayer_oracle::{Census, Suspect};
use runsayer_oracle::{Model, Oracle};
pub use tree::{Rule, TreeExplanation};

#[derive(Debug)]
pub enum Explanation {
    Rules(RulesExplanation),
    Tree(TreeExplanation),
}

pub fn explain(oracle: &Oracle) -> Explanation {
    match oracle.model() {
        Model::Rules(model) => Explanation::Rules(rules::explain(model, oracle)),
        Model::Tree(tree) => Explanation::Tree(tree::explain(tree, oracle)),
    }
}

#[derive(Debug)]
pub struct Condition {
    pub sentence: String,
    pub family: String,
    pub negated: bool,
    pub example: Option<String>,
    pub sites: Vec<Location>,
}

impl Condition {
    pub fn new(literal: &Literal, oracle: &Oracle) -> Self {
        let description = oracle.description(literal.fact);
        Self {
            sentence: literal.sentence(description),
            family: description.key.family.clone(),
            negated: literal.negated,
            example: description.example.clone().filter(|_| !literal.negated),
            sites: description.key.sites.clone(),
        }
    }
}
