//! The whole network, from a run's calls to the chance that it failed, and back.

use crate::batch::{self, Batch};
use crate::classifier::Activations;
use crate::forest::Forest;
use crate::lstm::Tape;
use crate::matrix::{Cores, Matrix, add, add_rows, row, row_mut};
use crate::values::Encoded;
use crate::weights::Weights;
use crate::{Calls, Settings, Vocabulary, readout};

/// So many runs are judged at once.
const BATCH: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub(crate) settings: Settings,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) weights: Weights,
}

/// One batch on its way through.
pub(crate) struct Pass<'p> {
    network: &'p Network,
    batch: Batch<'p>,
    values: Encoded,
    /// By line: its encoded values, and what it adds to the trace's gates.
    encodings: Vec<f32>,
    inputs: Vec<f32>,
    trace: Tape,
    sources: Vec<Option<usize>>,
    activations: Activations,
}

impl Network {
    /// With random weights. The settings must have passed their check.
    pub fn new(settings: Settings, vocabulary: Vocabulary, seed: u64) -> Self {
        let mut weights = Weights::zeros(&settings, &vocabulary);
        weights.randomise(settings.design, seed);
        Self { settings, vocabulary, weights }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn p_fail(&self, runs: &[&Calls]) -> Vec<f64> {
        let parts = runs.chunks(BATCH).flat_map(|runs| batch::parts(runs, |it| it));
        let logits = parts.flat_map(|runs| Pass::new(self, runs).logits().to_vec());
        logits.map(|logit| 1.0 / (1.0 + (-f64::from(logit)).exp())).collect()
    }

    /// By line: how much it adds to the log-odds of failure, beside the run's average line. This is
    /// an estimate from the gradient.
    pub fn influences(&self, calls: &Calls) -> Vec<f64> {
        let mut pass = Pass::new(self, &[calls]);
        pass.back_to_the_lines(vec![1.0], &mut self.zeros());
        let width = 4 * self.settings.trace_size;
        let inputs = || pass.batch.runs[0].iter().map(|&line| row(&pass.inputs, width, line));
        let mut sum = vec![0.0; width];
        inputs().for_each(|input| add_rows(&mut sum, input));
        let influence = |(input, slopes): (&[f32], &[f32])| {
            let offsets = input.iter().zip(&sum).map(|(own, sum)| own - sum / calls.0.len() as f32);
            offsets.zip(slopes).map(|(offset, slope)| f64::from(offset * slope)).sum()
        };
        inputs().zip(pass.trace.gate_gradients()).map(influence).collect()
    }

    pub(crate) fn zeros(&self) -> Weights {
        Weights::zeros(&self.settings, &self.vocabulary)
    }
}

impl<'p> Pass<'p> {
    pub fn new(network: &'p Network, runs: &[&'p Calls]) -> Self {
        let Network { settings, vocabulary, weights } = network;
        let batch = Batch::new(runs, settings, vocabulary);
        let values = Encoded::forward(&batch.values, &weights.value);
        let encodings = batch.lines.iter().flat_map(|line| line.values).map(|it| values.of(it));
        let encodings = encodings.collect::<Vec<_>>().concat();

        let size = settings.trace_size;
        let mut inputs = weights.trace.input.apply(&encodings, Cores::All);
        for (line, input) in batch.lines.iter().zip(inputs.chunks_exact_mut(4 * size)) {
            add(input, row(&weights.callers.cells, 4 * size, line.names[0]));
            add(input, row(&weights.callees.cells, 4 * size, line.names[1]));
        }
        let recurrent = weights.trace.recurrent.matrix();
        let trace = Tape::forward(Forest::of(&batch.runs), &inputs, recurrent, size, Cores::All);

        let sources = readout::sources(&trace, settings);
        let features =
            sources.iter().map(|it| it.map_or(0.0, |cell| trace.outputs[cell])).collect();
        let activations = Activations::forward(features, &weights.layers, settings.design);
        Self { network, batch, values, encodings, inputs, trace, sources, activations }
    }

    pub fn logits(&self) -> &[f32] {
        self.activations.logits()
    }

    /// Adds to `gradient` what follows from that at each run's logit.
    pub fn backward(mut self, by_logit: Vec<f32>, gradient: &mut Weights) {
        self.back_to_the_lines(by_logit, gradient);
        let Network { settings, weights, .. } = self.network;
        let (mut by_input, width, size) =
            (self.inputs, 4 * settings.trace_size, settings.value_size);
        self.trace.input_gradients(&mut by_input);
        drop(self.trace);
        gradient.trace.input.accumulate(&self.encodings, &by_input, Cores::All);
        for (line, more) in self.batch.lines.iter().zip(by_input.chunks_exact(width)) {
            add(row_mut(&mut gradient.callers.cells, width, line.names[0]), more);
            add(row_mut(&mut gradient.callees.cells, width, line.names[1]), more);
        }
        let by_encoding = weights.trace.input.pull_back(&by_input, Cores::All);
        let mut by_value = vec![0.0; self.batch.values.len() * size];
        let values = self.batch.lines.iter().flat_map(|line| line.values);
        for (value, more) in values.zip(by_encoding.chunks_exact(size)) {
            add(row_mut(&mut by_value, size, value), more);
        }
        self.values.backward(&by_value, &weights.value, &mut gradient.value);
    }

    fn back_to_the_lines(&mut self, by_logit: Vec<f32>, gradient: &mut Weights) {
        let Network { settings, weights, .. } = self.network;
        let by_feature = self.activations.backward(by_logit, &weights.layers, &mut gradient.layers);
        let mut by_output = vec![0.0; self.trace.outputs.len()];
        for (source, slope) in self.sources.iter().zip(by_feature) {
            source.iter().for_each(|&cell| by_output[cell] += slope);
        }
        let transpose = weights.trace.recurrent.matrix().transposed().to_vec();
        let transpose = Matrix::new(&transpose, settings.trace_size);
        self.trace.backward(by_output, transpose, &mut gradient.trace.recurrent.cells);
    }
}
