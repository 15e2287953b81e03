//! Facts about runs, and the learners that tell failing runs from passing ones by them. No I/O.

mod confusion;
mod facts;
mod families;
#[cfg(test)]
mod fixture;
pub mod knob;
mod literal;
mod matrix;
mod random;
mod rules;
mod run_set;
mod space;
mod table;
mod tree;

pub use confusion::Confusion;
pub use facts::{
    Code, Description, FactId, FactKey, Facts, FamilyId, Location, PredicateId, Sentence,
    VariableId, describe,
};
pub use families::Family;
pub use literal::{Cut, Literal};
pub use matrix::Matrix;
pub use random::Random;
pub use rules::{Label, Posterior, Progress, Question, Reason, Rule, Rules, State};
pub use space::{Row, Space};
pub use table::Table;
pub use tree::{Leaf, Tree, cross_validate};
