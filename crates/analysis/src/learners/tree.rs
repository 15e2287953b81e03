//! The learner `tree`: a decision tree over facts.

use std::cmp::Reverse;

use runsayer_learn::{
    ConfusionMatrix, DecisionTree, Literal, RunFacts, TrainingTable, TreeLeaf, cross_validate,
};
use runsayer_oracle::{
    BadOracle, Doubt, Explanation, FactModel, FactNames, Judgement, ListedRule, OracleFacts,
    RuleListExplanation, Ruling, StoredModel,
};
use serde::{Deserialize, Serialize};

use crate::fact_learner::{FitToTable, fact_learner};
use crate::learner::{Learner, failing_share};

pub static LEARNER: Learner =
    fact_learner::<TreeModel>("tree", "A decision tree over what the runs did");

#[derive(Debug, PartialEq)]
pub struct TreeModel(pub DecisionTree);

impl FitToTable for TreeModel {
    fn fit(table: &TrainingTable, seed: u64) -> Self {
        Self(DecisionTree::grow(table, seed))
    }

    fn cross_validate(table: &TrainingTable, seed: u64) -> Option<ConfusionMatrix> {
        cross_validate(table, seed)
    }
}

impl FactModel for TreeModel {
    fn literals(&self) -> Vec<Literal> {
        self.0.leaves().iter().flat_map(|leaf| &leaf.when).copied().collect()
    }

    fn judge(&self, facts: &RunFacts) -> Judgement {
        let leaf = self.0.leaf_of(facts);
        let mixed = Ruling::Unsure(Doubt::Mixed { failing: leaf.failing, passing: leaf.passing });
        Judgement::new(leaf.verdict().map_or(mixed, Ruling::Sure), leaf.p_fail(), leaf.when.clone())
    }

    fn explain(&self, facts: &OracleFacts) -> Explanation {
        let leaves = self.0.leaves();
        let rule = |index: usize| {
            let TreeLeaf { ref when, failing, passing } = leaves[index];
            let matters = |&depth: &usize| passing > 0 || !fails_either_way(leaves, index, depth);
            let literals = (0..when.len()).filter(matters).map(|depth| &when[depth]);
            ListedRule { conditions: facts.conditions(literals), failing, passing }
        };
        let mut rules: Vec<_> =
            (0..leaves.len()).filter(|&index| leaves[index].failing > 0).map(rule).collect();
        rules.sort_by_key(|rule| (rule.passing > 0, Reverse(rule.failing)));
        let others = leaves.iter().filter(|leaf| leaf.failing == 0);
        let other_labels = others.map(|leaf| u64::from(leaf.passing)).sum();
        Explanation::RuleList(RuleListExplanation { rules, other_labels })
    }

    fn base_rate(&self) -> f64 {
        let sum = |of: fn(&TreeLeaf) -> f64| self.0.leaves().iter().map(of).sum();
        failing_share(sum(|leaf| leaf.failing.into()), sum(|leaf| leaf.passing.into()))
    }
}

/// Whether the other answer to a question on a leaf's path leads straight to a failing leaf. Then
/// the question can go: "A, or B and not A" is "A or B".
fn fails_either_way(leaves: &[TreeLeaf], index: usize, depth: usize) -> bool {
    let path = &leaves[index].when[..=depth];
    // The leaves below a node are neighbours, so a sibling that is a leaf is next to them.
    let start = leaves[..index].partition_point(|leaf| !leaf.when.starts_with(path));
    let end = index + leaves[index..].partition_point(|leaf| leaf.when.starts_with(path));
    let neighbours = [start.checked_sub(1), Some(end)].into_iter().flatten();
    neighbours.filter_map(|at| leaves.get(at)).any(|leaf| {
        leaf.failing > 0
            && leaf.passing == 0
            && leaf.when.split_last() == Some((&path[depth].opposite(), &path[..depth]))
    })
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LeafEntry {
    when: Vec<String>,
    failing: u32,
    passing: u32,
}

impl StoredModel for TreeModel {
    type Entry = Vec<LeafEntry>;

    fn to_entry(&self, facts: &OracleFacts) -> Self::Entry {
        let entry = |&TreeLeaf { ref when, failing, passing }| LeafEntry {
            when: facts.write_all(when),
            failing,
            passing,
        };
        self.0.leaves().iter().map(entry).collect()
    }

    fn from_entry(entry: Self::Entry, names: &FactNames) -> Result<Self, BadOracle> {
        let leaf = |LeafEntry { when, failing, passing }| {
            Ok(TreeLeaf { when: names.read_all(&when)?, failing, passing })
        };
        let leaves = entry.into_iter().map(leaf).collect::<Result<_, BadOracle>>()?;
        DecisionTree::from_leaves(leaves).map(Self).ok_or_else(|| {
            let most = DecisionTree::MAX_DEPTH;
            BadOracle::Damaged(format!(
                "its leaves do not make one whole tree, at most {most} deep"
            ))
        })
    }
}
