//! Some runs as a network takes them, with each distinct value and call encoded only once.

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::bit_vector::BITS;
use crate::lstm::{LstmPass, PrefixTree};
use crate::matrix::{Cores, MatrixView, add, row, row_mut};
use crate::weights::LstmWeights;
use crate::{BitVector, CallPart, CallSequence, EncodedCall, NameVocabulary, NetworkSettings};

/// A batch with more steps is taken in parts. A step needs about 6 KB at the default sizes.
const MOST_STEPS: usize = 60_000;
/// It does not depend on the number of cores, so neither does the order of any sum.
const CHUNK: usize = 128;

pub struct CallBatch<'c> {
    /// Sorted, so that those which begin alike lie together.
    pub values: Vec<&'c [BitVector]>,
    pub calls: Vec<BatchCall>,
    /// Each as positions in `calls`.
    pub runs: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BatchCall {
    /// The caller's and the callee's, in the vocabulary.
    pub names: [usize; 2],
    /// The arguments and the result, in the batch's values.
    pub values: [usize; 2],
}

impl<'c> CallBatch<'c> {
    pub fn new(
        runs: &[&'c CallSequence],
        settings: &NetworkSettings,
        vocabulary: &NameVocabulary,
    ) -> Self {
        let seen = |part, words: &'c [BitVector]| if settings.sees(part) { words } else { &[] };
        let values_of = |call: &'c EncodedCall| {
            [seen(CallPart::Arguments, &call.arguments), seen(CallPart::Results, &call.result)]
        };
        let all = runs.iter().flat_map(|run| &run.0).flat_map(values_of);
        let mut values: IndexSet<_, FxBuildHasher> = all.collect();
        values.sort_unstable();
        let name = |name: &str| match settings.sees(CallPart::Names) {
            true => vocabulary.position(name),
            false => NameVocabulary::UNKNOWN,
        };
        let mut calls = IndexSet::<_, FxBuildHasher>::default();
        let mut position = |call: &'c EncodedCall| {
            let values =
                values_of(call).map(|value| values.get_index_of(value).expect("all are there"));
            let names = [name(&call.caller), name(&call.callee)];
            calls.insert_full(BatchCall { names, values }).0
        };
        let runs = runs.iter().map(|run| run.0.iter().map(&mut position).collect()).collect();
        Self { values: values.into_iter().collect(), calls: calls.into_iter().collect(), runs }
    }
}

/// Divides runs so that each part fits in memory.
pub fn split_for_memory<T>(
    runs: &[T],
    calls: impl Fn(&T) -> &CallSequence,
) -> impl Iterator<Item = &[T]> {
    let steps: usize = runs.iter().map(|run| calls(run).steps()).sum();
    runs.chunks(runs.len().div_ceil(steps.div_ceil(MOST_STEPS).max(1)).max(1))
}

/// A batch's values as the value LSTM encodes them, in chunks that each stay on one core.
pub struct ValueEncodings {
    chunks: Vec<EncodedChunk>,
    /// For an empty value.
    nothing: Vec<f32>,
}

struct EncodedChunk {
    /// Of its distinct words.
    levels: Vec<f32>,
    pass: LstmPass,
}

impl ValueEncodings {
    pub fn forward(values: &[&[BitVector]], lstm: &LstmWeights) -> Self {
        let chunk = |values: &[&[BitVector]]| {
            let mut words = IndexSet::<_, FxBuildHasher>::default();
            let sequences: Vec<Vec<_>> = (values.iter())
                .map(|value| value.iter().map(|word| words.insert_full(word).0).collect())
                .collect();
            let levels: Vec<_> = words.iter().flat_map(|word| word.levels()).collect();
            let (tree, inputs) =
                (PrefixTree::of(&sequences), lstm.input.apply(&levels, Cores::One));
            let pass =
                LstmPass::forward(tree, &inputs, lstm.recurrent.matrix(), lstm.size(), Cores::One);
            EncodedChunk { levels, pass }
        };
        let chunks = values.par_chunks(CHUNK).map(chunk).collect();
        Self { chunks, nothing: vec![0.0; lstm.size()] }
    }

    pub fn of(&self, value: usize) -> &[f32] {
        let pass = &self.chunks[value / CHUNK].pass;
        let end = pass.tree.ends[value % CHUNK];
        end.map_or(&self.nothing, |node| row(&pass.outputs, self.nothing.len(), node))
    }

    /// `by_value` is the gradient at each encoding.
    pub fn backward(self, by_value: &[f32], lstm: &LstmWeights, gradient: &mut LstmWeights) {
        let (size, transpose) = (lstm.size(), lstm.recurrent.matrix().transposed().to_vec());
        let chunk = |(EncodedChunk { levels, mut pass }, by_value): (EncodedChunk, &[f32])| {
            let (mut own, mut by_output) =
                (LstmWeights::zeros(BITS, size), vec![0.0; pass.outputs.len()]);
            for (end, more) in pass.tree.ends.iter().zip(by_value.chunks_exact(size)) {
                end.iter().for_each(|&node| add(row_mut(&mut by_output, size, node), more));
            }
            pass.backward(by_output, MatrixView::new(&transpose, size), &mut own.recurrent.cells);
            let mut by_word = vec![0.0; levels.len() / BITS * 4 * size];
            pass.input_gradients(&mut by_word);
            own.input.accumulate(&levels, &by_word, Cores::One);
            own
        };
        let chunks = self.chunks.into_par_iter().zip(by_value.par_chunks(CHUNK * size));
        chunks.map(chunk).collect::<Vec<_>>().iter().for_each(|own| gradient.add(own));
    }
}
