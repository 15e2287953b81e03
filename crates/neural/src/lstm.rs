//! An LSTM over a prefix tree of sequences, with backpropagation through time.
//!
//! A row of gates has four quarters: input, forget, candidate and output.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::matrix::{Cores, MatrixView, add, row, row_mut};
use crate::simd::{flush_to_zero, sigmoid, tanh, with_simd};

/// Sequences with their common prefixes merged, so that an LSTM reads each of those once.
pub struct PrefixTree {
    /// The nodes of each depth.
    pub levels: Vec<Range<usize>>,
    pub nodes: Vec<PrefixNode>,
    /// By sequence; None for an empty one.
    pub ends: Vec<Option<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PrefixNode {
    pub parent: Option<usize>,
    pub input: usize,
}

impl PrefixTree {
    pub fn of(sequences: &[Vec<usize>]) -> Self {
        let (mut nodes, mut levels) = (IndexSet::<_, FxBuildHasher>::default(), Vec::new());
        let mut ends = vec![None; sequences.len()];
        for depth in 0..sequences.iter().map(Vec::len).max().unwrap_or(0) {
            let start = nodes.len();
            for (sequence, end) in sequences.iter().zip(&mut ends) {
                let Some(&input) = sequence.get(depth) else { continue };
                *end = Some(nodes.insert_full(PrefixNode { parent: *end, input }).0);
            }
            levels.push(start..nodes.len());
        }
        Self { levels, nodes: nodes.into_iter().collect(), ends }
    }

    /// A sequence's nodes, from its last to its first.
    pub fn path(&self, sequence: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.ends[sequence], |&node| self.nodes[node].parent)
    }
}

/// What a forward pass leaves for the backward one, by node.
pub struct LstmPass {
    pub tree: PrefixTree,
    pub outputs: Vec<f32>,
    size: usize,
    cores: Cores,
    gates: Vec<f32>,
    cells: Vec<f32>,
    /// The parent's output.
    earlier: Vec<f32>,
}

impl LstmPass {
    /// `inputs` has a row for each of the tree's inputs: what it adds to the gates.
    pub fn forward(
        tree: PrefixTree,
        inputs: &[f32],
        recurrent: MatrixView,
        size: usize,
        cores: Cores,
    ) -> Self {
        let (count, nothing) = (tree.nodes.len(), vec![0.0; size]);
        let [mut gates, mut earlier] = [4, 1].map(|width| Vec::with_capacity(count * width * size));
        let (mut cells, mut outputs) = (vec![0.0; count * size], vec![0.0; count * size]);
        for level in &tree.levels {
            let nodes = &tree.nodes[level.clone()];
            for node in nodes {
                gates.extend_from_slice(row(inputs, 4 * size, node.input));
                let former = node.parent.map_or(&nothing[..], |parent| row(&outputs, size, parent));
                earlier.extend_from_slice(former);
            }
            let (start, gates) = (level.start * size, &mut gates[level.start * 4 * size..]);
            if level.start > 0 {
                MatrixView::new(&earlier[start..], size).multiply_into(recurrent, gates, cores);
            }
            let (before, cells) = cells.split_at_mut(start);
            for (at, node) in nodes.iter().enumerate() {
                let former = node.parent.map_or(&nothing[..], |parent| row(before, size, parent));
                let output = row_mut(&mut outputs[start..], size, at);
                step(row_mut(gates, 4 * size, at), former, row_mut(cells, size, at), output);
            }
        }
        Self { tree, outputs, size, cores, gates, cells, earlier }
    }

