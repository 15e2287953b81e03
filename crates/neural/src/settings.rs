//! What a user may choose about a network, and about its training.

use serde::{Deserialize, Serialize};

const LARGEST_SIZE: usize = 1024;
const MOST_LAYERS: usize = 8;
const MOST_CALLS: usize = 2000;
const LARGEST_BATCH: usize = 1024;

/// The shape of a network, which is saved with its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkSettings {
    pub design: NetworkDesign,
    /// Of the LSTM that reads values.
    pub value_size: usize,
    /// Of the LSTM that reads calls.
    pub trace_size: usize,
    /// The perceptron's hidden layers.
    pub layers: Vec<usize>,
    /// So many calls are kept from the start of a long trace.
    pub head: usize,
    pub tail: usize,
    /// What the network does not get to see.
    pub without: Vec<CallPart>,
    /// From this `p_fail` on, a run counts as failing.
    pub threshold: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NetworkDesign {
    /// As Tsimpourlas et al. describe it.
    Paper,
    /// With the changes that paid; `docs/neural.md` lists them.
    Tuned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CallPart {
    Names,
    Arguments,
    Results,
}

/// The hyperparameters of training.
#[derive(Clone, Debug, PartialEq)]
pub struct TrainingSchedule {
    /// Adam's learning rate.
    pub rate: f32,
    /// The runs of one step.
    pub batch: usize,
    /// The most passes over the runs.
    pub epochs: usize,
    /// A name that is met less often is Unknown.
    pub rare: usize,
}

/// Settings or weights that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadNetwork(pub(crate) String);

impl CallPart {
    pub const ALL: [Self; 3] = [Self::Names, Self::Arguments, Self::Results];

    pub fn name(self) -> &'static str {
        match self {
            Self::Names => "names",
            Self::Arguments => "arguments",
            Self::Results => "results",
        }
    }
}

impl NetworkSettings {
    /// With the paper's sizes.
    pub fn new(design: NetworkDesign) -> Self {
        Self {
            design,
            value_size: 128,
            trace_size: 256,
            layers: vec![256, 128, 64],
            head: 150,
            tail: 150,
            without: Vec::new(),
            threshold: 0.5,
        }
    }

    pub fn check(&self) -> Result<(), BadNetwork> {
        let is_unfit = |size: &usize| !(1..=LARGEST_SIZE).contains(size);
        Err(BadNetwork(if is_unfit(&self.value_size) {
            format!("the value size must be from 1 to {LARGEST_SIZE}")
        } else if is_unfit(&self.trace_size) {
            format!("the trace size must be from 1 to {LARGEST_SIZE}")
        } else if self.layers.len() > MOST_LAYERS || self.layers.iter().any(is_unfit) {
            format!("there may be at most {MOST_LAYERS} layers, each of 1 to {LARGEST_SIZE} units")
        } else if !(1..=MOST_CALLS).contains(&self.head.saturating_add(self.tail)) {
            format!("the head and the tail must together have 1 to {MOST_CALLS} calls")
        } else if !(self.threshold > 0.0 && self.threshold < 1.0) {
            "the threshold must lie between 0 and 1".to_owned()
        } else {
            return Ok(());
        }))
    }

    /// How many features the perceptron reads.
    pub(crate) fn readout_width(&self) -> usize {
        self.trace_size * if self.design == NetworkDesign::Paper { 1 } else { 2 }
    }

    pub(crate) fn sees(&self, part: CallPart) -> bool {
        !self.without.contains(&part)
    }
}

impl TrainingSchedule {
    pub fn new(design: NetworkDesign) -> Self {
        match design {
            NetworkDesign::Paper => Self { rate: 1e-4, batch: 2, epochs: 100, rare: 2 },
            NetworkDesign::Tuned => Self { rate: 3e-3, batch: 16, epochs: 100, rare: 2 },
        }
    }

    pub fn most_steps(&self, runs: usize) -> usize {
        runs.div_ceil(self.batch).saturating_mul(self.epochs)
    }

    pub fn check(&self) -> Result<(), BadNetwork> {
        Err(BadNetwork(if !(self.rate > 0.0 && self.rate <= 1.0) {
            "the rate must be above 0, and at most 1".to_owned()
        } else if !(1..=LARGEST_BATCH).contains(&self.batch) {
            format!("a batch must have 1 to {LARGEST_BATCH} runs")
        } else if self.epochs == 0 {
            "there must be at least one epoch".to_owned()
        } else {
            return Ok(());
        }))
    }
}
