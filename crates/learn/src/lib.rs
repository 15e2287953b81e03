//! Facts about runs, and the learners that tell failing runs from passing ones by them. No I/O.

mod confusion;
mod facts;
mod families;
#[cfg(test)]
mod fixture;
mod literal;
mod run_set;
mod table;
mod tree;

pub use confusion::Confusion;
pub use facts::{
    Code, Description, FactId, FactKey, Facts, FamilyId, Location, PredicateId, Sentence,
    VariableId, describe,
};
pub use families::Family;
pub use literal::{Cut, Literal};
pub use table::Table;
pub use tree::{Leaf, Tree, cross_validate};
