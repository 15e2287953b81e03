//! Keeps runs, labels and source snapshots on disk, in one SQLite database.
//!
//! Labels are only ever appended, and runs too until they are swept. A name means its latest run,
//! and the label that counts is worked out from the history whenever it is read.

mod blob;
mod cache;
mod database;
mod effective_label;
mod error;
mod label;
mod labelling;
mod merging;
mod migration;
mod provenance;
mod reading;
mod recording;
mod split_commands;
mod sweeping;
mod writing;

pub use database::Store;
pub use error::Error;
pub use label::{EffectiveLabel, Label, LabelSubject, Mark, Origin};
pub use merging::{LabelConflict, MergeCounts};
pub use reading::{Entry, PackedRun, RunId};
pub use recording::{InputSource, Recording, RecordingId, RowFile};
pub use split_commands::SplitCommand;
pub use sweeping::DroppedRuns;
