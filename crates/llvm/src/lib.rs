//! Adds probes to LLVM IR, as text, in the form that any version from 14 on prints.

pub mod abi;
mod debug;
mod description;
mod flow;
mod ir;
mod lengths;
mod library;
mod probes;
mod shapes;

pub use description::{CompiledFile, ModuleDescription, TracedFunction};
pub use library::LlvmLibrary;
pub use probes::{CrateDependency, IrOptions, NameClash, RustCrate, instrument};
