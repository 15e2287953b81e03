//! The runtime that an instrumented C, C++ or Rust program loads when it is recorded.
//!
//! A probe may fire in a signal handler, or in the program's own `malloc`. So this has its own
//! memory, never waits for a lock that its thread holds, and leaves `errno` as it was.

mod attach;
mod exception;
#[path = "../../shared/fork_server.rs"]
mod fork_server;
mod forking;
mod garbage;
mod memory;
mod observe;
mod quick;
mod read;
#[path = "../../shared/segment.rs"]
mod segment;
mod site;
mod stack;
mod standalone;
mod state;
mod system;
mod test_program;
mod tests;

#[allow(dead_code, reason = "the compiler's half is unused here")]
#[path = "../../../crates/llvm/src/abi.rs"]
mod abi;
#[allow(dead_code, reason = "the recorder's half of the format is unused here")]
#[path = "../../../crates/trace/src/wire/format.rs"]
mod wire;
