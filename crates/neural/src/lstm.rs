//! An LSTM over a forest of sequences, forwards and backwards.
//!
//! A row of gates has four quarters: input, forget, candidate and output.

use crate::forest::Forest;
use crate::matrix::{Cores, Matrix, add, row, row_mut};
use crate::simd::{flushed, sigmoid, tanh, widely};

/// What a forward pass leaves for the backward one, by node.
pub struct Tape {
    pub forest: Forest,
    pub outputs: Vec<f32>,
    size: usize,
    cores: Cores,
    gates: Vec<f32>,
    cells: Vec<f32>,
    /// The parent's output.
    earlier: Vec<f32>,
}

impl Tape {
    /// `inputs` has a row for each of the forest's inputs: what it adds to the gates.
    pub fn forward(
        forest: Forest,
        inputs: &[f32],
        recurrent: Matrix,
        size: usize,
        cores: Cores,
    ) -> Self {
        let (count, nothing) = (forest.nodes.len(), vec![0.0; size]);
        let [mut gates, mut earlier] = [4, 1].map(|it| Vec::with_capacity(count * it * size));
        let (mut cells, mut outputs) = (vec![0.0; count * size], vec![0.0; count * size]);
        for level in &forest.levels {
            let nodes = &forest.nodes[level.clone()];
            for node in nodes {
                gates.extend_from_slice(row(inputs, 4 * size, node.input));
                earlier
                    .extend_from_slice(node.parent.map_or(&nothing, |it| row(&outputs, size, it)));
            }
            let (start, gates) = (level.start * size, &mut gates[level.start * 4 * size..]);
            if level.start > 0 {
                Matrix::new(&earlier[start..], size).multiply_into(recurrent, gates, cores);
            }
            let (before, cells) = cells.split_at_mut(start);
            for (at, node) in nodes.iter().enumerate() {
                let former = node.parent.map_or(&nothing[..], |it| row(before, size, it));
                let output = row_mut(&mut outputs[start..], size, at);
                step(row_mut(gates, 4 * size, at), former, row_mut(cells, size, at), output);
            }
        }
        Self { forest, outputs, size, cores, gates, cells, earlier }
    }

    /// Takes the gradient at each output, and adds to that of the recurrent weights, whose
    /// `transpose` it needs. Afterwards [`Self::gate_gradients`] holds.
    pub fn backward(&mut self, mut by_output: Vec<f32>, transpose: Matrix, gradient: &mut [f32]) {
        let (size, nothing) = (self.size, vec![0.0; self.size]);
        let (mut by_cell, mut by_earlier) = (vec![0.0; by_output.len()], Vec::new());
        for level in self.forest.levels.iter().rev() {
            for at in level.clone() {
                let parent = self.forest.nodes[at].parent;
                let former = parent.map_or(&nothing[..], |it| row(&self.cells, size, it));
                let (before, own) = by_cell.split_at_mut(at * size);
                let (gates, cells) =
                    (row_mut(&mut self.gates, 4 * size, at), [former, row(&self.cells, size, at)]);
                step_back(gates, cells, row(&by_output, size, at), &mut own[..size]);
                parent.into_iter().for_each(|it| add(row_mut(before, size, it), own));
            }
            if level.start > 0 {
                by_earlier.clear();
                by_earlier.resize(level.len() * size, 0.0);
                let gates = &self.gates[level.start * 4 * size..level.end * 4 * size];
                Matrix::new(gates, 4 * size).multiply_into(transpose, &mut by_earlier, self.cores);
                let parents = self.forest.nodes[level.clone()].iter().filter_map(|it| it.parent);
                for (parent, more) in parents.zip(by_earlier.chunks_exact(size)) {
                    add(row_mut(&mut by_output, size, parent), more);
                }
            }
        }
        let roots = self.forest.levels.first().map_or(0, |level| level.end);
        let gates = Matrix::new(&self.gates[roots * 4 * size..], 4 * size);
        let earlier = Matrix::new(&self.earlier[roots * size..], size);
        earlier.transposed().multiply_into(gates, gradient, self.cores);
    }

    /// By node.
    pub fn gate_gradients(&self) -> impl Iterator<Item = &[f32]> {
        self.gates.chunks_exact(4 * self.size)
    }

    /// Turns the rows that were given as inputs into the gradient at them.
    pub fn input_gradients(&self, inputs: &mut [f32]) {
        inputs.fill(0.0);
        for (node, gates) in self.forest.nodes.iter().zip(self.gate_gradients()) {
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
    widely(
        #[inline(always)]
        || {
            let size = cell.len();
            let [input, forget, candidate, shown] = quarters(gates, size);
            for gate in [&mut *input, forget, shown] {
                gate.iter_mut().for_each(|it| *it = sigmoid(*it));
            }
            candidate.iter_mut().for_each(|it| *it = tanh(*it));
            let (input, forget, candidate) = (&input[..size], &forget[..size], &candidate[..size]);
            let (shown, former, output) = (&shown[..size], &former[..size], &mut output[..size]);
            for at in 0..size {
                cell[at] = flushed(forget[at] * former[at] + input[at] * candidate[at]);
                output[at] = shown[at] * tanh(cell[at]);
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
    widely(
        #[inline(always)]
        || {
            let size = by_cell.len();
            let [input, forget, candidate, shown] = quarters(gates, size);
            let (input, forget) = (&mut input[..size], &mut forget[..size]);
            let (candidate, shown) = (&mut candidate[..size], &mut shown[..size]);
            let (former, cell, by_output) = (&former[..size], &cell[..size], &by_output[..size]);
            for at in 0..size {
                let [i, f, g, o] = [input[at], forget[at], candidate[at], shown[at]];
                let squashed = tanh(cell[at]);
                let own = by_cell[at] + by_output[at] * o * (1.0 - squashed * squashed);
                input[at] = flushed(own * g * i * (1.0 - i));
                forget[at] = flushed(own * former[at] * f * (1.0 - f));
                candidate[at] = flushed(own * i * (1.0 - g * g));
                shown[at] = flushed(by_output[at] * squashed * o * (1.0 - o));
                by_cell[at] = flushed(own * f);
            }
        },
    );
}
