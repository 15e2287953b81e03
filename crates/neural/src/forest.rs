//! Sequences with their common beginnings merged, so that an LSTM reads each of those once.

use std::ops::Range;

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Forest {
    /// The nodes of each depth.
    pub levels: Vec<Range<usize>>,
    pub nodes: Vec<Node>,
    /// By sequence; None for an empty one.
    pub ends: Vec<Option<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub parent: Option<usize>,
    pub input: usize,
}

impl Forest {
    pub fn of(sequences: &[Vec<usize>]) -> Self {
        let mut forest = Self { ends: vec![None; sequences.len()], ..Self::default() };
        let mut known = FxHashMap::default();
        for depth in 0..sequences.iter().map(Vec::len).max().unwrap_or(0) {
            let start = forest.nodes.len();
            for (sequence, end) in sequences.iter().zip(&mut forest.ends) {
                let Some(&input) = sequence.get(depth) else { continue };
                *end =
                    Some(*known.entry(Node { parent: *end, input }).or_insert_with_key(|&node| {
                        forest.nodes.push(node);
                        forest.nodes.len() - 1
                    }));
            }
            forest.levels.push(start..forest.nodes.len());
            known.clear();
        }
        forest
    }

    /// A sequence's nodes, from its last to its first.
    pub fn path(&self, sequence: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.ends[sequence], |&node| self.nodes[node].parent)
    }
}
