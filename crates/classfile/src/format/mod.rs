//! Reads and writes class files, as chapter 4 of the JVM specification defines them.

mod additions;
mod bytes;
mod class;
mod code;
mod descriptor;
mod edit;
mod frames;
mod inlined_lines;
mod instruction;
pub mod opcode;
mod pool;
mod source_names;

pub use additions::{Additions, Checkpoint};
pub use class::{Class, Method};
pub use code::Code;
pub use descriptor::{Signature, Type, classes_in, simple_name};
pub use edit::{CatchAll, Edits};
pub use instruction::{Op, Operands, Relation, decode};
pub use pool::{Member, Pool};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it is not a valid class file")]
    Malformed,
    #[error("with probes it would be larger than the JVM allows")]
    TooLarge,
    #[error("a method of it works on more than 1,024 values at once")]
    TooDeep,
}

pub type Result<T> = std::result::Result<T, Error>;
