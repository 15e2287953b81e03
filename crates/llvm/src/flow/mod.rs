//! Works out what a function's instructions mean in the source: how control flows, and what each
//! value is called.

mod calls;
mod graph;
mod operators;
mod place;
mod reading;
mod tag;
mod term;

pub use graph::{Graph, Loop};
pub use place::{Place, Root};
pub use reading::{Step, read};
pub use tag::{Tag, cut};
pub use term::Term;

use crate::debug::Debug;
use crate::ir::{Layout, Module};

/// What all of a module's functions are read against.
#[derive(Clone, Copy)]
pub struct Program<'d> {
    pub module: &'d Module<'d>,
    pub debug: &'d Debug<'d>,
    pub layout: &'d Layout<'d, 'd>,
}
