//! Adds probes to JVM class files.
//!
//! Probes leave the operand stack as they found it and add no jumps, so a method's stack map frames
//! only move and gain a few locals. No other class is ever looked at.

mod flow;
mod format;
mod junit;
mod probes;

pub use format::{Class, Error};
pub use junit::{has_junit_notifier, hook_junit};
pub use probes::{Detail, Instrumented, Options, TracedMethod, instrument};

/// Changes whenever this crate does.
pub const VERSION: &str = env!("SOURCE_HASH");
