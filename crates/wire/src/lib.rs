//! What the probes and the recorder agree on, and the writing side that the Rust probes share.
//!
//! The JVM agent gets these constants through [`java`], and Python files from their native half.
//! The reading side is `runsayer_trace::decode`.

mod encode;
pub mod flag;
pub mod fork_server;
pub mod java;
pub mod limits;
mod sampler;
mod segment;
pub mod table;
mod tally;
mod writer;

pub use encode::{Encode, call_end, call_stream, record, stream, tag, test_end};
pub use sampler::{PartSampler, RARE_BELOW, SampleDecision, error_feature, hash};
pub use segment::*;
pub use tally::{AtomicTally, HAS_THREADS, OUTCOMES, SiteTally, outcome};
pub use writer::{SegmentWriter, SendRecords, ask, map_shared};
