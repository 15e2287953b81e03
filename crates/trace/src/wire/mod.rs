//! How probes talk to the recorder.

pub mod format;
