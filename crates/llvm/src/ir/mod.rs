//! Reads and edits the text of a module. Only what probes need is understood; the rest is kept as it is.

mod edits;
mod instruction;
mod layout;
mod module;
pub mod syntax;

pub use edits::{TextEdits, without_debug_info};
pub use instruction::{
    BINARIES, Instruction, IrCall, IrOp, Operand, RELATIONS, binary_operator, relation_symbol,
};
pub use layout::DataLayout;
pub use module::{FunctionBody, FunctionDef, Module, stored_at};

#[cfg(test)]
mod tests;
