//! Running a program to its end, within limits, and leaving nothing of it behind.

mod linux;
mod started;
mod streams;
mod supervisor;
mod watchdog;

pub use linux::{Family, is_alive, listed, shared_memory_folder};
pub use started::{Oversight, Started};
pub use streams::{Capturing, Streams};
pub use supervisor::{Limits, Process, Status, Unwatched, Watcher, supervise, wait_for};
pub use watchdog::Watchdog;
