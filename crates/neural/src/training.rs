//! Fits a network to labelled runs.

use runsayer_trace::{Digest, Verdict};

use crate::adam::Adam;
use crate::network::Pass;
use crate::weights::Weights;
use crate::{Calls, Network, Schedule, Settings, Vocabulary, batch};

/// Training ends with an epoch whose mean loss is lower.
const FITTED: f64 = 0.005;
/// It also ends when no epoch has bettered the best by a twentieth, for so many epochs and steps.
const PATIENCE: [usize; 2] = [5, 100];

pub type Example<'c> = (&'c Calls, Verdict);

/// How training went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    pub epochs: usize,
    /// The mean over the epoch that the network is from. Guessing gives 0.69.
    pub loss: f64,
}

pub struct Trainer {
    pub network: Network,
    pub(crate) gradient: Weights,
    adam: Adam,
}

/// The runs of one class, dealt in a new order each time that they run out.
struct Deck<'c> {
    runs: Vec<Example<'c>>,
    dealt: usize,
    seed: u64,
}

impl Network {
    /// `go_on` is asked after each step. None if it said no.
    pub fn train(
        examples: &[Example],
        (settings, schedule): (&Settings, &Schedule),
        seed: u64,
        mut go_on: impl FnMut() -> bool,
    ) -> Option<(Self, Fit)> {
        let vocabulary = Vocabulary::of(examples.iter().map(|it| it.0), schedule.rare);
        let mut trainer =
            Trainer::new(Self::new(settings.clone(), vocabulary, seed), schedule.rate);
        let mut decks = [Verdict::Fail, Verdict::Pass].map(|it| Deck::new(examples, it, seed));
        let steps = examples.len().div_ceil(schedule.batch);
        let (mut best, mut bettered) = (None::<(Self, Fit)>, (0, f64::INFINITY));
        for epoch in 1..=schedule.epochs {
            let mut loss = 0.0;
            for _ in 0..steps {
                // A batch of one has the classes in turn.
                decks.swap(0, 1);
                let first = decks[0].deal(schedule.batch.div_ceil(2));
                let batch = [first, decks[1].deal(schedule.batch / 2)].concat();
                loss += trainer.step(&batch) / steps as f64;
                go_on().then_some(())?;
            }
            if best.as_ref().is_none_or(|it| loss < it.1.loss) {
                best = Some((trainer.network.clone(), Fit { epochs: epoch, loss }));
            }
            if loss < 0.95 * bettered.1 {
                bettered = (epoch, loss);
            }
            let waited = epoch - bettered.0;
            if loss < FITTED || waited >= PATIENCE[0] && waited * steps >= PATIENCE[1] {
                break;
            }
        }
        best
    }
}

impl Trainer {
    pub fn new(network: Network, rate: f32) -> Self {
        let gradient = network.zeros();
        Self { adam: Adam::new(rate, &gradient), network, gradient }
    }

    /// Gives the loss from before the step.
    pub fn step(&mut self, batch: &[Example]) -> f64 {
        let loss = self.differentiate(batch);
        self.adam.step(&mut self.network.weights, &mut self.gradient);
        loss
    }

    /// Adds up the gradient of the cross-entropy, in which each class of the batch weighs the same.
    pub fn differentiate(&mut self, batch: &[Example]) -> f64 {
        let count = |class| batch.iter().filter(|it| it.1 == class).count();
        let classes = if count(batch[0].1) == batch.len() { 1 } else { 2 };
        let mut loss = 0.0;
        for part in batch::parts(batch, |it| it.0) {
            let pass = Pass::new(&self.network, &Vec::from_iter(part.iter().map(|it| it.0)));
            let slope = |(&logit, &(_, truth)): (&f32, &Example)| {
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

impl<'c> Deck<'c> {
    fn new(examples: &[Example<'c>], class: Verdict, seed: u64) -> Self {
        Self { runs: examples.iter().copied().filter(|it| it.1 == class).collect(), dealt: 0, seed }
    }

    /// So many, or all if there are fewer.
    fn deal(&mut self, count: usize) -> Vec<Example<'c>> {
        let size = self.runs.len();
        let next = |_| {
            let draw = Digest::of_parts([self.seed, self.dealt as u64].map(u64::to_le_bytes)).0;
            let at = self.dealt % size;
            self.runs.swap(at, at + draw as usize % (size - at));
            self.dealt += 1;
            self.runs[at]
        };
        (0..count.min(size)).map(next).collect()
    }
}
