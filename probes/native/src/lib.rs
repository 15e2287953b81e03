//! The runtime that an instrumented C, C++ or Rust program loads when it is recorded.
//!
//! A probe may fire in a signal handler, or in the program's own `malloc`. So this has its own
//! memory, never waits for a lock that its thread holds, and leaves `errno` as it was.

mod allocator;
mod attach;
mod blocks;
mod call_probes;
mod calls;
mod collections;
mod cpp_streams;
mod cpp_tests;
mod ctest;
mod exception;
mod fast_path;
mod forking;
mod garbage;
mod json;
mod lock;
mod memory;
mod printing;
mod reading;
mod rust_tests;
mod site;
mod slow_path;
mod stack;
mod state;
mod system;
mod test_runs;
mod values;
mod whole_values;

#[allow(dead_code, reason = "the compiler's half is unused here")]
#[path = "../../../crates/llvm/src/abi.rs"]
mod abi;
