//! What every job shares: its errors, warnings and progress, the gate that ends a check, and the
//! reading and labelling of stored runs.

pub mod crash;
pub mod each_run;
mod error;
pub mod gate;
pub mod labels;
mod observer;
pub mod runs;
mod warning;

pub use error::{Error, ErrorKind};
pub use observer::{Observer, SilentObserver, WarningLog, wait_for_lock};
pub use runsayer_record::suggest;
pub use warning::{CommandFailure, NameList, Warning};
