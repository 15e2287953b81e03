//! Running a program to its end, within limits, and leaving nothing of it behind.

mod linux;
mod streams;
mod supervisor;
mod watchdog;

pub use linux::{ProcessFamily, is_alive, process_entry, shared_memory_folder};

pub use streams::{OutputCapture, OutputStreams};
pub use supervisor::{
    ChildProcess, Process, ProcessStatus, RunLimits, RunWatcher, Unwatched, command_of, kill,
    supervise, wait_for,
};
pub use watchdog::Watchdog;
