//! Reads and writes class files, as chapter 4 of the JVM specification defines them.

mod bytes;
mod class;
mod code;
mod descriptor;
mod edit;
mod frames;
mod instruction;
pub mod opcode;
mod pool;
mod snippet;

pub use class::{ClassFile, MethodInfo};
pub use code::Bytecode;
pub use descriptor::{MethodType, Type, classes_in, simple_name};
pub use edit::{CatchAll, CodeEdits};
pub use instruction::{CompareOp, JumpOperands, Op, decode};
pub use pool::{ConstantPool, MemberRef, NewConstants, PoolCheckpoint};
pub use snippet::Snippet;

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
