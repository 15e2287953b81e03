//! From the segments that probes write to traces. Nothing here knows a language.

mod calls;
mod collector;
mod input_paths;
mod process_trace;
mod segment;
mod trace_builder;

pub use calls::{CallBatch, FinishedCall};
pub use collector::{Collector, Finished, FinishedTest, OnFinished};
pub use input_paths::hide_paths;
pub use process_trace::SampleCapacity;
pub use trace_builder::TraceBuilder;
