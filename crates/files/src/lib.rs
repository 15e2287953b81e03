//! Reads and writes the files that users keep: text, tables, labels and reports.

pub mod har;
pub mod labels;
mod output;
pub mod table;
pub mod text;

pub use output::{FileKind, OutputFile, write_whole};
