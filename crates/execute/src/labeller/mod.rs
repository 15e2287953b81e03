//! Programs that label runs: a reference whose behaviour is right, a checker of outputs, or a model.

mod asking;
mod checker;
mod command;
mod model;
mod part_reference;
pub mod places;
mod reference;
mod responses;
mod right_results;
mod runtime_errors;
mod whole_table;

pub use asking::{ProgramLabeller, StoreLabeller, Unanswered};
pub use checker::Checker;
pub use command::{
    ComparisonOptions, LabellerAnswer, LabellerCommand, LabellerKind, QuestionFormat,
    refuse_if_broken, words,
};
pub(crate) use command::{command, start_error};
pub use right_results::reference_result;
pub use whole_table::UnsampledRows;
