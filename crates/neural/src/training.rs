//! Fits a network to labelled runs: Adam on class-balanced batches, with early stopping.

use rayon::prelude::*;
use runsayer_trace::{Digest, Verdict};

use crate::batch::split_for_memory;
use crate::network::ForwardPass;
use crate::simd::{flush_to_zero, with_simd};
use crate::weights::NetworkWeights;
use crate::{CallSequence, NameVocabulary, Network, NetworkSettings, TrainingSchedule};

/// Training ends with an epoch whose mean loss is lower.
const FITTED: f64 = 0.005;
/// It also ends when no epoch has lowered the loss by 5%, for so many epochs and steps.
const PATIENCE_EPOCHS: usize = 5;
const PATIENCE_STEPS: usize = 100;
const DECAYS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;
/// So many weights are one core's piece of work.
const PIECE: usize = 1 << 15;

pub type TrainingExample<'c> = (&'c CallSequence, Verdict);

/// How training went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrainingResult {
    pub epochs: usize,
    /// The mean over the epoch that the network is from. Guessing gives 0.69.
    pub loss: f64,
}

/// A network with its gradient and its optimiser.
pub struct NetworkTrainer {
    pub network: Network,
    pub(crate) gradient: NetworkWeights,
    adam: Adam,
}

/// The runs of one class, drawn in a new order each time that they run out.
struct ClassSampler<'c> {
    runs: Vec<TrainingExample<'c>>,
    drawn: usize,
    seed: u64,
}

impl Network {
    /// `go_on` is asked after each step. None if it said no.
    pub fn train(
        examples: &[TrainingExample],
        (settings, schedule): (&NetworkSettings, &TrainingSchedule),
        seed: u64,
        mut go_on: impl FnMut() -> bool,
    ) -> Option<(Self, TrainingResult)> {
        let vocabulary =
            NameVocabulary::of(examples.iter().map(|&(calls, _)| calls), schedule.rare);
        let mut trainer =
            NetworkTrainer::new(Self::new(settings.clone(), vocabulary, seed), schedule.rate);
        let mut samplers =
            [Verdict::Fail, Verdict::Pass].map(|class| ClassSampler::new(examples, class, seed));
        let steps = examples.len().div_ceil(schedule.batch);
        let mut best = None::<(Self, TrainingResult)>;
        let (mut improved_at, mut improved_to) = (0, f64::INFINITY);
        for epoch in 1..=schedule.epochs {
            let mut loss = 0.0;
            for _ in 0..steps {
                // A batch of one has the classes in turn.
                samplers.swap(0, 1);
                let first = samplers[0].draw(schedule.batch.div_ceil(2));
                let batch = [first, samplers[1].draw(schedule.batch / 2)].concat();
                loss += trainer.step(&batch) / steps as f64;
                go_on().then_some(())?;
            }
            if best.as_ref().is_none_or(|(_, fit)| loss < fit.loss) {
                best = Some((trainer.network.clone(), TrainingResult { epochs: epoch, loss }));
            }
            if loss < 0.95 * improved_to {
                (improved_at, improved_to) = (epoch, loss);
            }
            let waited = epoch - improved_at;
            tracing::trace!(epoch, loss, waited, "trained the network for an epoch");
            if loss < FITTED || waited >= PATIENCE_EPOCHS && waited * steps >= PATIENCE_STEPS {
                break;
            }
        }
        best
    }
}

impl NetworkTrainer {
    pub fn new(network: Network, rate: f32) -> Self {
        let gradient = network.zeros();
        Self { adam: Adam::new(rate, &gradient), network, gradient }
    }

    /// What [`Self::differentiate`] has added up, under the names of the weights.
    pub fn gradient_as_safetensors(&self) -> Vec<u8> {
        self.gradient.clone().into_safetensors()
    }

    /// Gives the loss from before the step.
    pub fn step(&mut self, batch: &[TrainingExample]) -> f64 {
        let loss = self.differentiate(batch);
        self.adam.step(&mut self.network.weights, &mut self.gradient);
        loss
    }

