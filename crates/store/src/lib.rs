//! Keeps runs, labels and source snapshots on disk, in one SQLite database.
//!
//! Runs and labels are only ever appended. A name means its latest run, and the label that counts
//! is worked out from the history whenever it is read.

mod adoption;
mod blob;
mod cache;
mod database;
mod error;
mod label;
mod labelling;
mod reading;
mod recording;
mod reruns;
mod standing;
mod writing;

pub use database::Store;
pub use error::Error;
pub use label::{Label, Mark, Origin, Standing, Subject};
pub use reading::{Entry, PackedRun, RunId};
pub use recording::{InputSource, Recording, RecordingId};
