//! Labels in files: tables of verdicts, our own export, and JUnit XML.

mod cell;
mod export;
mod from_file;
mod junit;
mod row;
mod verdicts;

pub use cell::text_cell;
pub use export::{export, export_to};
pub use from_file::{failing_in, from_files};
