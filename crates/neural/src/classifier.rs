//! The perceptron that turns a trace's encoding into the log-odds of failure.

use crate::Design;
use crate::matrix::Cores;
use crate::simd::sigmoid;
use crate::weights::Layer;

pub struct Activations {
    /// The input of each layer, and then the last one's output.
    all: Vec<Vec<f32>>,
    design: Design,
}

impl Activations {
    pub fn forward(features: Vec<f32>, layers: &[Layer], design: Design) -> Self {
        let mut all = vec![features];
        for (at, layer) in layers.iter().enumerate() {
            let mut outputs = layer.apply(&all[at], Cores::One);
            if at + 1 < layers.len() {
                outputs.iter_mut().for_each(|it| *it = bend(*it, design));
            }
            all.push(outputs);
        }
        Self { all, design }
    }

    /// By run.
    pub fn logits(&self) -> &[f32] {
        self.all.last().expect("there is always the input")
    }

    /// From the gradient at the logits to that at the features.
    pub fn backward(
        &self,
        mut by_output: Vec<f32>,
        layers: &[Layer],
        gradient: &mut [Layer],
    ) -> Vec<f32> {
        for (at, layer) in layers.iter().enumerate().rev() {
            gradient[at].accumulate(&self.all[at], &by_output, Cores::One);
            by_output = layer.pull_back(&by_output, Cores::One);
            for (slope, level) in by_output.iter_mut().zip(&self.all[at]).filter(|_| at > 0) {
                *slope *= steepness(*level, self.design);
            }
        }
        by_output
    }
}

fn bend(sum: f32, design: Design) -> f32 {
    match design {
        Design::Paper => sigmoid(sum),
        Design::Tuned => sum.max(0.0),
    }
}

/// The slope of [`bend`] where it gives `level`.
fn steepness(level: f32, design: Design) -> f32 {
    match design {
        Design::Paper => level * (1.0 - level),
        Design::Tuned => f32::from(level > 0.0),
    }
}
