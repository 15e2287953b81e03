//! The classifier of Tsimpourlas et al.: one LSTM reads each call's values, another the calls, and
//! a perceptron says how likely the run is to have failed. No I/O.

mod adam;
mod batch;
mod calls;
mod classifier;
mod forest;
mod lstm;
mod matrix;
mod network;
mod pooling;
mod readout;
mod row_product;
mod settings;
mod simd;
mod tensor_file;
#[cfg(test)]
mod tests;
mod training;
mod values;
mod vocabulary;
mod weights;
mod word;

pub use calls::{Calls, Line};
pub use network::Network;
pub use settings::{BadNetwork, Design, Part, Schedule, Settings};
pub use training::{Fit, Trainer};
pub use vocabulary::Vocabulary;
pub use word::Word;
