//! How probes talk to the recorder.

mod decode;
pub mod format;
#[cfg(test)]
mod tests;

pub use decode::{Malformed, Record, decode_record, decode_tally, decode_value, split_record};
