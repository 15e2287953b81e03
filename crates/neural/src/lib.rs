//! The classifier of Tsimpourlas et al.: one LSTM reads each call's values, another the calls, and
//! a perceptron says how likely the run is to have failed. No I/O.

mod batch;
mod bit_vector;
mod calls;
mod lstm;
mod matrix;
mod network;
mod settings;
mod simd;
#[cfg(test)]
mod tests;
mod training;
mod weights;

pub use bit_vector::BitVector;
pub use calls::{CallSequence, EncodedCall, NameVocabulary};
pub use network::Network;
pub use settings::{BadNetwork, CallPart, NetworkDesign, NetworkSettings, TrainingSchedule};
pub use training::{NetworkTrainer, TrainingResult};
