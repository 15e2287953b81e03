//! Giving runs their labels: one at a time, from a file, or by running another program.

mod asking;
mod batch;
mod cell;
mod check;
mod crash;
mod examiner;
mod export;
mod from_file;
mod helper;
mod junit;
mod one;
mod reference;
mod results;
mod row_names;
mod survey;
mod unanswered;
mod verdicts;

pub use asking::Budget;
pub use batch::Labelled;
pub(crate) use batch::save;
pub use cell::text_cell;
pub(crate) use check::Checker;
pub use check::by_checker;
pub use examiner::Authority;
pub(crate) use examiner::Examiner;
pub use export::{export, export_to};
pub(crate) use from_file::failing_in;
pub use from_file::from_files;
pub use helper::Helper;
pub(crate) use helper::{Answer, misstarted, refuse_if_broken, words};
pub use one::{annotate, give, remove};
pub(crate) use reference::verdicts_by_reference;
pub use reference::{Sameness, by_reference};
pub(crate) use unanswered::Unanswered;

/// What a user may add to a label.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    pub by: Option<String>,
    pub note: Option<String>,
}
