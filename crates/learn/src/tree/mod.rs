//! BASHIRI's learner: a decision tree over facts.

mod grow;
#[cfg(test)]
mod tests;
mod validate;

use runsayer_trace::Verdict;
pub use validate::cross_validate;

use crate::{Facts, Literal, Table};

/// A tree, kept as the paths to its leaves. Every run takes exactly one.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    leaves: Vec<Leaf>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Leaf {
    /// From the root down.
    pub when: Vec<Literal>,
    /// The labels of the runs that got here.
    pub failing: u32,
    pub passing: u32,
}

impl Tree {
    pub const MAX_DEPTH: usize = 64;

    /// CART with Gini impurity, grown until no fact splits a mixed leaf.
    pub fn grow(table: &Table, seed: u64) -> Self {
        grow::grow(table, &table.distinct(), 0..table.labels().len(), seed)
    }

    /// None unless the leaves are those of one tree, from left to right.
    pub fn from_leaves(leaves: Vec<Leaf>) -> Option<Self> {
        is_subtree(&leaves, 0).then_some(Self { leaves })
    }

    pub fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    pub fn leaf_of(&self, facts: &Facts) -> &Leaf {
        self.descend(|literal| literal.holds(facts))
    }

    fn descend(&self, holds: impl Fn(&Literal) -> bool) -> &Leaf {
        let (mut leaves, mut depth) = (self.leaves.as_slice(), 0);
        while let Some(question) = leaves[0].when.get(depth) {
            let (yes, no) =
                leaves.split_at(leaves.partition_point(|leaf| leaf.when[depth] == *question));
            (leaves, depth) = (if holds(question) { yes } else { no }, depth + 1);
        }
        &leaves[0]
    }
}

fn is_subtree(leaves: &[Leaf], depth: usize) -> bool {
    let Some(first) = leaves.first() else { return false };
    let Some(&question) = first.when.get(depth) else { return leaves.len() == 1 };
    let asks = |leaf: &Leaf, literal: Literal| leaf.when.get(depth) == Some(&literal);
    let (yes, no) = leaves.split_at(leaves.iter().take_while(|leaf| asks(leaf, question)).count());
    depth < Tree::MAX_DEPTH
        && no.iter().all(|leaf| asks(leaf, question.opposite()))
        && is_subtree(yes, depth + 1)
        && is_subtree(no, depth + 1)
}

impl Leaf {
    /// None when its labels disagree.
    pub fn verdict(&self) -> Option<Verdict> {
        match (self.failing, self.passing) {
            (1.., 0) => Some(Verdict::Fail),
            (0, 1..) => Some(Verdict::Pass),
            _ => None,
        }
    }

    /// The share of failing labels, drawn towards a half where there are few.
    pub fn p_fail(&self) -> f64 {
        let [failing, passing] = [self.failing, self.passing].map(f64::from);
        (failing + 0.5) / (failing + passing + 1.0)
    }
}
