//! Splits the table that a job writes into a run for each key. Nothing here knows a language.

mod columns;
mod frame_log;
mod job;
mod keys;
mod notable;
mod options;
mod table;
mod traces;

pub use frame_log::FrameLog;
pub use job::{JobRows, RowProblem};
pub use options::{RowDigests, RowId, RowOptions};
pub use table::{CsvLayout, TABLE_LIMIT};
pub use traces::RowTraces;
