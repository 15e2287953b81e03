//! Programs that label runs: a reference whose behaviour is right, or a checker of outputs.

mod checker;
mod command;
mod one_recording;
mod reference;
mod results;
mod runtime_errors;
mod stored_runs;

pub use checker::Checker;
pub use command::{
    ComparisonOptions, LabellerAnswer, LabellerCommand, LabellerKind, misstarted, refuse_if_broken,
    words,
};
pub use one_recording::ProgramLabeller;
pub use stored_runs::{StoreLabeller, Unanswered};
