//! Outputs as trees, so that two versions are compared by what they say and not by its layout.

mod differences;
mod json;
mod node;
mod reading;
mod table;
#[cfg(test)]
mod tests;
mod xml;

pub use differences::{DifferingPart, LineMark, between_texts};
pub(crate) use differences::{MOST_PARTS, between};
pub(crate) use node::{Form, Node, Place};
pub(crate) use reading::OutputReader;
pub use reading::StructureOptions;
