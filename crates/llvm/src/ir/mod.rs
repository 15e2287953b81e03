//! Reads and edits the text of a module. Only what probes need is understood; the rest is kept as it is.

mod edits;
mod instruction;
mod layout;
mod module;
mod strip;
pub mod syntax;

pub use edits::Edits;
pub use instruction::{Call, Instruction, Op, Operand};
pub use layout::Layout;
pub use module::{Body, Definition, Module, stored_at};
pub use strip::without_debug_info;

#[cfg(test)]
mod tests;
