//! A network's tensors. Its gradient and Adam's moments have the same form.

use runsayer_trace::Digest;
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::bit_vector::BITS;
use crate::matrix::{Cores, MatrixView, add, add_rows};
use crate::{NameVocabulary, NetworkDesign, NetworkSettings};

#[derive(Clone, Debug, PartialEq)]
pub struct NetworkWeights {
    pub value: LstmWeights,
    /// Its input is the encoded arguments, and then the encoded result.
    pub trace: LstmWeights,
    /// What a one-hot name adds to the trace's gates.
    pub callers: Tensor,
    pub callees: Tensor,
    pub layers: Vec<DenseLayer>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LstmWeights {
    pub input: DenseLayer,
    pub recurrent: Tensor,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DenseLayer {
    pub weight: Tensor,
    pub bias: Tensor,
}

/// It has a row for each input.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    pub cells: Vec<f32>,
    pub columns: usize,
}

impl NetworkWeights {
    pub fn zeros(settings: &NetworkSettings, vocabulary: &NameVocabulary) -> Self {
        let names = Tensor::zeros(vocabulary.width(), 4 * settings.trace_size);
        let widths = [&[settings.readout_width()], &settings.layers[..], &[1]].concat();
        Self {
            value: LstmWeights::zeros(BITS, settings.value_size),
            trace: LstmWeights::zeros(2 * settings.value_size, settings.trace_size),
            callers: names.clone(),
            callees: names,
            layers: widths.windows(2).map(|pair| DenseLayer::zeros(pair[0], pair[1])).collect(),
        }
    }

    /// Uniform noise. Few of a value's bits are set, so those weigh more.
    pub fn randomise(&mut self, design: NetworkDesign, seed: u64) {
        // The paper's sigmoids need a strong start. From a weak one, a network finds what failing
        // runs share before it learns each by heart.
        let (names, trace, layers) = match design {
            NetworkDesign::Paper => (0.5, 3.0, 2.45),
            NetworkDesign::Tuned => (0.1, 1.0, 0.7),
        };
        for (name, tensor) in self.tensors_mut() {
            let spread = (tensor.rows() as f32).sqrt().recip();
            let reach = match name.as_str() {
                "value.weight" => 0.5,
                "callers" | "callees" => names,
                "trace.weight" => trace * spread,
                name if name.ends_with("bias") => continue,
                name if name.ends_with("recurrent") => spread,
                _ => layers * spread,
            };
            let stream = Digest::of_parts([name.as_bytes(), &seed.to_le_bytes()]).0;
            for (cell, at) in tensor.cells.iter_mut().zip(0..) {
                let draw = Digest::of(&stream.wrapping_add(at).to_le_bytes()).0;
                *cell = reach * (draw as i32 as f32 / i32::MAX as f32);
            }
        }
        // A forget gate that starts open lets the gradient reach a sequence's first steps. With
        // each unit's highest output read as well, it pays to start from single calls instead.
        let trace_gate = if design == NetworkDesign::Paper { 1.0 } else { -2.0 };
        for (lstm, open) in [(&mut self.value, 2.0), (&mut self.trace, trace_gate)] {
            let size = lstm.size();
            lstm.input.bias.cells[size..2 * size].fill(open);
        }
    }

    pub fn into_safetensors(mut self) -> Vec<u8> {
        let tensors = self.tensors_mut();
        let bytes =
            |tensor: &Tensor| tensor.cells.iter().flat_map(|cell| cell.to_le_bytes()).collect();
        let bytes: Vec<Vec<u8>> = tensors.iter().map(|(_, tensor)| bytes(tensor)).collect();
        let views = tensors.iter().zip(&bytes).map(|((name, tensor), bytes)| {
            let view = TensorView::new(Dtype::F32, vec![tensor.rows(), tensor.columns], bytes);
            (name, view.expect("the shape is the tensor's own"))
        });
        safetensors::serialize(views, None).expect("the header is small")
    }

    /// Each with its name in a file.
    pub fn tensors_mut(&mut self) -> Vec<(String, &mut Tensor)> {
        let mut all =
            vec![("callers".into(), &mut self.callers), ("callees".into(), &mut self.callees)];
        let mut layers = Vec::new();
        for (name, lstm) in [("value", &mut self.value), ("trace", &mut self.trace)] {
            all.push((format!("{name}.recurrent"), &mut lstm.recurrent));
            layers.push((name.to_owned(), &mut lstm.input));
        }
        let names = (0..).map(|at| format!("layer{at}"));
        layers.extend(names.zip(&mut self.layers));
        for (name, DenseLayer { weight, bias }) in layers {
            all.extend([(format!("{name}.weight"), weight), (format!("{name}.bias"), bias)]);
        }
        all
    }
}

impl LstmWeights {
    pub fn zeros(inputs: usize, size: usize) -> Self {
        let gates = 4 * size;
        Self { input: DenseLayer::zeros(inputs, gates), recurrent: Tensor::zeros(size, gates) }
    }

    pub fn size(&self) -> usize {
        self.recurrent.rows()
    }

    pub fn add(&mut self, other: &Self) {
        add(&mut self.input.weight.cells, &other.input.weight.cells);
        add(&mut self.input.bias.cells, &other.input.bias.cells);
        add(&mut self.recurrent.cells, &other.recurrent.cells);
    }
}

impl DenseLayer {
    fn zeros(inputs: usize, outputs: usize) -> Self {
        Self { weight: Tensor::zeros(inputs, outputs), bias: Tensor::zeros(1, outputs) }
    }

    /// A row of outputs for each row of inputs.
    pub fn apply(&self, inputs: &[f32], cores: Cores) -> Vec<f32> {
        let mut outputs = self.bias.cells.repeat(inputs.len() / self.weight.rows());
        let inputs = MatrixView::new(inputs, self.weight.rows());
        inputs.multiply_into(self.weight.matrix(), &mut outputs, cores);
        outputs
    }

    /// For a gradient: adds what follows from those inputs, and the gradient at their outputs.
    pub fn accumulate(&mut self, inputs: &[f32], by_output: &[f32], cores: Cores) {
        let inputs = MatrixView::new(inputs, self.weight.rows());
        let outputs = MatrixView::new(by_output, self.weight.columns);
        inputs.transposed().multiply_into(outputs, &mut self.weight.cells, cores);
        add_rows(&mut self.bias.cells, by_output);
    }

    /// The gradient at the inputs.
    pub fn input_gradient(&self, by_output: &[f32], cores: Cores) -> Vec<f32> {
        let mut by_input = vec![0.0; by_output.len() / self.weight.columns * self.weight.rows()];
        let outputs = MatrixView::new(by_output, self.weight.columns);
        outputs.multiply_into(self.weight.matrix().transposed(), &mut by_input, cores);
        by_input
    }
}

impl Tensor {
    fn zeros(rows: usize, columns: usize) -> Self {
        Self { cells: vec![0.0; rows * columns], columns }
    }

    pub fn rows(&self) -> usize {
        self.cells.len() / self.columns
    }

    pub fn matrix(&self) -> MatrixView<'_> {
        MatrixView::new(&self.cells, self.columns)
    }
}
