//! Splits the table that a job writes into a run for each key. Nothing here knows a language.

mod columns;
mod frame_log;
mod job;
mod keys;
mod notable;
mod table;
mod traces;

pub use frame_log::FrameLog;
pub use job::{JobRows, RowDigests, RowId, RowOptions, RowProblem};
pub use table::{CsvLayout, TABLE_LIMIT};
pub use traces::RowTraces;
