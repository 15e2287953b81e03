//! Running a program to its end, within limits, and leaving nothing of it behind.

mod linux;
mod started;
mod streams;
mod supervisor;

pub use linux::{Family, is_alive, shared_memory_folder};
pub use started::Started;
pub use streams::{Capturing, Streams};
pub use supervisor::{Limits, Process, Status, Unwatched, Watcher, supervise, wait_for};
