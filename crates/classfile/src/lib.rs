//! Adds probes to JVM class files, and reads their control-flow graphs.
//!
//! Probes leave the operand stack as they found it and add no jumps, so a method's stack map frames
//! only move and gain a few locals. Adding them looks at no other class.

mod flow;
mod format;
mod graph;
mod hooks;
mod parameters;
mod probes;
mod searching;

pub use format::{ClassFile, Error};
pub use graph::{MethodGraph, MethodGraphs, graphs};
pub use hooks::{HookSet, add_hooks, has_hooks, hook_test_initialiser};
pub use parameters::{DeclaredMethod, DeclaredParameter, declared_methods};
pub use probes::{ClassOptions, ProbeDetail, ProbedClass, TracedMethod, instrument};
pub use probes::{has_coverage, instrument_into, is_covered_copy};
pub use searching::{add_noting, add_search_checks};

/// Changes whenever this crate does.
pub const VERSION: &str = env!("SOURCE_HASH");