    /// Adds up the gradient of the cross-entropy, in which each class of the batch weighs the same.
    pub fn differentiate(&mut self, batch: &[TrainingExample]) -> f64 {
        let count = |class| batch.iter().filter(|&&(_, truth)| truth == class).count();
        let classes = if count(batch[0].1) == batch.len() { 1 } else { 2 };
        let mut loss = 0.0;
        for part in split_for_memory(batch, |&(calls, _)| calls) {
            let runs: Vec<_> = part.iter().map(|&(calls, _)| calls).collect();
            let pass = ForwardPass::new(&self.network, &runs);
            let slope = |(&logit, &(_, truth)): (&f32, &TrainingExample)| {
                let sign = if truth == Verdict::Fail { -1.0 } else { 1.0 };
                let (error, weight) =
                    (sign * f64::from(logit), 1.0 / (classes * count(truth)) as f64);
                loss += weight * (error.max(0.0) + (-error.abs()).exp().ln_1p());
                (weight * sign / (1.0 + (-error).exp())) as f32
            };
            let by_logit = pass.logits().iter().zip(part).map(slope).collect();
            pass.backward(by_logit, &mut self.gradient);
        }
        loss
    }
}

impl<'c> ClassSampler<'c> {
    fn new(examples: &[TrainingExample<'c>], class: Verdict, seed: u64) -> Self {
        let runs = examples.iter().copied().filter(|&(_, truth)| truth == class).collect();
        Self { runs, drawn: 0, seed }
    }

    /// So many, or all if there are fewer.
    fn draw(&mut self, count: usize) -> Vec<TrainingExample<'c>> {
        let size = self.runs.len();
        let next = |_| {
            let random = Digest::of_parts([self.seed, self.drawn as u64].map(u64::to_le_bytes)).0;
            let at = self.drawn % size;
            self.runs.swap(at, at + random as usize % (size - at));
            self.drawn += 1;
            self.runs[at]
        };
        (0..count.min(size)).map(next).collect()
    }
}

/// Kingma and Ba's optimiser, with their constants.
struct Adam {
    rate: f32,
    steps: i32,
    moments: [NetworkWeights; 2],
}

impl Adam {
    fn new(rate: f32, zeros: &NetworkWeights) -> Self {
        Self { rate, steps: 0, moments: [zeros.clone(), zeros.clone()] }
    }

    /// It leaves the gradient at zero.
    fn step(&mut self, weights: &mut NetworkWeights, gradient: &mut NetworkWeights) {
        self.steps += 1;
        let [first_bias, second_bias] = DECAYS.map(|decay| 1.0 - decay.powi(self.steps));
        let scales = [self.rate / first_bias, second_bias.recip()];
        let [first, second] = &mut self.moments;
        let [weights, gradient, first, second] = [weights, gradient, first, second].map(|all| {
            let tensors = all.tensors_mut().into_iter();
            tensors.flat_map(|(_, tensor)| tensor.cells.chunks_mut(PIECE)).collect::<Vec<_>>()
        });
        let pieces = (weights, gradient, first, second).into_par_iter();
        pieces.for_each(|piece| update(piece.into(), scales));
    }
}

fn update([weights, gradient, first, second]: [&mut [f32]; 4], scales: [f32; 2]) {
    with_simd(
        #[inline(always)]
        || {
            let moments = first.iter_mut().zip(second);
            for ((weight, slope), (first, second)) in weights.iter_mut().zip(gradient).zip(moments)
            {
                let slope = flush_to_zero(std::mem::take(slope));
                *first = flush_to_zero(DECAYS[0] * *first + (1.0 - DECAYS[0]) * slope);
                *second = (DECAYS[1] * *second + (1.0 - DECAYS[1]) * slope * slope).max(1e-30);
                *weight -= scales[0] * *first / ((scales[1] * *second).sqrt() + EPSILON);
            }
        },
    );
}