    /// Takes the gradient at each output, and adds to that of the recurrent weights, whose
    /// `transpose` it needs. Afterwards [`Self::gate_gradients`] holds.
    pub fn backward(
        &mut self,
        mut by_output: Vec<f32>,
        transpose: MatrixView,
        gradient: &mut [f32],
    ) {
        let (size, nothing) = (self.size, vec![0.0; self.size]);
        let (mut by_cell, mut by_earlier) = (vec![0.0; by_output.len()], Vec::new());
        for level in self.tree.levels.iter().rev() {
            for at in level.clone() {
                let parent = self.tree.nodes[at].parent;
                let former = parent.map_or(&nothing[..], |parent| row(&self.cells, size, parent));
                let (before, own) = by_cell.split_at_mut(at * size);
                let (gates, cells) =
                    (row_mut(&mut self.gates, 4 * size, at), [former, row(&self.cells, size, at)]);
                step_back(gates, cells, row(&by_output, size, at), &mut own[..size]);
                parent.into_iter().for_each(|parent| add(row_mut(before, size, parent), own));
            }
            if level.start > 0 {
                by_earlier.clear();
                by_earlier.resize(level.len() * size, 0.0);
                let gates = &self.gates[level.start * 4 * size..level.end * 4 * size];
                let gates = MatrixView::new(gates, 4 * size);
                gates.multiply_into(transpose, &mut by_earlier, self.cores);
                let parents = self.tree.nodes[level.clone()].iter().filter_map(|node| node.parent);
                for (parent, more) in parents.zip(by_earlier.chunks_exact(size)) {
                    add(row_mut(&mut by_output, size, parent), more);
                }
            }
        }
        let roots = self.tree.levels.first().map_or(0, |level| level.end);
        let gates = MatrixView::new(&self.gates[roots * 4 * size..], 4 * size);
        let earlier = MatrixView::new(&self.earlier[roots * size..], size);
        earlier.transposed().multiply_into(gates, gradient, self.cores);
    }

    /// By node.
    pub fn gate_gradients(&self) -> impl Iterator<Item = &[f32]> {
        self.gates.chunks_exact(4 * self.size)
    }

    /// Turns the rows that were given as inputs into the gradient at them.
    pub fn input_gradients(&self, inputs: &mut [f32]) {
        inputs.fill(0.0);
        for (node, gates) in self.tree.nodes.iter().zip(self.gate_gradients()) {
            add(row_mut(inputs, gates.len(), node.input), gates);
        }
    }
}

#[inline(always)]
fn quarters(gates: &mut [f32], size: usize) -> [&mut [f32]; 4] {
    let mut parts = gates.chunks_exact_mut(size);
    std::array::from_fn(|_| parts.next().expect("a row has four"))
}

/// Leaves each gate's activation in its place.
fn step(gates: &mut [f32], former: &[f32], cell: &mut [f32], output: &mut [f32]) {
    with_simd(
        #[inline(always)]
        || {
            let size = cell.len();
            let [input, forget, candidate, output_gate] = quarters(gates, size);
            for gate in [&mut *input, forget, output_gate] {
                gate.iter_mut().for_each(|sum| *sum = sigmoid(*sum));
            }
            candidate.iter_mut().for_each(|sum| *sum = tanh(*sum));
            let (input, forget, candidate) = (&input[..size], &forget[..size], &candidate[..size]);
            let (output_gate, former, output) =
                (&output_gate[..size], &former[..size], &mut output[..size]);
            for at in 0..size {
                cell[at] = flush_to_zero(forget[at] * former[at] + input[at] * candidate[at]);
                output[at] = output_gate[at] * tanh(cell[at]);
            }
        },
    );
}

/// Leaves each gate's gradient in its place, and in `by_cell` that of the former cell.
fn step_back(
    gates: &mut [f32],
    [former, cell]: [&[f32]; 2],
    by_output: &[f32],
    by_cell: &mut [f32],
) {
    with_simd(
        #[inline(always)]
        || {
            let size = by_cell.len();
            let [input, forget, candidate, output_gate] = quarters(gates, size);
            let (input, forget) = (&mut input[..size], &mut forget[..size]);
            let (candidate, output_gate) = (&mut candidate[..size], &mut output_gate[..size]);
            let (former, cell, by_output) = (&former[..size], &cell[..size], &by_output[..size]);
            for at in 0..size {
                let [i, f, g, o] = [input[at], forget[at], candidate[at], output_gate[at]];
                let squashed = tanh(cell[at]);
                let own = by_cell[at] + by_output[at] * o * (1.0 - squashed * squashed);
                input[at] = flush_to_zero(own * g * i * (1.0 - i));
                forget[at] = flush_to_zero(own * former[at] * f * (1.0 - f));
                candidate[at] = flush_to_zero(own * i * (1.0 - g * g));
                output_gate[at] = flush_to_zero(by_output[at] * squashed * o * (1.0 - o));
                by_cell[at] = flush_to_zero(own * f);
            }
        },
    );
}
