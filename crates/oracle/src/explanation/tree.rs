//! The ways in which a tree calls a run failing.

use std::cmp::Reverse;

use runsayer_learn::{DecisionTree, TreeLeaf};

use crate::{Condition, Oracle};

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

pub(super) fn explain(tree: &DecisionTree, oracle: &Oracle) -> RuleListExplanation {
    let leaves = tree.leaves();
    let rule = |index: usize| {
        let TreeLeaf { when, failing, passing } = &leaves[index];
        let matters = |depth: &usize| *passing > 0 || !fails_either_way(leaves, index, *depth);
        let mut conditions: Vec<_> = (0..when.len())
            .filter(matters)
            .map(|depth| Condition::new(&when[depth], oracle))
            .collect();
        conditions.sort_by_key(|condition| condition.negated);
        ListedRule { conditions, failing: *failing, passing: *passing }
    };
    let mut rules: Vec<_> =
        (0..leaves.len()).filter(|&it| leaves[it].failing > 0).map(rule).collect();
    rules.sort_by_key(|rule| (rule.passing > 0, Reverse(rule.failing)));
    let others = leaves.iter().filter(|leaf| leaf.failing == 0);
    RuleListExplanation { rules, other_labels: others.map(|leaf| u64::from(leaf.passing)).sum() }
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
