//! New calls from those that a program made, and smaller versions of them.

mod editor;
mod for_inputs;
mod literals;
mod material;
mod scalars;
mod shrinking;
mod types;

pub use editor::CallEditor;
pub use literals::CodeLiterals;
pub use shrinking::{call_reductions, earlier_calls};
