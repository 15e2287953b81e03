//! The whole network, from a run's calls to the probability that it failed, and back.

use safetensors::{Dtype, SafeTensors};

use crate::batch::{CallBatch, ValueEncodings, split_for_memory};
use crate::lstm::{LstmPass, PrefixTree};
use crate::matrix::{Cores, MatrixView, add, add_rows, row, row_mut};
use crate::simd::sigmoid;
use crate::weights::{DenseLayer, NetworkWeights};
use crate::{BadNetwork, CallSequence, NameVocabulary, NetworkDesign, NetworkSettings};

/// So many runs are judged at once.
const BATCH: usize = 16;

/// A classifier of runs, with all that it takes to use it.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub(crate) settings: NetworkSettings,
    pub(crate) vocabulary: NameVocabulary,
    pub(crate) weights: NetworkWeights,
}

/// One batch on its way through.
pub(crate) struct ForwardPass<'p> {
    network: &'p Network,
    batch: CallBatch<'p>,
    values: ValueEncodings,
    /// By call: its encoded values, and what it adds to the trace's gates.
    encodings: Vec<f32>,
    inputs: Vec<f32>,
    trace: LstmPass,
    sources: Vec<Option<usize>>,
    activations: PerceptronPass,
}

impl Network {
    /// With random weights. The settings must have passed their check.
    pub fn new(settings: NetworkSettings, vocabulary: NameVocabulary, seed: u64) -> Self {
        let mut weights = NetworkWeights::zeros(&settings, &vocabulary);
        weights.randomise(settings.design, seed);
        Self { settings, vocabulary, weights }
    }

    pub fn settings(&self) -> &NetworkSettings {
        &self.settings
    }

    pub fn vocabulary(&self) -> &NameVocabulary {
        &self.vocabulary
    }

    pub fn p_fail(&self, runs: &[&CallSequence]) -> Vec<f64> {
        let parts = runs.chunks(BATCH).flat_map(|runs| split_for_memory(runs, |calls| calls));
        let logits = parts.flat_map(|runs| ForwardPass::new(self, runs).logits().to_vec());
        logits.map(|logit| 1.0 / (1.0 + (-f64::from(logit)).exp())).collect()
    }

    /// By call: how much it adds to the log-odds of failure, beside the run's average call. This is
    /// an estimate from the gradient.
    pub fn influences(&self, calls: &CallSequence) -> Vec<f64> {
        let mut pass = ForwardPass::new(self, &[calls]);
        pass.backward_to_calls(vec![1.0], &mut self.zeros());
        let width = 4 * self.settings.trace_size;
        let inputs = || pass.batch.runs[0].iter().map(|&call| row(&pass.inputs, width, call));
        let mut sum = vec![0.0; width];
        inputs().for_each(|input| add_rows(&mut sum, input));
        let influence = |(input, slopes): (&[f32], &[f32])| {
            let offsets = input.iter().zip(&sum).map(|(own, sum)| own - sum / calls.0.len() as f32);
            offsets.zip(slopes).map(|(offset, slope)| f64::from(offset * slope)).sum()
        };
        inputs().zip(pass.trace.gate_gradients()).map(influence).collect()
    }

    pub fn to_safetensors(&self) -> Vec<u8> {
        self.weights.clone().into_safetensors()
    }

    pub fn from_safetensors(
        bytes: &[u8],
        settings: NetworkSettings,
        vocabulary: NameVocabulary,
    ) -> Result<Self, BadNetwork> {
        settings.check()?;
        let bad = |cause| BadNetwork(format!("the weights cannot be read: {cause}"));
        let file = SafeTensors::deserialize(bytes).map_err(bad)?;
        let mut weights = NetworkWeights::zeros(&settings, &vocabulary);
        for (name, tensor) in weights.tensors_mut() {
            let view = file.tensor(&name).map_err(bad)?;
            if view.dtype() != Dtype::F32 || view.shape() != [tensor.rows(), tensor.columns] {
                return Err(BadNetwork(format!("the weights `{name}` do not fit the sizes")));
            }
            tensor.cells =
                view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
            // Below this bound no sum can overflow, so `p_fail` is always a number.
            if !tensor.cells.iter().all(|weight| weight.abs() < 1e4) {
                return Err(BadNetwork(format!("the weights `{name}` are out of range")));
            }
        }
        Ok(Self { settings, vocabulary, weights })
    }

    /// About how many bytes the weights of such a network take.
    pub fn bytes(settings: &NetworkSettings, vocabulary: &NameVocabulary) -> usize {
        let mut weights = NetworkWeights::zeros(settings, vocabulary);
        weights.tensors_mut().iter().map(|(_, tensor)| size_of_val(&tensor.cells[..])).sum()
    }

    pub(crate) fn zeros(&self) -> NetworkWeights {
        NetworkWeights::zeros(&self.settings, &self.vocabulary)
    }
}

