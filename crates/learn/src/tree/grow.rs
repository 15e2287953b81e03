//! Choosing a tree's questions.

use std::cmp::Reverse;

use runsayer_trace::Verdict;

use super::{Leaf, Tree};
use crate::run_set::RunSet;
use crate::{FactId, Family, Literal, Table};

/// The runs at a node, as the words of a [`RunSet`] that have any.
struct Node(Vec<Word>);

#[derive(Clone, Copy)]
struct Word {
    index: usize,
    failing: u64,
    passing: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counts {
    failing: u32,
    passing: u32,
}

struct Candidate<'t> {
    fact: FactId,
    rows: &'t RunSet,
    /// What splitting all the runs by it would leave.
    impurity_at_root: f64,
    rank: usize,
    lot: u64,
}

/// Learns from the given `rows` only.
pub(super) fn grow(
    table: &Table,
    columns: &[(FactId, &RunSet)],
    rows: impl Iterator<Item = usize>,
    seed: u64,
) -> Tree {
    let root = Node::of(table, rows);
    let all = root.count(|_| u64::MAX);
    let candidates: Vec<_> = (columns.iter())
        .map(|&(fact, rows)| Candidate {
            fact,
            rows,
            impurity_at_root: all.impurity_after(root.count(|index| rows.word(index))),
            rank: Family::rank(fact),
            lot: fact.shuffled(seed),
        })
        .collect();
    let mut leaves = Vec::new();
    split(&root, &candidates.iter().collect::<Vec<_>>(), Vec::new(), &mut leaves);
    Tree { leaves }
}

fn split(node: &Node, candidates: &[&Candidate], when: Vec<Literal>, leaves: &mut Vec<Leaf>) {
    let all = node.count(|_| u64::MAX);
    let may_split = all.failing > 0 && all.passing > 0 && when.len() < Tree::MAX_DEPTH;
    let splits: Vec<_> = (candidates.iter().take_while(|_| may_split))
        .map(|&candidate| (candidate, node.count(|index| candidate.rows.word(index))))
        .filter(|&(_, with)| with != all && with != Counts::default())
        .collect();
    let best = splits.iter().min_by_key(|&&(candidate, with)| {
        // Among equally good splits, "it failed because this happened" tells more than "because
        // that did not", and a fact that also separates the other runs is less likely a fluke.
        (
            ordered(all.impurity_after(with)),
            Reverse(with.fails_more_than(all)),
            ordered(candidate.impurity_at_root),
            candidate.rank,
            candidate.lot,
        )
    });
    let Some(&(best, _)) = best else {
        return leaves.push(Leaf { when, failing: all.failing, passing: all.passing });
    };
    let candidates: Vec<_> = splits.into_iter().map(|(candidate, _)| candidate).collect();
    for holds in [true, false] {
        let when = when.iter().copied().chain([Literal::of(best.fact, holds)]).collect();
        split(&node.side(best.rows, holds), &candidates, when, leaves);
    }
}

/// Floats from 0 up sort as their bits do.
fn ordered(impurity: f64) -> u64 {
    impurity.to_bits()
}

impl Node {
    fn of(table: &Table, rows: impl Iterator<Item = usize>) -> Self {
        let indices = 0..table.labels().len().div_ceil(64);
        let mut words: Vec<_> =
            indices.map(|index| Word { index, failing: 0, passing: 0 }).collect();
        for row in rows {
            let word = &mut words[row / 64];
            *match table.labels()[row] {
                Verdict::Fail => &mut word.failing,
                Verdict::Pass => &mut word.passing,
            } |= 1 << (row % 64);
        }
        Self(words)
    }

    fn count(&self, mask: impl Fn(usize) -> u64) -> Counts {
        self.0.iter().fold(Counts::default(), |sum, word| Counts {
            failing: sum.failing + (word.failing & mask(word.index)).count_ones(),
            passing: sum.passing + (word.passing & mask(word.index)).count_ones(),
        })
    }

    fn side(&self, rows: &RunSet, holds: bool) -> Self {
        let words = self.0.iter().map(|&Word { index, failing, passing }| {
            let mask = if holds { rows.word(index) } else { !rows.word(index) };
            Word { index, failing: failing & mask, passing: passing & mask }
        });
        Self(words.filter(|word| word.failing | word.passing != 0).collect())
    }
}

impl Counts {
    /// Gini impurity of both sides, weighted by their sizes, up to a constant factor.
    fn impurity_after(self, with: Self) -> f64 {
        let side = |failing: u32, passing: u32| {
            f64::from(failing) * f64::from(passing) / f64::from((failing + passing).max(1))
        };
        side(with.failing, with.passing)
            + side(self.failing - with.failing, self.passing - with.passing)
    }

    fn fails_more_than(self, other: Self) -> bool {
        u64::from(self.failing) * u64::from(other.passing)
            > u64::from(other.failing) * u64::from(self.passing)
    }
}
