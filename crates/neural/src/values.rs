//! Encodes values with an LSTM, in chunks that each stay on one core and in its cache.

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::Word;
use crate::forest::Forest;
use crate::lstm::Tape;
use crate::matrix::{Cores, Matrix, add, row, row_mut};
use crate::weights::Lstm;
use crate::word::BITS;

/// It does not depend on the number of cores, so neither does the order of any sum.
const CHUNK: usize = 128;

pub struct Encoded {
    chunks: Vec<Chunk>,
    /// For an empty value.
    nothing: Vec<f32>,
}

struct Chunk {
    /// Of its distinct words.
    levels: Vec<f32>,
    tape: Tape,
}

impl Encoded {
    pub fn forward(values: &[&[Word]], lstm: &Lstm) -> Self {
        let chunk = |values: &[&[Word]]| {
            let mut words = IndexSet::<_, FxBuildHasher>::default();
            let sequences: Vec<Vec<_>> = (values.iter())
                .map(|value| value.iter().map(|word| words.insert_full(word).0).collect())
                .collect();
            let levels: Vec<_> = words.iter().flat_map(|word| word.levels()).collect();
            let (forest, inputs) = (Forest::of(&sequences), lstm.input.apply(&levels, Cores::One));
            let tape =
                Tape::forward(forest, &inputs, lstm.recurrent.matrix(), lstm.size(), Cores::One);
            Chunk { levels, tape }
        };
        Self {
            chunks: values.par_chunks(CHUNK).map(chunk).collect(),
            nothing: vec![0.0; lstm.size()],
        }
    }

    pub fn of(&self, value: usize) -> &[f32] {
        let tape = &self.chunks[value / CHUNK].tape;
        let end = tape.forest.ends[value % CHUNK];
        end.map_or(&self.nothing, |node| row(&tape.outputs, self.nothing.len(), node))
    }

    /// `by_value` is the gradient at each encoding.
    pub fn backward(self, by_value: &[f32], lstm: &Lstm, gradient: &mut Lstm) {
        let (size, transpose) = (lstm.size(), lstm.recurrent.matrix().transposed().to_vec());
        let chunk = |(Chunk { levels, mut tape }, by_value): (Chunk, &[f32])| {
            let (mut own, mut by_output) = (Lstm::zeros(BITS, size), vec![0.0; tape.outputs.len()]);
            for (end, more) in tape.forest.ends.iter().zip(by_value.chunks_exact(size)) {
                end.iter().for_each(|&node| add(row_mut(&mut by_output, size, node), more));
            }
            tape.backward(by_output, Matrix::new(&transpose, size), &mut own.recurrent.cells);
            let mut by_word = vec![0.0; levels.len() / BITS * 4 * size];
            tape.input_gradients(&mut by_word);
            own.input.accumulate(&levels, &by_word, Cores::One);
            own
        };
        let chunks = self.chunks.into_par_iter().zip(by_value.par_chunks(CHUNK * size));
        chunks.map(chunk).collect::<Vec<_>>().iter().for_each(|own| gradient.add(own));
    }
}