impl<'p> ForwardPass<'p> {
    pub fn new(network: &'p Network, runs: &[&'p CallSequence]) -> Self {
        let Network { settings, vocabulary, weights } = network;
        let batch = CallBatch::new(runs, settings, vocabulary);
        let values = ValueEncodings::forward(&batch.values, &weights.value);
        let encodings =
            batch.calls.iter().flat_map(|call| call.values).map(|value| values.of(value));
        let encodings = encodings.collect::<Vec<_>>().concat();

        let size = settings.trace_size;
        let mut inputs = weights.trace.input.apply(&encodings, Cores::All);
        for (call, input) in batch.calls.iter().zip(inputs.chunks_exact_mut(4 * size)) {
            add(input, row(&weights.callers.cells, 4 * size, call.names[0]));
            add(input, row(&weights.callees.cells, 4 * size, call.names[1]));
        }
        let recurrent = weights.trace.recurrent.matrix();
        let trace =
            LstmPass::forward(PrefixTree::of(&batch.runs), &inputs, recurrent, size, Cores::All);

        let sources = readout_sources(&trace, settings);
        let features =
            sources.iter().map(|source| source.map_or(0.0, |cell| trace.outputs[cell])).collect();
        let activations = PerceptronPass::forward(features, &weights.layers, settings.design);
        Self { network, batch, values, encodings, inputs, trace, sources, activations }
    }

    /// By run.
    pub fn logits(&self) -> &[f32] {
        self.activations.all.last().expect("there is always the input")
    }

    /// Adds to `gradient` what follows from that at each run's logit.
    pub fn backward(mut self, by_logit: Vec<f32>, gradient: &mut NetworkWeights) {
        self.backward_to_calls(by_logit, gradient);
        let Network { settings, weights, .. } = self.network;
        let (mut by_input, width, size) =
            (self.inputs, 4 * settings.trace_size, settings.value_size);
        self.trace.input_gradients(&mut by_input);
        drop(self.trace);
        gradient.trace.input.accumulate(&self.encodings, &by_input, Cores::All);
        for (call, more) in self.batch.calls.iter().zip(by_input.chunks_exact(width)) {
            add(row_mut(&mut gradient.callers.cells, width, call.names[0]), more);
            add(row_mut(&mut gradient.callees.cells, width, call.names[1]), more);
        }
        let by_encoding = weights.trace.input.input_gradient(&by_input, Cores::All);
        let mut by_value = vec![0.0; self.batch.values.len() * size];
        let values = self.batch.calls.iter().flat_map(|call| call.values);
        for (value, more) in values.zip(by_encoding.chunks_exact(size)) {
            add(row_mut(&mut by_value, size, value), more);
        }
        self.values.backward(&by_value, &weights.value, &mut gradient.value);
    }

    fn backward_to_calls(&mut self, by_logit: Vec<f32>, gradient: &mut NetworkWeights) {
        let Network { settings, weights, .. } = self.network;
        let by_feature = self.activations.backward(by_logit, &weights.layers, &mut gradient.layers);
        let mut by_output = vec![0.0; self.trace.outputs.len()];
        for (source, slope) in self.sources.iter().zip(by_feature) {
            source.iter().for_each(|&cell| by_output[cell] += slope);
        }
        let transpose = weights.trace.recurrent.matrix().transposed().to_vec();
        let transpose = MatrixView::new(&transpose, settings.trace_size);
        self.trace.backward(by_output, transpose, &mut gradient.trace.recurrent.cells);
    }
}

/// The perceptron reads the trace LSTM's last output, and in the tuned design also each unit's
/// maximum. By run and feature: that cell of the LSTM's outputs, or None for a run without calls.
fn readout_sources(pass: &LstmPass, settings: &NetworkSettings) -> Vec<Option<usize>> {
    let (size, mut sources) = (settings.trace_size, Vec::new());
    for (run, &end) in pass.tree.ends.iter().enumerate() {
        let Some(end) = end else {
            sources.resize(sources.len() + settings.readout_width(), None);
            continue;
        };
        sources.extend((0..size).map(|unit| Some(end * size + unit)));
        if settings.design == NetworkDesign::Tuned {
            let mut highest = vec![(f32::NEG_INFINITY, end); size];
            for node in pass.tree.path(run) {
                for (best, &output) in highest.iter_mut().zip(row(&pass.outputs, size, node)) {
                    *best = if output > best.0 { (output, node) } else { *best };
                }
            }
            sources.extend(highest.iter().zip(0..).map(|(best, unit)| Some(best.1 * size + unit)));
        }
    }
    sources
}

/// The forward pass of the perceptron, which turns a trace's encoding into the log-odds of failure.
struct PerceptronPass {
    /// The input of each layer, and then the last one's output.
    all: Vec<Vec<f32>>,
    design: NetworkDesign,
}

impl PerceptronPass {
    fn forward(features: Vec<f32>, layers: &[DenseLayer], design: NetworkDesign) -> Self {
        let mut all = vec![features];
        for (at, layer) in layers.iter().enumerate() {
            let mut outputs = layer.apply(&all[at], Cores::One);
            if at + 1 < layers.len() {
                outputs.iter_mut().for_each(|output| *output = activation(*output, design));
            }
            all.push(outputs);
        }
        Self { all, design }
    }

    /// From the gradient at the logits to that at the features.
    fn backward(
        &self,
        mut by_output: Vec<f32>,
        layers: &[DenseLayer],
        gradient: &mut [DenseLayer],
    ) -> Vec<f32> {
        for (at, layer) in layers.iter().enumerate().rev() {
            gradient[at].accumulate(&self.all[at], &by_output, Cores::One);
            by_output = layer.input_gradient(&by_output, Cores::One);
            for (slope, level) in by_output.iter_mut().zip(&self.all[at]).filter(|_| at > 0) {
                *slope *= derivative(*level, self.design);
            }
        }
        by_output
    }
}

fn activation(sum: f32, design: NetworkDesign) -> f32 {
    match design {
        NetworkDesign::Paper => sigmoid(sum),
        NetworkDesign::Tuned => sum.max(0.0),
    }
}

/// The slope of [`activation`] where it gives `level`.
fn derivative(level: f32, design: NetworkDesign) -> f32 {
    match design {
        NetworkDesign::Paper => level * (1.0 - level),
        NetworkDesign::Tuned => f32::from(level > 0.0),
    }
}
